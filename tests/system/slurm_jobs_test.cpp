#include "tests/support/cluster.h"

#include <QStandardPaths>

using namespace bd;
using namespace bd::test;

namespace {

void disableAccounting(const Sandbox& sandbox)
{
    const QString config = sandbox.write(
        "plain.conf", run({"grep", "-v", "^AccountingStorage", cluster::path("etc/slurm.conf")}).out);
    sandbox.write("cluster/bin/sacct",
                  "#!/bin/sh\nSLURM_CONF=" + config.toUtf8() + " exec /usr/bin/sacct \"$@\"");
}

} // namespace

// The job lifecycle on real Slurm, through bdeck.
class SlurmJobsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void jobGetsRequestedResourcesAndExactArguments()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"job.queue=main", "job.time_limit=1h",
                                                       "scheduler.storage=~/my jobs/$USER"}});
        const QStringList arguments{"a b", "'\"", "$(touch x)", "Привет", "#SBATCH --hold\n", ""};
        const QString name = "fit \"Ж\" 100%\n#2";
        const QString job = submit(QStringList{"--wait", "--name", name, "--queue", "short", "--time", "5",
                                               "--cpus", "2", "--memory", "1.5G", "--scheduler-arg",
                                               "--comment=a \"b\"", "--", "printf", "%s\\0"} +
                                   arguments);
        QCOMPARE(QString::fromUtf8(runBdeck({"logs", job}).out.chopped(1)).split(QChar(0)), arguments);
        const QJsonObject details = showJob(job);
        QCOMPARE(details["name"], name);
        QCOMPARE(details["native_state"], "COMPLETED");
        VERIFY_HAS(details["folder"].toString(),
                   sandbox.path("cluster/my jobs/") + cluster::getProperty("user") + "/job1-");
        QCOMPARE(cluster::shell("squeue -h -t all -o '%P %l %C %m %k' -j " + details["id"].toString()).out,
                 "short 5:00 2 1.50G a \"b\"\n");
    }

    void rejectedJobReportsReason()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const Reply reply = runBdeck({"submit", "--queue", "nope", "--", "true"});
        COMPARE_STATUS(reply, 1);
        QCOMPARE(reply.out, "");
        VERIFY_HAS(reply.err, "Invalid partition name");
        VERIFY_HAS(reply.err, "Choose a queue that exists");
        QCOMPARE(getState("job1"), "failed");
        COMPARE_STATUS(runBdeck({"submit", "--memory", "900G", "--", "true"}), 1);
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
        VERIFY_HAS(showJob("job2")["note"].toString(), "Memory specification");
        COMPARE_STATUS(runBdeck({"submit", "--", "./solve"}), 2);
    }

    void missingSlurmErrorSuggestsModule()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.setup=PATH=$HOME/bin"}});
        QDir().mkpath(sandbox.path("cluster/bin"));
        for (const QString program : {"awk", "cat", "mkdir"})
            QFile::link(QStandardPaths::findExecutable(program), sandbox.path("cluster/bin/" + program));
        const Reply reply = runBdeck({"submit", "--", "true"});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "sbatch was not found");
        VERIFY_HAS(reply.err, "module load slurm");
        COMPARE_STATUS(runBdeck({"jobs"}), 3);
    }

    void unmanagedJobsAreListedReadAndCancelled()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString id = cluster::submitWithSbatch("-J mine -o 'out-%x-%j' --wrap 'echo hello; sleep 600'");
        const QString array =
            cluster::submitWithSbatch("--array=1-19:2,30%3 --wrap 'exit $((SLURM_ARRAY_TASK_ID == 5))'");
        QVERIFY(waitUntil([&] { return runBdeck({"logs", "-p", "lab", id}).out == "hello\n"; }));
        QVERIFY(showJob(id, "lab")["job"].isNull());
        COMPARE_STATUS(runBdeck({"cancel", "-p", "lab", id}), 0);
        VERIFY_HAS(runBdeck({"wait", "-p", "lab", id}).out, id + " cancelled");

        QVERIFY(waitUntil([&] { return showJob(array, "lab")["state"] == "failed"; }));
        QCOMPARE(showJob(array, "lab")["tasks"],
                 (QJsonObject{{"total", 11}, {"finished", 10}, {"failed", 1}, {"running", 0}}));
    }

    void outcomesAreFoundAfterQueuePurge_data()
    {
        QTest::addColumn<bool>("accounting");
        QTest::newRow("with accounting") << true;
        QTest::newRow("without") << false;
    }
    void outcomesAreFoundAfterQueuePurge()
    {
        QFETCH(const bool, accounting);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        cluster::hideCompletedJobs(sandbox);
        if (!accounting)
            disableAccounting(sandbox);
        const QString succeedingJob = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        const QString failingJob = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; exit 5"});
        const QString signalTrappingJob = submit({"--", "sh", "-c",
                                                  "trap 'exit 0' TERM; touch " + sandbox.path("armed") +
                                                      "; " + sandbox.makeBarrierCommand("never")});
        const QString unmanagedJob =
            cluster::submitWithSbatch("--wrap '" + sandbox.makeBarrierCommand("go") + "; exit 6'");
        QVERIFY(waitUntil([&] { return sandbox.has("armed"); }));
        cluster::shell("scancel " + showJob(signalTrappingJob)["id"].toString());
        sandbox.releaseBarrier("go");
        cluster::waitForEmptyQueue();

        COMPARE_STATUS(runBdeck({"wait", succeedingJob}), 0);
        COMPARE_STATUS(runBdeck({"wait", failingJob, signalTrappingJob}), 1);
        QCOMPARE(showJob(failingJob)["exit_code"], 5);
        QCOMPARE(getState(signalTrappingJob), accounting ? "cancelled" : "failed");
        if (accounting)
            QVERIFY(waitUntil([&] { return showJob(unmanagedJob, "lab")["exit_code"] == 6; }));
        else
            QCOMPARE(showJob(unmanagedJob, "lab")["state"], "finishing");
    }

    void requeuedJobContinues()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job =
            submit({"--", "sh", "-c",
                    "trap 'exit 0' TERM; echo attempt; " + sandbox.makeBarrierCommand("go") + "; exit 4"});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job}).out == "attempt\n"; }));
        const QString id = showJob(job)["id"].toString();
        COMPARE_STATUS(cluster::shell("scontrol requeuehold " + id), 0);
        QVERIFY(waitUntil([&] {
            const QString state = getState(job);
            return state != "running" && state != "finishing";
        }));
        QCOMPARE(getState(job), "held");
        VERIFY_HAS(showJob(job)["remedy"].toString(), "Release it");

        // A node refuses to start a job again in the second or two after it revoked the job's credential.
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(cluster::shell("sleep 3; scontrol update StartTime=now JobId=" + id), 0);
        COMPARE_STATUS(runBdeck({"release", job}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "Exited with code 4");
        QCOMPARE(runBdeck({"logs", job}).out, "attempt\nattempt\n");
    }

    void schedulerKillsAreFailuresWithReason()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.poll_interval=2s"}});
        const QStringList trappingCommand{"--", "sh", "-c",
                                          "trap 'exit 0' TERM; " + sandbox.makeBarrierCommand("never")};
        const QString timedOutJob =
            submit(QStringList{"--time", "1", "--scheduler-arg=--nodelist=n1"} + trappingCommand);
        const QString nodeFailureJob = submit(
            QStringList{"--scheduler-arg=--nodelist=n4", "--scheduler-arg=--no-requeue"} + trappingCommand);
        QVERIFY(waitUntil(
            [&] { return getState(timedOutJob) == "running" && getState(nodeFailureJob) == "running"; }));

        const QString outOfMemoryJob =
            submit({"--memory", "20M", "--scheduler-arg=--acctg-freq=task=1", "--scheduler-arg=--nodelist=n2",
                    "--", "bash", "-c", "x=$(seq 9000000); " + sandbox.makeBarrierCommand("never")});

        COMPARE_STATUS(
            cluster::runAsAdmin(
                {"scontrol", "update", "JobId=" + showJob(timedOutJob)["id"].toString(), "EndTime=now+1"}),
            0);
        COMPARE_STATUS(
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n4", "State=DOWN", "Reason=test"}), 0);
        COMPARE_STATUS(cluster::runAsAdmin({"scontrol", "update", "NodeName=n4", "State=RESUME"}), 0);
        VERIFY_HAS(runBdeck({"wait", nodeFailureJob}).out, "failed: Its node failed");
        VERIFY_HAS(runBdeck({"wait", outOfMemoryJob}).out, QRegularExpression("failed: .*memory"));
        VERIFY_HAS(runBdeck({"wait", timedOutJob}).out, "failed: Stopped at its time limit");
    }

    void unschedulableJobIsReported()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job = submit({"--queue", "short", "--time", "1h", "--", "true"});
        QVERIFY(waitUntil(
            [&] { return showJob(job)["note"].toString().contains("more time than the queue allows"); }));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        QCOMPARE(getState(job), "cancelled");
    }

    void nestedSubmissionsAreSeparateJobs()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString parent = submit({"--wait", "--", "sbatch", "--parsable", "--hold", "--wrap", "true"});
        const QString child = QString::fromUtf8(runBdeck({"logs", parent}).out).trimmed();
        QCOMPARE(showJob(child, "lab")["state"], "held");
        QVERIFY(showJob(child, "lab")["job"].isNull());
        QCOMPARE(getState(parent), "finished");
    }

    void jobUsesUpdatedConnectionSettings()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("never")});
        QFile::rename(sandbox.path("ssh_config"), sandbox.path("moved"));
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "connection.ssh_config=" + sandbox.path("moved")}),
                       0);
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "cancelled");
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
    }

    void directSchedulerRunsOverSsh()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.type=direct"}});
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; id -un"});
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(runBdeck({"logs", job}).out.trimmed(), cluster::getProperty("user"));
    }
};

QTEST_GUILESS_MAIN(SlurmJobsTest)
#include "slurm_jobs_test.moc"
