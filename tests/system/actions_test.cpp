#include "tests/support/cluster.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

namespace {

// Fills the default profile's capacity with one job, which blocks on the barrier "go". Returns the submit
// arguments that request that capacity.
QStringList fillCapacity(const Sandbox& sandbox, const QString& scheduler)
{
    QStringList capacityArguments;
    if (scheduler == "slurm") {
        cluster::makeProfile(sandbox);
        capacityArguments << "--scheduler-arg=--nodes=4"
                          << "--scheduler-arg=--exclusive";
    } else {
        runBdeck({"profile", "set", "local", "scheduler.max_workers=1"});
    }
    const QString first =
        submit(capacityArguments + QStringList{"--", "sh", "-c", sandbox.makeBarrierCommand("go")});
    waitOrFail([&] { return getState(first) == "running"; });
    return capacityArguments;
}

void addSchedulers()
{
    QTest::addColumn<QString>("scheduler");
    QTest::newRow("slurm") << "slurm";
    QTest::newRow("direct") << "direct";
}

} // namespace

class ActionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void jobsStartInUserDefinedOrder_data() { addSchedulers(); }
    void jobsStartInUserDefinedOrder()
    {
        QFETCH(const QString, scheduler);
        const Sandbox sandbox;
        const QStringList capacityArguments = fillCapacity(sandbox, scheduler);
        sandbox.write("order", {});
        QFile::setPermissions(sandbox.path("order"), QFile::Permissions(0x6666));
        for (int i = 0; i < 4; ++i)
            submit(capacityArguments +
                   QStringList{"--", "sh", "-c", "echo $BATCHDECK_JOB >>" + sandbox.path("order")});
        COMPARE_STATUS(runBdeck({"hold", "job3"}), 0);
        QCOMPARE(getState("job3"), "held");
        COMPARE_STATUS(runBdeck({"demote", "job2"}), 0);
        COMPARE_STATUS(runBdeck({"promote", "job5"}), 0);

        VERIFY_HAS(runBdeck({"hold", "job3"}).err, "already held");
        VERIFY_HAS(runBdeck({"promote", "job3"}).err, "Release it first");
        const Reply lateHold = runBdeck({"hold", "job1", "--json"});
        COMPARE_STATUS(lateHold, 1);
        VERIFY_HAS(lateHold.err, "job1: not held. It has started.");
        QCOMPARE(QJsonDocument::fromJson(lateHold.out)[0]["done"], false);

        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "job2", "job4", "job5"}), 0);
        QCOMPARE(sandbox.read("order"), "job5\njob4\njob2\n");
        COMPARE_STATUS(runBdeck({"release", "job3"}), 0);
        COMPARE_STATUS(runBdeck({"wait", "job3"}), 0);
        VERIFY_HAS(runBdeck({"show", "job3"}).out, QRegularExpression("queued\n.* held\n(.*\n)*.* finished"));
    }

    void destroyCancelsAndRemovesOnlyJobDirectory_data() { addSchedulers(); }
    void destroyCancelsAndRemovesOnlyJobDirectory()
    {
        QFETCH(const QString, scheduler);
        const Sandbox sandbox;
        if (scheduler == "slurm")
            cluster::makeProfile(sandbox);
        sandbox.write("work/precious", "x");
        const QString job = submit(
            {"--workdir", sandbox.path("work"), "--", "sh", "-c",
             R"(ln -s "$PWD" "$BATCHDECK_FOLDER/link"; cd "$BATCHDECK_FOLDER"; mkdir locked; touch locked/x;
                       chmod 500 locked; echo ready; )" +
                 sandbox.makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job}).out == "ready\n"; }));
        const QJsonObject before = showJob(job);
        COMPARE_STATUS(runBdeck({"destroy", job}), 2);
        QCOMPARE(getState(job), "running");

        COMPARE_STATUS(runBdeck({"destroy", job, "--yes"}), 0);
        QVERIFY(!QFile::exists(before["folder"].toString()));
        QCOMPARE(sandbox.read("work/precious"), "x");
        VERIFY_HAS(runBdeck({"show", job}).err, "There is no job");
        for (const auto& listed : listJobs())
            QVERIFY(listed.toObject()["id"] != before["id"] ||
                    listed.toObject()["profile"] != before["profile"]);
        QCOMPARE(submit({"--wait", "--", "true"}), "job2");

        submit({"--wait", "--workdir", showJob("job2")["folder"].toString(), "--", "true"});
        VERIFY_HAS(runBdeck({"destroy", "job2", "--yes"}).err, "working directory of job3");
        submit({"--wait", "--workdir", showJob("job3")["folder"].toString(), "--", "true"});
        VERIFY_HAS(runBdeck({"destroy", "job2", "job3", "--yes"}).err, "working directory of job3");
        COMPARE_STATUS(runBdeck({"destroy", "job2", "job3", "job4", "-y"}), 0);
    }

    void forbiddenActionIsReportedAsFailed()
    {
        const Sandbox sandbox;
        const QStringList capacityArguments = fillCapacity(sandbox, "slurm");
        submit(capacityArguments + QStringList{"--", "true"});
        const QString job = submit(capacityArguments + QStringList{"--", "true"});
        // Simulates a site without enable_user_top, then one whose wrapper ignores the request.
        sandbox.write("cluster/bin/scontrol",
                      "#!/bin/sh\necho 'Access/permission denied for job 1' >&2; exit 1");
        VERIFY_HAS(runBdeck({"promote", job}).err, "does not let users promote");
        sandbox.write("cluster/bin/scontrol", "#!/bin/sh\n");
        const Reply ignored = runBdeck({"hold", job});
        COMPARE_STATUS(ignored, 1);
        VERIFY_HAS(ignored.err, "does not show the change");
        QCOMPARE(getState(job), "queued");
        sandbox.remove("cluster/bin/scontrol");
        sandbox.write("cluster/bin/scancel", "#!/bin/sh\n");
        VERIFY_HAS(runBdeck({"cancel", job}).err, "not cancelled");
        sandbox.remove("cluster/bin/scancel");

        // Without root, the test cluster's user is its administrator.
        if (cluster::getProperty("user") != "labuser")
            return;
        COMPARE_STATUS(cluster::runAsAdmin({"scontrol", "hold", showJob(job)["id"].toString()}), 0);
        const Reply refused = runBdeck({"release", job});
        COMPARE_STATUS(refused, 1);
        VERIFY_HAS(refused.err, "restricts this action to administrators");
        QCOMPARE(showJob(job)["note"], "Held by an administrator");
    }

    void actionsAreBatched()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QStringList ids =
            QString::fromUtf8(
                cluster::shell(
                    "for i in $(seq 150); do sbatch --parsable --begin=now+1hour --wrap true; done")
                    .out)
                .split('\n', Qt::SkipEmptyParts);
        QCOMPARE(ids.size(), 150);
        cluster::logCalls(sandbox, {"scontrol", "scancel"});
        for (const auto& [action, state] :
             {std::pair("hold", "held"), {"release", "queued"}, {"cancel", "cancelled"}}) {
            const Reply reply = runBdeck(QStringList{action, "--json", "-p", "lab"} + ids);
            COMPARE_STATUS(reply, 0);
            const QJsonArray jobs = QJsonDocument::fromJson(reply.out).array();
            QCOMPARE(std::ranges::count(jobs, QJsonValue(state),
                                        [](const QJsonValue& job) { return job["state"]; }),
                     150);
        }
        QCOMPARE(sandbox.read("cluster/calls").count('\n'), 3);
    }

    void fetchKeepsBothResultsWithSameName()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job = submit({"--wait", "--workdir", "~", "--", "sh", "-c",
                                    R"(echo own >"$BATCHDECK_FOLDER/same"; echo work >same)"});
        COMPARE_STATUS(runBdeck({"fetch", job, "out", "--overwrite"}), 0);
        QCOMPARE(sandbox.read("home/out/same") + sandbox.read("home/out/working-folder/same"), "own\nwork\n");
    }

    void fetchKeepsLocalChangesAndCleanSkipsUnfetchedJobs_data() { addSchedulers(); }
    void fetchKeepsLocalChangesAndCleanSkipsUnfetchedJobs()
    {
        QFETCH(const QString, scheduler);
        const Sandbox sandbox;
        if (scheduler == "slurm")
            cluster::makeProfile(sandbox);
        const QStringList work{
            "--wait",
            "--attach",
            sandbox.write("input", "in"),
            "--",
            "sh",
            "-c",
            "mkdir 'a b'; head -c 3000000 /dev/zero >'a b/Ж'; ln -s /etc/passwd link; echo said"};
        const QString fetched = submit(work);
        const QString unfetched = submit(work);
        const QString jobWithoutOutput = submit({"--wait", "--", "true"});
        const QString active = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("never")});

        sandbox.write("home/out/stdout.log", "mine");
        VERIFY_HAS(runBdeck({"fetch", fetched, "out"}).err, "were not overwritten: stdout.log");
        QCOMPARE(sandbox.read("home/out/stdout.log"), "mine");
        COMPARE_STATUS(runBdeck({"fetch", fetched, "out", "--overwrite"}), 0);
        QCOMPARE(sandbox.read("home/out/stdout.log"), "said\n");
        QCOMPARE(sandbox.read("home/out/a b/Ж").size(), 3000000);
        QCOMPARE(
            QDir(sandbox.path("home/out")).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
            (QStringList{"a b", "link", "stdout.log"}));

        const auto clean = [](const QStringList& arguments) {
            return QJsonDocument::fromJson(runBdeck(QStringList{"clean", "--json"} + arguments).out).object();
        };
        QCOMPARE(clean({"--yes"})["jobs"], QJsonArray());
        const QJsonObject planned = clean({"--older-than", "0", "--dry-run"});
        // Jobs of earlier tests, which the lab still lists, have no Batchdeck label.
        QCOMPARE(planned["jobs"].toVariant().toStringList().filter("job"),
                 (QStringList{fetched, jobWithoutOutput}));
        QCOMPARE(planned["spared"], 1);
        QVERIFY(planned["bytes"].toInt() > 3000000);
        QCOMPARE(clean({"--older-than", "0", "--yes"})["bytes"], planned["bytes"]);
        QCOMPARE(getState(unfetched), "finished");
        QVERIFY(clean({"--older-than", "0", "--yes", "--unfetched"})["jobs"].toArray().contains(unfetched));
        VERIFY_HAS(getState(active), QRegularExpression("queued|running"));
    }
};

QTEST_GUILESS_MAIN(ActionsTest)
#include "actions_test.moc"
