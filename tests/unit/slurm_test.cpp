#include "backend/launch/job_script.h"
#include "backend/schedulers/slurm/slurm_listing.h"
#include "tests/support/sandbox.h"

#include <QRandomGenerator>

#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

constexpr auto separator = "|x7|";

QByteArray makeRow(const QHash<QString, QString>& values, SlurmSource source = SlurmSource::Accounting)
{
    QByteArray line;
    for (const QString& field : listSlurmFields(source))
        line += values.value(field).toUtf8() + separator;
    return line + '\n';
}

Result<Listing> parse(const QByteArray& out, SlurmSource source = SlurmSource::Accounting)
{
    return parseSlurmListing({0, out}, separator, source);
}

} // namespace

class SlurmTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void submitRepliesAreParsed_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("reply");
        QTest::addColumn<QString>("expected");
        QTest::newRow("plain") << 0 << "42"
                               << "42";
        QTest::newRow("cluster suffix") << 0 << "42;east"
                                        << "42";
        QTest::newRow("site messages") << 0 << "sbatch: 1200 hours left\n42\nProject 7 is at 90%"
                                       << "42";
        QTest::newRow("wrapper drops --parsable") << 0 << "Submitted batch job 42 on cluster east"
                                                  << "42";
        QTest::newRow("two bare numbers") << 0 << "1200\n42"
                                          << "unsure";
        QTest::newRow("no id") << 0 << ""
                               << "unsure";
        QTest::newRow("killed") << 137 << ""
                                << "unsure";
        QTest::newRow("time-out")
            << 1 << "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation"
            << "unsure";
        QTest::newRow("id, then a failure") << 1 << "42\nwrapper: cannot log"
                                            << "unsure";
        QTest::newRow("controller down") << 1
                                         << "sbatch: error: Batch job submission failed: Unable to contact "
                                            "slurm controller (connect failure)"
                                         << "rejected";
        QTest::newRow("bad option") << 255 << "sbatch: unrecognized option '--x'"
                                    << "rejected";
    }
    void submitRepliesAreParsed()
    {
        QFETCH(const int, status);
        QFETCH(const QString, reply);
        const SubmitResult result = getScheduler("slurm").parseSubmit({}, status, reply);
        QTEST((QStringList{result.id, "rejected", "unsure"}[result.outcome]), "expected");
    }

    void revokedRowsAndLaterComponentsAreMerged()
    {
        const auto parseQueue = [](const QList<std::pair<QString, QString>>& rows) {
            QByteArray text;
            for (const auto& [id, state] : rows) {
                for (const QString& field : listSlurmFields(SlurmSource::Queue))
                    text += QString(field == "JobArrayID" ? id
                                    : field == "State"    ? state
                                    : field == "NumCPUs"  ? "2"
                                                          : "")
                                .toUtf8() +
                            separator;
                text += '\n';
            }
            return parse(text, SlurmSource::Queue).value().jobs;
        };
        const auto jobs = parseQueue({{"7", "REVOKED"},
                                      {"7", "PENDING"},
                                      {"8", "REVOKED"},
                                      {"8", "REVOKED"},
                                      {"9+0", "RUNNING"},
                                      {"9+1", "RUNNING"}});
        QCOMPARE(jobs.size(), 3U);
        QCOMPARE(jobs[0].state, State::Queued);
        QCOMPARE(jobs[1].state, State::Running);
        QCOMPARE(jobs[2].id, "9");
        QCOMPARE(jobs[2].cpus, 4);
    }

    void logPatternsSupportNewerReleases()
    {
        QCOMPARE(expandSlurmLogPath("/l/%b-%r-%S", {.array = {20}},
                                    {.task = 17, .restartCount = "2", .uniqueId = "s9B"}),
                 "/l/7-2-s9B");
    }

    void arrayIndicesRoundTrip()
    {
        QRandomGenerator random(19);
        for (int trial = 0; trial < 500; ++trial) {
            std::vector<int> expected{random.bounded(3)};
            while (random.bounded(12) > 0)
                expected.push_back(expected.back() + 1 + random.bounded(3));
            const ArrayIndices indices =
                ArrayIndices::parse('[' + ArrayIndices(expected).toString() + "]%2", 1000).value();
            QCOMPARE(indices.toList(), expected);
            const ArrayIndices covering(formatTaskRange(indices.getCoveringRange()));
            for (int task = 1; task <= indices.count(); ++task) {
                QCOMPARE(indices.getIndex(task), expected[task - 1]);
                QCOMPARE(indices.findTask(expected[task - 1]), task);
                QVERIFY(covering.findTask(expected[task - 1]) > 0);
            }
        }
    }

    void statesMapToOutcomes_data()
    {
        QTest::addColumn<QString>("native");
        QTest::addColumn<QString>("exit");
        QTest::addColumn<QString>("expected");
        QTest::newRow("completed") << "COMPLETED"
                                   << "0:0"
                                   << "finished 0 ";
        QTest::newRow("failed") << "FAILED"
                                << "3:0"
                                << "failed 3 Exited with code 3";
        QTest::newRow("wait status") << "FAILED"
                                     << "768"
                                     << "failed 3 Exited with code 3";
        QTest::newRow("signal") << "FAILED"
                                << "0:11"
                                << "failed 139 Exited with code 139: signal 11 (Segmentation fault)";
        QTest::newRow("not launched") << "FAILED"
                                      << "4021"
                                      << "failed -1 Could not start on its node";
        QTest::newRow("cancelled") << "CANCELLED by 1000"
                                   << "0:0"
                                   << "cancelled -1 ";
        QTest::newRow("time") << "TIMEOUT"
                              << "0:0"
                              << "failed -1 Stopped at its time limit of 1 day 2 hours";
        QTest::newRow("memory") << "OUT_OF_MEMORY"
                                << "0:125"
                                << "failed -1 Out of memory";
        QTest::newRow("node") << "NODE_FAIL"
                              << "1:0"
                              << "failed -1 Its node failed";
        QTest::newRow("requeued") << "REQUEUED"
                                  << "0:0"
                                  << "queued -1 ";
        QTest::newRow("never seen") << "HIBERNATING"
                                    << "0:0"
                                    << "unknown -1 Slurm reports the unknown state HIBERNATING";
    }
    void statesMapToOutcomes()
    {
        QFETCH(const QString, native);
        QFETCH(const QString, exit);
        QFETCH(const QString, expected);
        const JobStatus job = parse(makeRow({{"JobID", "1"},
                                             {"State", native},
                                             {"ExitCode", exit},
                                             {"NodeList", "n1"},
                                             {"Start", "100"},
                                             {"Timelimit", "1-02:00:00"}}))
                                  ->jobs.at(0);
        VERIFY_HAS(
            QString("%1 %2 %3").arg(stateName(job.state)).arg(job.exitCode.value_or(-1)).arg(job.reason.text),
            expected);
    }

    void arrayRowsMergeAndCountEachTaskOnce()
    {
        const auto task = [](const char* id, const char* state) {
            return makeRow({{"JobID", id}, {"State", state}});
        };
        const auto listing = parse(task("7_1", "COMPLETED") + task("7_3", "FAILED") + task("7_5", "RUNNING") +
                                   task("7_[3-9:2,20,30-31%4]", "PENDING") + task("8_0", "COMPLETED") +
                                   task("8_[0]", "PENDING"));
        QCOMPARE(listing->jobs.size(), 2U);
        QCOMPARE(listing->jobs[0].id, "7");
        QCOMPARE(listing->jobs[0].state, State::Running);
        QCOMPARE(listing->jobs[0].array, (TaskCounts{8, 1, 1, 1}));
        QCOMPARE(listing->jobs[1].state, State::Finished);
    }

    void parserKeepsRowWithNonNumericFields()
    {
        const auto listing = parse("Welcome 2\n" +
                                   makeRow({{"JobID", "5"},
                                            {"State", "PENDING"},
                                            {"Submit", "Unknown"},
                                            {"Start", "None"},
                                            {"Timelimit", "Partition_Limit"},
                                            {"ReqCPUS", "many"}}) +
                                   "Goodbye\n");
        QCOMPARE(listing->jobs.size(), 1U);
        QCOMPARE(listing->jobs[0].id, "5");
        QCOMPARE(listing->jobs[0].timeLimit, 0);
    }

    void logPatternsExpand()
    {
        const auto listing = parse(makeRow({{"JobArrayID", "12"},
                                            {"JobID", "12"},
                                            {"Name", "fit"},
                                            {"WorkDir", "/w"},
                                            {"STDOUT", "/w/%x-%5j%%.out"},
                                            {"STDERR", "e.%A"}},
                                           SlurmSource::Queue),
                                   SlurmSource::Queue);
        QCOMPARE(listing->jobs.at(0).outputPath, "/w/fit-00012%.out");
        QCOMPARE(listing->jobs.at(0).errorPath, "/w/e.12");
    }

    void failedListingIsNotEmptyQueue()
    {
        for (const Reply& reply :
             {Reply{0, {}, "slurm_load_jobs error: Socket timed out on send/recv operation"},
              Reply{0, "slurm_load_jobs error: Unable to contact slurm controller"}, Reply{1},
              Reply{0, {}, "squeue: error: Invalid user: 61001"},
              Reply{0, makeRow({{"JobArrayID", "1"}}, SlurmSource::Queue).left(30)}})
            QVERIFY(!parseSlurmListing(reply, separator, SlurmSource::Queue));
    }

    void parserAcceptsAnyJobName()
    {
        QRandomGenerator random(4);
        for (int round = 0; round < 300; ++round) {
            QByteArray name;
            while (name.size() < 40)
                name +=
                    random.bounded(3) == 0 ? "|\n\t\x1f_[%"[random.bounded(7)] : char(random.bounded(1, 256));
            const QByteArray odd =
                makeRow({{"JobID", "1"}, {"JobName", "NAME"}, {"State", "RUNNING"}}).replace("NAME", name);
            const auto listing =
                parse(odd + makeRow({{"JobID", "2"}, {"JobName", "timed out"}, {"State", "PENDING"}}));
            VERIFY_OK(listing);
            QCOMPARE(listing->jobs.size(), 2U);
            QCOMPARE(listing->jobs[0].name, QString::fromUtf8(name));
            QCOMPARE(listing->jobs[1].id, "2");
        }
    }

    void parserReadsRealAccountingSamples()
    {
        QFile file(qEnvironmentVariable("BATCHDECK_SAMPLES") + "/output/slurm/sacct-parsable-snowman.txt");
        if (!qEnvironmentVariableIsSet("BATCHDECK_SAMPLES"))
            QSKIP("BATCHDECK_SAMPLES is not set");
        QVERIFY(file.open(QIODevice::ReadOnly));
        QByteArray managed;
        QSet<QString> ids;
        for (const QString& line : QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts)) {
            const QStringList field = line.split("☃");
            if (field[0].contains('.')) // a step, which we do not ask for
                continue;
            ids << field[0].section('_', 0, 0);
            managed += makeRow({{"JobID", field[0]},
                                {"JobName", field[1]},
                                {"NodeList", field[4]},
                                {"State", field[8]},
                                {"Timelimit", field[12]}});
        }
        const auto listing = parse(managed);
        QCOMPARE(qsizetype(listing->jobs.size()), ids.size());
        for (const JobStatus& job : listing->jobs)
            QVERIFY2(job.state != State::Unknown && job.timeLimit > 0, qPrintable(job.id));
    }

    void directivesContainOnlySafeTextAndUnits()
    {
        const Profile profile{.name = "p", .scheduler = {.type = "slurm"}, .job = {.queue = "short"}};
        const auto spec = buildJobSpec(profile, {"-a\n#SBATCH --x \"b\"",
                                                 {"true"},
                                                 {{"task.memory", {"1.5G"}},
                                                  {"job.time_limit", {"26h"}},
                                                  {"job.queue", {"long"}},
                                                  {"task.gpus", {"a100:2"}},
                                                  {"scheduler.submit_arguments", {"-C", "a b"}}}});
        VERIFY_OK(spec);
        VERIFY_HAS(
            buildPreviewScript(*spec),
            "#SBATCH --job-name=_a_SBATCH_--x_b_\n#SBATCH --partition=long\n#SBATCH --time=1-02:00:00\n"
            "#SBATCH --mem=1536M\n#SBATCH --gres=gpu:a100:2\n#SBATCH -C \"a b\"\n");
        for (const char* argument :
             {"--array=1-3", "--arr=1-3", "-Ha1-3", "--wrap=x", "-oout", "--clusters=b", "--qos a"})
            QVERIFY2(!buildJobSpec(profile, {"", {"true"}, {{"scheduler.submit_arguments", {argument}}}}),
                     argument);
    }
};

QTEST_GUILESS_MAIN(SlurmTest)
#include "slurm_test.moc"
