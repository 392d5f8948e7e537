#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

class OpenPoolTest : public LocalAndSlurmFixture {
    Q_OBJECT

    [[nodiscard]] QString openPool(const QStringList& arguments) const
    {
        shareRunner();
        return QString::fromUtf8(runBdeck(QStringList{"pool", "open"} + arguments).out).trimmed();
    }
    static QString getPoolSize(const QString& pool)
    {
        return QString::fromUtf8(runBdeck({"pool", "size", pool}).out).trimmed();
    }
    static bool waitForState(const QString& job, const QString& state)
    {
        return waitUntil([&] { return getState(job) == state; });
    }

private Q_SLOTS:
    void poolRunsJobsSequentiallyWithoutScheduler()
    {
        set({"job.max_workers=3", "job.min_workers=3"});
        const QString pool = openPool({"--time", "10m", "--env", "FROM=pool"});
        QVERIFY(waitUntil([&] { return getPoolSize(pool) == "3"; }));
        const int left =
            QJsonDocument::fromJson(runBdeck({"pool", "size", pool, "--json"}).out)["seconds_left"].toInt();
        QVERIFY(left > 400 && left <= 600);
        const QJsonValue id = showJob(pool)["id"];
        sandbox->write("home/f.py", "def twice(x):\n    return 2 * x\ndef main(pool):\n    return "
                                    "sum(pool.map(twice, range(100)))\n");

        const QString calls = submitAndWait({"--on", pool, "--range", "1:3", "--function", "f.py:twice"});
        QCOMPARE(getOutputs(calls), (QJsonArray{2, 4, 6}));
        QCOMPARE(showJob(calls)["id"], id);
        QCOMPARE(getOutputs(submitAndWait({"--on", pool, "--function", "f.py:main"})), QJsonArray{9900});
        const QStringList print{"--", "sh", "-c", "echo $FROM $MINE $#"};
        QCOMPARE(getOutputs(submitAndWait(QStringList{"--on", pool, "--env", "MINE=guest"} + print)),
                 QJsonArray{"pool guest 0\n"});
        QCOMPARE(getOutputs(submitAndWait(QStringList{"--on", pool} + print)), QJsonArray{"pool 0\n"});
        const QString failed = submitAndWait({"--on", pool, "--range", "1:3", "--", "test", "2", "!="});
        QCOMPARE(showJob(failed)["note"], "1 of 3 tasks failed. Task 2: Exited with code 1");
        sandbox->write("home/f.py", "import no_such_module\n");
        VERIFY_HAS(
            showJob(submitAndWait({"--on", pool, "--range", "1:3", "--function", "f.py"}))["note"].toString(),
            "no_such_module");
        QCOMPARE(getState(submitAndWait(
                     {"--on", pool, "--", "sh", "-c", R"(rm -r "$BATCHDECK_FOLDER/task-output")"})),
                 "failed");
        sandbox->write("home/f.py", "import os\ndef main(pool):\n    os.killpg(0, 9)\n");
        QCOMPARE(showJob(submitAndWait({"--on", pool, "--function", "f.py"}))["exit_code"], 137);
        QCOMPARE(showJob(id.toString(), profile)["job"], pool);

        COMPARE_STATUS(runBdeck({"pool", "close", pool}), 0);
        QCOMPARE(getState(pool), "finished");
        QCOMPARE(getPoolSize(pool), "0");
        const Reply lateSubmission = runBdeck({"submit", "--on", pool, "--", "true"});
        COMPARE_STATUS(lateSubmission, 2);
        VERIFY_HAS(lateSubmission.err, "is not open");
        COMPARE_STATUS(runBdeck({"pool", "size", calls}), 2);
        // The pool is closed, so the rerun starts its own.
        const QString rerun =
            QString::fromUtf8(runBdeck({"rerun", failed, "--failed", "--wait"}).out).trimmed();
        QCOMPARE(showJob(rerun)["tasks"], makeTaskCounts(3, 2, 1));
    }

    void pooledJobCancelsAloneAndCloseWaitsForOthers()
    {
        const QString pool = openPool({"2"});
        const QString blockedJob = submit(
            {"--on", pool, "--range", "1:4", "--", "sh", "-c", sandbox->makeBarrierCommand("never"), "sh"});
        const QString cancelledJob =
            submit({"--on", pool, "--", "touch", makeWritableDirectory("runs") + "/unwanted"});
        const QString last =
            submit({"--on", pool, "--", "sh", "-c", sandbox->makeBarrierCommand("go") + "; echo last"});
        QVERIFY(waitUntil([&] { return showJob(blockedJob).value("tasks")["running"] == 2; }));
        VERIFY_HAS(showJob(last)["note"].toString(), "Waiting for earlier jobs on the pool job1");
        COMPARE_STATUS(runBdeck({"hold", last}), 1);
        COMPARE_STATUS(runBdeck({"cancel", cancelledJob}), 0);
        QVERIFY(waitForState(cancelledJob, "cancelled"));
        COMPARE_STATUS(runBdeck({"destroy", blockedJob, "--yes"}), 0);
        QVERIFY(waitForState(last, "running"));
        VERIFY_HAS(runBdeck({"pool", "close", pool}).err, "closes once job4 has ended");
        VERIFY_HAS(runBdeck({"submit", "--on", pool, "--", "true"}).err, "it is closing");
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", last, pool}), 0);
        QCOMPARE(getOutputs(last), QJsonArray{"last\n"});
        QVERIFY(!sandbox->has("runs/unwanted"));
    }

    void idlePoolCloses()
    {
        const QString pool = openPool({"1", "--idle", "2s"});
        COMPARE_STATUS(runBdeck({"wait", pool}), 0);
        QCOMPARE(showJob(pool)["note"], "Closed after being idle for 2 seconds");
    }

    void poolTerminationIsReportedOnPooledJobs()
    {
        const QString pool = openPool({"2", "--time", isOnSlurm() ? "5m" : "8s"});
        const QString running =
            submit({"--on", pool, "--range", "1:3", "--", "sh", "-c",
                    "[ $1 = 1 ] || { " + sandbox->makeBarrierCommand("never") + "; }", "sh"});
        const QString waiting = submit({"--on", pool, "--", "true"});
        if (isOnSlurm()) {
            QVERIFY(waitUntil([&] { return showJob(running).value("tasks")["finished"] == 1; }));
            COMPARE_STATUS(runBdeck({"cancel", pool}), 0);
        }
        COMPARE_STATUS(runBdeck({"wait", running, waiting, pool}), 1);
        for (const QString& job : {pool, running, waiting}) {
            QCOMPARE(getState(job), isOnSlurm() ? "cancelled" : "failed");
            VERIFY_HAS(showJob(job)["note"].toString(), !isOnSlurm()  ? "time limit of 8 seconds"
                                                        : job == pool ? ""
                                                                      : "Its pool job1 ended");
        }
        QCOMPARE(getOutputs(running), (QJsonArray{"", QJsonValue(), QJsonValue()}));
    }
};

QTEST_GUILESS_MAIN(OpenPoolTest)
#include "open_pool_test.moc"
