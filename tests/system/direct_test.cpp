#include "tests/support/sandbox.h"

#include <csignal>

using namespace bd;
using namespace bd::test;

namespace {

bool isRunning(const QByteArray& pid)
{
    QFile stat("/proc/" + pid + "/stat");
    return stat.open(QIODevice::ReadOnly) && !stat.readAll().contains(") Z ");
}

} // namespace

class DirectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void queueKeepsLimitAndOrderWithoutClient()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=2"}), 0);
        const auto job = [&](const QString& name, const char* cpus) {
            const QString body = QString("echo +%1 >>%2; %3; echo -%1 >>%2")
                                     .arg(name, sandbox.path("trace"), sandbox.makeBarrierCommand(name));
            return submit({"--cpus", cpus, "--time", "1h", "--", "sh", "-c", body});
        };
        const QStringList jobs{job("a", "1"), job("b", "2"), job("c", "1"), job("d", "1")};
        QVERIFY(waitUntil([&] { return sandbox.read("trace") == "+a\n"; }));
        // A worker is free, but c must not overtake b.
        QCOMPARE(listJobs({"--state", "queued"}).size(), 3);

        sandbox.releaseBarrier("b");
        sandbox.releaseBarrier("a");
        QVERIFY(waitUntil([&] { return sandbox.read("trace").count('+') == 4; }));
        QVERIFY(sandbox.read("trace").startsWith("+a\n-a\n+b\n-b\n+"));
        sandbox.releaseBarrier("c");
        sandbox.releaseBarrier("d");
        COMPARE_STATUS(runBdeck(QStringList{"wait"} + jobs), 0);
    }

    void jobAboveWorkerLimitIsRejected()
    {
        const Sandbox sandbox;
        const Reply reply = runBdeck({"submit", "--cpus", "99999", "--", "true"});
        COMPARE_STATUS(reply, 2);
        VERIFY_HAS(reply.err, "raise scheduler.max_workers");
    }

    void queuedJobKeepsEnvironment()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=1"}), 0);
        COMPARE_STATUS(runBdeck({"submit", "--", "sh", "-c", sandbox.makeBarrierCommand("go")}, {"FIRST=1"}),
                       0);
        COMPARE_STATUS(runBdeck({"submit", "--", "sh", "-c", "echo $FIRST/$SECOND"}, {"SECOND=a \"b\""}), 0);
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "job2"}), 0);
        QCOMPARE(runBdeck({"logs", "job2"}).out, "/a \"b\"\n");
        QCOMPARE(run({"grep", "-r", "SECOND=", sandbox.path("home/batchdeck")}).status, 1);
    }

    void timeLimitFailsJobDespiteZeroExitCode()
    {
        const Sandbox sandbox;
        const Reply reply = runBdeck({"submit", "--wait", "--time", "2s", "--", "sh", "-c",
                                      "trap 'exit 0' TERM; " + sandbox.makeBarrierCommand("never")});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "time limit of 2 seconds");
    }

    void cancelKillsAllJobProcesses()
    {
        const Sandbox sandbox;
        const QString longRunningScript =
            sandbox.write("stay", "#!/bin/sh\necho $$ >>" + sandbox.path("pids").toUtf8() + '\n' +
                                      sandbox.makeBarrierCommand("never").toUtf8());
        const QString job =
            submit({"--", "bash", "-c",
                    QString("%1 & setsid -f %1; (trap '' TERM; exec %1) & set -m; env -i %1 & wait")
                        .arg(longRunningScript)});
        const QString unrelated = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        QVERIFY(waitUntil([&] { return sandbox.read("pids").count('\n') == 4; }));

        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getState(job), "cancelled");
        QVERIFY(std::ranges::none_of(sandbox.read("pids").trimmed().split('\n'), isRunning));
        QCOMPARE(getState(unrelated), "running");
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", unrelated}), 0);
    }

    void cancelledQueuedJobNeverRuns()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=1"}), 0);
        submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        const QString waiting = submit({"--", "touch", sandbox.path("ran")});
        const QString last = submit({"--", "true"});
        COMPARE_STATUS(runBdeck({"cancel", waiting}), 0);
        QCOMPARE(getState(waiting), "cancelled");
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", last}), 0);
        QVERIFY(!sandbox.has("ran"));
    }

    void killedSupervisorFailsJobAndFreesWorker()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=1"}), 0);
        const QString job = submit({"--", "sh", "-c",
                                    "cut -d' ' -f1,6 /proc/$$/stat >" + sandbox.path("pids") + "; " +
                                        sandbox.makeBarrierCommand("never")});
        const QString next = submit({"--", "true"});
        QVERIFY(waitUntil([&] { return sandbox.read("pids").endsWith('\n'); }));
        const QByteArrayList ownAndSession = sandbox.read("pids").trimmed().split(' ');
        ::kill(ownAndSession.at(1).toInt(), SIGKILL);
        QVERIFY(waitUntil([&] { return !isRunning(ownAndSession.at(1)); }));

        COMPARE_STATUS(runBdeck({"wait", next}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "failed: Interrupted");
        QVERIFY(!isRunning(ownAndSession.at(0)));
    }

    void jobIsTrackedAfterProfileDeletion()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(
            runBdeck({"profile", "new", "p", "scheduler.type=direct", "scheduler.storage=~/o d'd"}), 0);
        const QString job =
            submit({"-p", "p", "--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; echo done"});
        COMPARE_STATUS(runBdeck({"profile", "delete", "p", "--yes"}), 0);
        sandbox.releaseBarrier("go");
        QVERIFY(waitUntil([] { return listJobs({"--state", "finished"}).size() == 1; }));
        QCOMPARE(runBdeck({"logs", job}).out, "done\n");
    }
};

QTEST_GUILESS_MAIN(DirectTest)
#include "direct_test.moc"
