#include "backend/launch/submit.h"
#include "backend/tracking/poll/poll.h"
#include "core/random_token.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

#include <QJsonDocument>
#include <QScopeGuard>

using namespace bd;
using namespace bd::test;

// During partial cluster outages, no job is wrongly shown as ended or as successful.
class OutageTest : public QObject {
    Q_OBJECT

    static void verifyStaleAndRunning(const QString& job)
    {
        const Reply reply = runBdeck({"jobs", "--json", "--state", "running"});
        COMPARE_STATUS(reply, 3);
        const QJsonObject row = QJsonDocument::fromJson(reply.out).array().first().toObject();
        QCOMPARE(row["job"], job);
        QCOMPARE(row["stale"], true);
    }

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void controllerOutageEndsNoJob()
    {
        const Sandbox sandbox;
        // A shorter timeout than the test cluster's default, to speed up the test.
        const QString shortTimeoutConfig = sandbox.write(
            "slurm.conf", run({"cat", cluster::path("etc/slurm.conf")}).out + "MessageTimeout=2\n");
        cluster::makeProfile(
            sandbox, {.loginFile = "[ ! -e ~/impatient ] || export SLURM_CONF=" + shortTimeoutConfig});
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; exit 2"});
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        {
            COMPARE_STATUS(cluster::runControlScript("stop-controller"), 0);
            const auto restart = qScopeGuard([] { cluster::runControlScript("start-controller"); });
            sandbox.write("cluster/impatient", {});
            verifyStaleAndRunning(job);
            const Reply table = runBdeck({"jobs"});
            VERIFY_HAS(table.out, "running (stale)");
            VERIFY_HAS(table.out, "as of ");
            VERIFY_HAS(table.err, "controller does not respond");
            COMPARE_STATUS(runBdeck({"cancel", job}), 3);
            COMPARE_STATUS(runBdeck({"submit", "--", "true"}), 3);
            sandbox.remove("cluster/impatient");
        }
        sandbox.releaseBarrier("go");
        VERIFY_HAS(runBdeck({"wait", job}).out, "Exited with code 2");
    }

    void queueErrorWithZeroStatusEndsNoJob()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        sandbox.write("cluster/bin/squeue",
                      "#!/bin/sh\necho 'slurm_load_jobs error: Socket timed out on send/recv operation' >&2");
        verifyStaleAndRunning(job);
    }

    void accountingHangIsTolerated()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/bin/sacct", "#!/bin/sh\n" + sandbox.makeBarrierCommand("never").toUtf8());
        const QString array =
            cluster::shell("sbatch --parsable --hold --array=1-3 --wrap true").combinedOutput();
        QCOMPARE(showJob(array, "lab")["state"], "held");
    }

    void waitSurvivesConnectionLoss()
    {
        const Sandbox sandbox;
        Relay relay(cluster::getProperty("port.lab").toInt());
        cluster::makeProfile(sandbox, {.sshOptions = relay.sshOptions("lab")});
        const QString job =
            submit({"--", "sh", "-c", "echo before; " + sandbox.makeBarrierCommand("go") + "; echo after"});
        Stream follower = startBdeck({"logs", "-f", job});
        QByteArray seen;
        QVERIFY(waitUntil([&] {
            return receiveSome(follower.io, seen) && seen == "before\n" && getState(job) == "running";
        }));
        relay.setRefusing(true);
        relay.cut();
        verifyStaleAndRunning(job);
        sandbox.releaseBarrier("go");
        relay.setRefusing(false);
        const Reply followerReply = waitForExit(follower);
        COMPARE_STATUS(followerReply, 0);
        QCOMPARE(followerReply.out, "after\n");
    }

    void fullStorageIsHandled()
    {
        if (!QFile::exists(cluster::path("small-disk")))
            QSKIP("Only root can make a small disk");
        const Sandbox sandbox;
        const QString storage = cluster::path("small-disk/" + generateToken());
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.storage=" + storage}});
        const QString job =
            submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; head -c 100000 /dev/zero"});
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        cluster::shell("cat /dev/zero >" + storage + "/filler");
        const auto empty = qScopeGuard([&] { cluster::shell("rm -r " + storage); });

        const Reply refused = runBdeck({"submit", "--", "touch", sandbox.path("ran")});
        COMPARE_STATUS(refused, 1);
        VERIFY_HAS(refused.err, storage + "/job2-");
        VERIFY_HAS(refused.err, "No space left");
        QCOMPARE(cluster::shell("squeue -h --me | wc -l; ls " + storage + " | wc -l").out, "1\n2\n");
        QCOMPARE(getState(job), "running");
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QVERIFY(!sandbox.has("ran"));
    }

    void submitCommandHangIsHandled()
    {
        const Sandbox sandbox;
        const Profile profile = cluster::makeProfile(sandbox);
        sandbox.write("cluster/bin/sbatch", "#!/bin/sh\n" + sandbox.makeBarrierCommand("go").toUtf8() +
                                                "\nexec /usr/bin/sbatch \"$@\"");
        Backend backend;
        const Site site = Site::of(profile);
        VERIFY_OK(pollSite(backend, site, {}, {}));
        const Milliseconds defaultConnectionTimeout = std::exchange(backend.connections.timeout, Seconds(1));
        const auto submission = submitJob(backend, buildJobSpec(profile, {.command = {"true"}}).value(), {});
        backend.connections.timeout = defaultConnectionTimeout;
        VERIFY_HAS(submission->problem.value_or(Error()).text(), "may or may not have been submitted");
        QVERIFY(waitUntil([&] { return !QDir(sandbox.path("cluster/batchdeck")).isEmpty(); }));

        for (const auto& [later, state] : {std::pair(0, State::Submitting), std::pair(200, State::Unknown)}) {
            backend.now = [seconds = later] { return QDateTime::currentSecsSinceEpoch() + seconds; };
            VERIFY_OK(pollSite(backend, site, {}, {}));
            QCOMPARE(backend.jobs.reloadJob(submission->job)->status.state, state);
        }
        sandbox.releaseBarrier("go");
        QVERIFY(waitUntil([] { return getState("job1") == "finished"; }));
    }
};

QTEST_GUILESS_MAIN(OutageTest)
#include "outage_test.moc"
