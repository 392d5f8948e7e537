#include "core/random_token.h"
#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

namespace {

Job makePopulatedJob(qint64 number)
{
    return {.origin = JobOrigin::Managed,
            .number = number,
            .site = Site::of(makeBuiltInProfile()).key,
            .profile = "local",
            .status = {"1",
                       "na'me",
                       "u",
                       "q",
                       State::Running,
                       "R",
                       {"note", "remedy", StatusReason::TimeLimit},
                       0,
                       1,
                       2,
                       3,
                       4,
                       5,
                       "n1",
                       "/w",
                       "/o",
                       "/e",
                       {6, 7, 8, 9},
                       12,
                       13},
            .missingSince = 10,
            .token = generateToken(),
            .directory = "/f",
            .command = "c",
            .script = "s",
            .eventLogLineCount = 11,
            .callbacks = "{}",
            .cancelRequested = true};
}

} // namespace

class StoreTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void storeKeepsAllFieldsAndStateChanges()
    {
        const Sandbox sandbox;
        const JobStore store(sandbox.path("data"));
        const auto job = store.add(Site::of(makeBuiltInProfile()), makePopulatedJob);
        VERIFY_OK(job);
        QCOMPARE(store.reloadJob(*job), job);
        VERIFY_OK(store.updateJobs(*job, [](Job& current) { current.status.reason = {"other"}; }));
        VERIFY_OK(store.updateJobs(*job, [](Job& current) { current.status.state = State::Failed; }));
        QCOMPARE(store.events(*job)->size(), 1U);
        QCOMPARE(store.sites()->at(0).site.settings, Site::of(makeBuiltInProfile()).settings);
        QCOMPARE(QFile::permissions(sandbox.path("data")) & 0x77, 0);
    }

    void recentJobsIncludeActiveAndLastCompleted()
    {
        const Sandbox sandbox;
        const JobStore store(sandbox.path("data"));
        std::vector<Job> jobs;
        while (jobs.size() < 5)
            jobs.push_back(store.add(Site::of(makeBuiltInProfile()), makePopulatedJob).value_or(Job()));
        for (const size_t index : {4, 3, 0})
            VERIFY_OK(store.updateJobs(jobs[index], [](Job& job) { job.status.state = State::Finished; }));
        VERIFY_OK(store.updateJobs(jobs[1], [](Job& job) { job.status.state = State::Draft; }));
        const auto numbers = [](const Result<JobStore::Jobs>& found) {
            QSet<qint64> all;
            for (const JobRef& job : found->list)
                all << job->number;
            return all;
        };
        QCOMPARE(numbers(store.findRecentJobs(1)), (QSet<qint64>{1, 2, 3}));
        QVERIFY(store.findRecentJobs(2)->hasOlder && !store.findRecentJobs(3)->hasOlder);
        QVERIFY(store.findRecentJobs(9, "elsewhere", "other")->list.empty());
        QCOMPARE(store.findRecentJobs(9, "elsewhere", "local")->list.size(), 5U);
    }

    void stalePollCannotOverwriteNewerPoll()
    {
        const Sandbox sandbox;
        const JobStore store(sandbox.path("data"));
        const Site site = Site::of(makeBuiltInProfile());
        const Job running = store.add(site, makePopulatedJob).value();
        Job finished = running;
        finished.status.state = State::Finished;
        QCOMPARE(store.save(site, {finished}, {running.revision, 1}), true);
        QCOMPARE(store.save(site, {running}, {running.revision, 1}), false);
        QCOMPARE(store.reloadJob(running)->status.state, State::Finished);
        QCOMPARE(store.findChangedSince(running.revision)->list.size(), 1U);
    }

    void newerOrCorruptStoreIsRejectedAndUnchanged()
    {
        const Sandbox sandbox;
        const JobStore store(sandbox.path("data"));
        VERIFY_OK(store.findChangedSince(0));
        QByteArray newer = sandbox.read("data/jobs.sqlite");
        newer[63] = 100; // the last byte of user_version, in SQLite's header
        for (const auto& [bytes, cause] :
             {std::pair(newer, "newer Batchdeck"), std::pair(QByteArray(5000, 'x'), "not a database")}) {
            sandbox.write("data/jobs.sqlite", bytes);
            VERIFY_HAS(errorText(store.add(Site::of(makeBuiltInProfile()), makePopulatedJob)), cause);
            QCOMPARE(sandbox.read("data/jobs.sqlite"), bytes);
        }
    }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
