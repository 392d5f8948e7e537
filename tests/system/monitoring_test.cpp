#include "core/random_token.h"
#include "tests/support/cluster.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

namespace {

QJsonObject findJobByName(const QString& name, const QStringList& arguments = {})
{
    return listJobs(arguments + QStringList{"--search", name}).at(0).toObject();
}

} // namespace

// What bdeck reports about jobs and clusters, on real Slurm.
class MonitoringTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void jobMissedByPollingIsFoundInAccounting()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        cluster::hideCompletedJobs(sandbox);
        const QString name = generateToken();
        const QString id = cluster::submitWithSbatch("--wait -J " + name + " --wrap 'echo unseen; exit 4'");
        QVERIFY(waitUntil([&] { return findJobByName(name)["exit_code"] == 4; }));
        QCOMPARE(runBdeck({"logs", "-p", "lab", id}).out, "unseen\n");

        COMPARE_STATUS(runBdeck({"destroy", "--yes", "-p", "lab", id}), 0);
        QVERIFY(findJobByName(name).isEmpty());
        VERIFY_HAS(cluster::shell("cat slurm-" + id + ".out").out, "unseen");
    }

    void jobsFromAnotherComputerAreDiscovered_data()
    {
        QTest::addColumn<QString>("scheduler");
        QTest::newRow("slurm") << "slurm";
        QTest::newRow("direct") << "direct";
    }
    void jobsFromAnotherComputerAreDiscovered()
    {
        QFETCH(const QString, scheduler);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox,
                             {.assignments = {"scheduler.type=" + scheduler,
                                              "callbacks.job_finished=echo >>" + sandbox.path("called")}});
        cluster::hideCompletedJobs(sandbox);
        const QStringList otherComputerEnvironment{"XDG_DATA_HOME=" + sandbox.path("laptop")};
        const QString ended = "ended " + generateToken();
        const QString active = "active " + generateToken();
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--name", ended, "--", "sh", "-c", "echo out; exit 3"},
                                otherComputerEnvironment),
                       1);
        COMPARE_STATUS(
            runBdeck({"submit", "--name", active, "--", "sh", "-c", sandbox.makeBarrierCommand("go")},
                     otherComputerEnvironment),
            0);

        QVERIFY(waitUntil([&] { return findJobByName(ended)["state"] == "failed"; }));
        const QString job = findJobByName(ended)["job"].toString();
        QCOMPARE(runBdeck({"logs", job}).out, "out\n");
        VERIFY_HAS(runBdeck({"show", job}).out, "Imported from its job directory");
        VERIFY_HAS(runBdeck({"show", job, "--script"}).out, "exit 3");
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", findJobByName(active)["job"].toString()}), 0);
        QCOMPARE(listJobs({"--search", active}).size(), 1);
        QVERIFY(waitUntil([&] { return sandbox.read("called") == "\n"; }));
    }

    void otherUsersJobsAreListedOnRequestAndReadOnly()
    {
        if (cluster::getProperty("user") != "labuser")
            QSKIP("Without root, the lab has only one user");
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString name = generateToken();
        const QString id =
            QString::fromUtf8(
                cluster::runAsAdmin({"sbatch", "--parsable", "--hold", "-J", name, "--wrap", "true"}).out)
                .trimmed();
        const auto cleanupGuard = qScopeGuard([&] { cluster::runAsAdmin({"scancel", id}); });
        QCOMPARE(findJobByName(name, {"--all-users"})["user"], "root");
        QVERIFY(findJobByName(name).isEmpty());
        VERIFY_HAS(runBdeck({"cancel", "-p", "lab", id}).err, "another user’s");
        QCOMPARE(findJobByName(name, {"--all-users"})["state"], "held");
    }

    void arrayTasksHaveSeparateLogs_data()
    {
        QTest::addColumn<QString>("output");
        QTest::newRow("the default path") << "";
        QTest::newRow("by task") << "-o 'task-%A-%3a.log'";
        QTest::newRow("by each task's own id") << "-o 'task-%j.log'";
    }
    void arrayTasksHaveSeparateLogs()
    {
        QFETCH(const QString, output);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString id =
            cluster::submitWithSbatch(output + " --array=2-4 --wrap 'echo task $SLURM_ARRAY_TASK_ID; " +
                                      sandbox.makeBarrierCommand("go") + "'");
        const auto log = [&](const char* task) {
            return runBdeck({"logs", "-p", "lab", id, "--task", task});
        };
        QVERIFY(waitUntil([&] { return log("3").out == "task 3\n"; }));
        VERIFY_HAS(runBdeck({"logs", "-p", "lab", id}).err, "--task 2");
        VERIFY_HAS(runBdeck({"show", "-p", "lab", id, "--script"}).out, "echo task $SLURM_ARRAY_TASK_ID");
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "-p", "lab", id}), 0);
        QCOMPARE(log("2").out, "task 2\n");
        QCOMPARE(log("4").out, "task 4\n");
        COMPARE_STATUS(log("9"), 1);
    }

    void logTailDoesNotReadWholeFile()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        // Reading this entire sparse file would exceed the test's timeout.
        const QString job =
            submit({"--wait", "--", "sh", "-c", "truncate -s 2T stdout.log; printf '\\na\\nb\\n'"});
        QCOMPARE(runBdeck({"logs", job, "--tail", "2"}).out, "a\nb\n");
    }

    void queuedJobReportsReasonAndStartTime()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job = submit({"--scheduler-arg=--begin=now+2hours", "--", "true"});
        QVERIFY(waitUntil([&] { return showJob(job)["note"] == "Waiting for its start time"; }));
        const qint64 wait = QDateTime::currentDateTime().secsTo(
            QDateTime::fromString(showJob(job)["expected_start"].toString(), Qt::ISODate));
        QVERIFY(wait > 6600 && wait <= 7200);
        VERIFY_HAS(runBdeck({"jobs", "--state", "queued"}).out, "start expected");
    }

    void usageIsComparedWithRequest()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job =
            submit({"--wait", "--cpus", "4", "--memory", "2G", "--scheduler-arg=--acctg-freq=task=1", "--",
                    "bash", "-c", "x=$(seq 3000000); while [ $SECONDS -lt 3 ]; do :; done"});
        QJsonObject usage;
        QVERIFY(waitUntil([&] {
            usage =
                QJsonDocument::fromJson(runBdeck({"show", job, "--usage", "--json"}).out)["usage"].toObject();
            return usage["cpu_seconds"].toDouble() > 0;
        }));
        QCOMPARE(usage["allocated_bytes"].toDouble(), 2.0 * (1 << 30));
        QVERIFY(usage["peak_bytes"].toDouble() > 1e6);
        QVERIFY(usage["cpu_seconds"].toDouble() < usage["allocated_cpu_seconds"].toDouble() / 2);
        VERIFY_HAS(runBdeck({"show", job, "--usage"}).out, QRegularExpression("CPUs used +[01].\\d of 4"));
    }

    void nodesAndQueuesReportLoad()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        COMPARE_STATUS(
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=bad | disk"}),
            0);
        const auto cleanupGuard = qScopeGuard([] {
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n2", "State=RESUME"});
        });
        const QString job =
            submit({"--cpus", "3", "--gpus", "1", "--", "sh", "-c", sandbox.makeBarrierCommand("never")});
        cluster::submitWithSbatch("--hold -p short --array=1-5 --wrap true");
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        const QString nodes = runBdeck({"nodes"}).out;
        VERIFY_HAS(nodes, QRegularExpression(R"(n2 +drained +0/8 .* bad \| disk)"));
        VERIFY_HAS(nodes, QRegularExpression("n4 +[a-z ]+ 3/8 +1/2"));
        VERIFY_HAS(runBdeck({"nodes", "--queues"}).out,
                   QRegularExpression("main +3/24 +1/2 +1 +0\nshort +3/24 +1/2 +0 +5"));
    }
};

QTEST_GUILESS_MAIN(MonitoringTest)
#include "monitoring_test.moc"
