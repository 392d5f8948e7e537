// pollSite() against scripted replies.
#include "backend/tracking/poll/poll.h"
#include "backend/tracking/rules/state_reconciliation.h"
#include "tests/support/sandbox.h"
#include "tests/support/scripted_slurm.h"

using namespace bd;
using namespace bd::test;

class PollingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void jobFollowsQueueAndAccounting()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41", "RUNNING");
        QCOMPARE(slurm.poll(job).status.state, State::Running);
        QCOMPARE(slurm.executor.listCalls("sacct").size(), 0);

        slurm.queue.clear();
        slurm.accounting["41"] = {
            {"JobID", "41"}, {"State", "OUT_OF_MEMORY"}, {"Start", "100"}, {"WorkDir", job.directory}};
        const JobStatus status = slurm.poll(job).status;
        QCOMPARE(status.state, State::Failed);
        VERIFY_HAS(status.reason.text, "Out of memory");
    }

    void recordGivesOutcomeWithoutAccounting()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41");
        slurm.queue.clear();
        slurm.executor.setResponder("sacct", [](const Command&) {
            return Reply{1, {}, "Slurm accounting storage is disabled"};
        });
        slurm.records[job.directory] = {"start 41 n1", "run 0", "exit 3"};
        const JobStatus status = slurm.poll(job).status;
        QCOMPARE(status.state, State::Failed);
        QCOMPARE(status.exitCode, 3);
    }

    void vanishedJobBecomesUnknownAfterGracePeriod()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41");
        slurm.queue.clear();
        QVERIFY(isActive(slurm.poll(job).status.state));
        slurm.now += outcomeGraceSeconds + 1;
        QCOMPARE(slurm.poll(job).status.state, State::Unknown);

        slurm.accounting["41"] = {
            {"JobID", "41"}, {"State", "CANCELLED by 1000"}, {"WorkDir", job.directory}};
        QCOMPARE(slurm.poll(job, true).status.state, State::Cancelled);
    }

    void reusedIdIsAnotherJob()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41", "RUNNING");
        slurm.queue["41"]["WorkDir"] = "/home/other";
        QVERIFY(slurm.poll(job).status.state != State::Running);
        QCOMPARE(slurm.backend.jobs.findActiveJobs(slurm.site.key, JobOrigin::External)->list.size(), 1);
    }

    void failedPollChangesNothing()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.poll(slurm.addJob("41", "RUNNING"));
        slurm.now += 10 * outcomeGraceSeconds;
        slurm.executor.setError(Error{Error::Unreachable, "No route."});
        QCOMPARE(errorText(pollSite(slurm.backend, slurm.site, {}, {})), "No route.");

        slurm.executor.setError({});
        slurm.executor.setResponder("squeue", [](const Command&) {
            return Reply{0, {}, "slurm_load_jobs error: Socket timed out"};
        });
        VERIFY_HAS(errorText(pollSite(slurm.backend, slurm.site, {}, {})), "does not respond");
        QVERIFY(slurm.backend.jobs.reloadJob(job) == job);
    }

    void manyJobsCostOneQueueQuery()
    {
        ScriptedSlurm slurm;
        Job last;
        for (int id = 100; id < 150; ++id)
            last = slurm.addJob(QString::number(id), "RUNNING");
        QCOMPARE(slurm.poll(last).status.state, State::Running);
        QCOMPARE(slurm.executor.listCalls("squeue").size(), 1);
    }
};

QTEST_GUILESS_MAIN(PollingTest)
#include "polling_test.moc"
