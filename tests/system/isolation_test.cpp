#include "tests/support/cluster.h"

using namespace bd;
using namespace bd::test;

// A fault in one job affects no other job, and a profile error is recoverable.
class IsolationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void largeOrUnreadableJournalAffectsNoOtherJob()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString directory =
            showJob(submitAndWait({"--range", "1:2", "--", "true"}))["folder"].toString();
        const QString journal = directory + "/.batchdeck/journal";
        COMPARE_STATUS(cluster::shell("yes 'a damaged line' | head -c 5000000 >>" + journal), 0);
        const QString locked = submit({"--range", "1:2", "--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        COMPARE_STATUS(cluster::shell("chmod 0 " + showJob(locked)["folder"].toString() + "/.batchdeck/*"),
                       0);

        // Simulates another computer.
        QVERIFY(QDir(sandbox.path("data")).removeRecursively());
        const QString other = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("never")});
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
        QCOMPARE(showJob("job2")["tasks"], makeTaskCounts(2, 2, 0));
        COMPARE_STATUS(runBdeck({"cancel", other}), 0);
    }

    void correctedProfileReachesEndedJobs()
    {
        const Sandbox sandbox;
        const Profile profile =
            cluster::makeProfile(sandbox, {.assignments = {"connection.setup=. ~/site.sh"}});
        sandbox.write("cluster/site.sh", "true");
        const QString first = submitAndWait({"--", "echo", "one"});
        sandbox.remove("cluster/site.sh");
        COMPARE_STATUS(runBdeck({"logs", first}), 1);
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "connection.setup="}), 0);
        QCOMPARE(runBdeck({"logs", first}).out, "one\n");

        // The window finds them by a poll.
        const QString second = submitAndWait({"--", "echo", "two"});
        QVERIFY(QFile::rename(profile.connection.sshConfig, sandbox.path("moved_config")));
        COMPARE_STATUS(
            runBdeck({"profile", "set", "lab", "connection.ssh_config=" + sandbox.path("moved_config")}), 0);
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
        const Backend backend;
        QCOMPARE((*backend.jobs.findByReference(second))->site, Site::of(*backend.profiles.load("lab")).key);
        COMPARE_STATUS(runBdeck({"fetch", second}), 0);
        COMPARE_STATUS(runBdeck({"destroy", first, second, "--yes"}), 0);
        QCOMPARE(QDir(sandbox.path("cluster/batchdeck")).entryList({"job*"}), QStringList());
    }

    void jobOnVanishedClusterCanBeForgotten()
    {
        const Sandbox sandbox;
        const Profile profile = cluster::makeProfile(sandbox);
        const QString ended = submitAndWait({"--", "true"});
        const QString active = submit({"--hold", "--", "true"});
        QVERIFY(QFile::remove(profile.connection.sshConfig));
        VERIFY_HAS(runBdeck({"destroy", ended, "--yes"}).err, "--forget");
        COMPARE_STATUS(runBdeck({"destroy", ended, active, "--forget", "--yes"}), 0);
        COMPARE_STATUS(runBdeck({"profile", "delete", "lab", "--yes"}), 0);
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
        COMPARE_STATUS(runBdeck({"show", active}), 2);
    }

    void unreadableListingIsNotEmptyQueue()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/bin/sacct", "#!/bin/sh\n");
        sandbox.write("cluster/bin/squeue", "#!/bin/sh\necho 'JOBID PARTITION NAME'; echo '12 main fit'");
        const Reply reply = runBdeck({"jobs"});
        COMPARE_STATUS(reply, 3);
        QVERIFY(!reply.err.contains("No jobs"));
        sandbox.write("cluster/bin/squeue",
                      "#!/bin/sh\necho Welcome; exec /usr/bin/squeue \"$@\" --name=nothing");
        COMPARE_STATUS(runBdeck({"jobs"}), 0);
    }
};

QTEST_GUILESS_MAIN(IsolationTest)
#include "isolation_test.moc"
