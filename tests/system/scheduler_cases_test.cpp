#include "tests/support/scheduler_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

#define NEEDS(type)                                                                                          \
    if (const Reply prepared = SchedulerFixture::prepare(type); prepared.status == 77)                       \
    QSKIP(qPrintable(prepared.combinedOutput()))

// Scheduler-specific behavior. contract_test covers the common behavior.
class SchedulerCasesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void gridEngineErrorStateIsFlaggedAndReleasable()
    {
        NEEDS("gridengine");
        const SchedulerFixture site("gridengine");
        // The user's own defaults would hide it.
        site.write("cluster/.sge_qstat", "-q nothing -s z");
        const QString job =
            submit({"--scheduler-arg=-i", "--scheduler-arg=" + site.path("input"), "--", "true"});
        QVERIFY(waitUntil([&] { return getState(job) == "held"; }));
        VERIFY_HAS(showJob(job)["note"].toString(), QRegularExpression("Could not start: .*input"));
        site.releaseBarrier("input");
        COMPARE_STATUS(runBdeck({"release", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
    }

    void pbsDependentsOfDeletedJobDoNotHang()
    {
        const SchedulerFixture site("pbs");
        const QString first = submit({"--hold", "--", "true"});
        const QString afterSuccess = submit({"--after", first, "--", "true"});
        const QString afterEnd = submit({"--after-any", first, "--", "true"});
        COMPARE_STATUS(site.shell("qdel " + showJob(first)["id"].toString()), 0);
        COMPARE_STATUS(runBdeck({"wait", afterEnd}), 0);
        VERIFY_HAS(runBdeck({"wait", afterSuccess}).out, "cancelled");
    }

    void pbsTasksArePackedWithinMaxQueued()
    {
        const SchedulerFixture site("pbs");
        site.injectCondition("max-queued");
        submit({"--hold", "--", "true"});
        QCOMPARE(showJob(submitAndWait({"--range", "1:12", "--", "true"}))["tasks"],
                 makeTaskCounts(12, 12, 0));
        submit({"--hold", "--range", "1:4", "--", "true"});
        VERIFY_HAS(runBdeck({"submit", "--", "true"}).err, "queue is full");
    }

    void pbsWithoutHistoryReportsTimeLimit()
    {
        const SchedulerFixture site("pbs");
        site.injectCondition("no-history");
        VERIFY_HAS(showJob(submitAndWait({"--time", "4s", "--", "sleep", "600"}))["note"].toString(),
                   "time limit of 4 seconds");
    }

    void pbsSpooledLogIsNotReportedAsRemoved()
    {
        const SchedulerFixture site("pbs");
        site.write("cluster/by-hand.sh", "#!/bin/sh\n" + site.makeBarrierCommand("never").toUtf8());
        const QString id = site.shell("cd && " + site.submitByHand).combinedOutput();
        VERIFY_HAS(runBdeck({"logs", "-p", "lab", id}).err, "when the job ends");
    }

    void unconfiguredSlurmIsNotDetected()
    {
        const SchedulerFixture site("pbs");
        site.write("cluster/bin/sbatch", "#!/bin/sh\nexit 1");
        site.write("cluster/bin/sinfo",
                   "#!/bin/sh\necho 'sinfo: fatal: Could not establish a configuration source' >&2; exit 1");
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "scheduler.type=direct"}), 0);
        VERIFY_HAS(runBdeck({"profile", "detect", "lab"}).out, "PBS 23");
    }

    void gridEngineIneffectiveDemotionIsRejected()
    {
        NEEDS("gridengine");
        const SchedulerFixture site("gridengine");
        for (int i = 0; i < 2; ++i)
            submit({"--scheduler-arg=-a", "--scheduler-arg=209901010000", "--", "true"});
        VERIFY_HAS(runBdeck({"nodes", "--queues"}).out, QRegularExpression("main .* 2\n"));
        VERIFY_HAS(runBdeck({"show", "job1", "--usage"}).err, "no usage data for this job yet");
        site.wrap("qconf", "echo weight_priority 0.000000");
        VERIFY_HAS(runBdeck({"demote", "job1"}).err, "no weight");
        COMPARE_STATUS(runBdeck({"cancel", "job1", "job2"}), 0);
    }

    void timestampsAreCorrectInOtherTimeZone()
    {
        const SchedulerFixture site("pbs");
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "connection.setup=export TZ=XXX-9"}), 0);
        const QDateTime before = QDateTime::currentDateTime().addSecs(-1);
        const QDateTime started =
            QDateTime::fromString(showJob(submitAndWait({"--", "true"}))["started"].toString(), Qt::ISODate);
        QVERIFY(before <= started && started <= QDateTime::currentDateTime());
    }

    void serverOutageIsReportedAndSubmitFails()
    {
        const SchedulerFixture site("lsf");
        site.injectCondition("down");
        VERIFY_HAS(runBdeck({"submit", "--", "true"}).err, "LSF’s server does not respond");
        COMPARE_STATUS(runBdeck({"jobs", "-p", "lab"}), 3);
    }

    void suppzStaleSnapshotIsIgnored()
    {
        const SchedulerFixture site("suppz");
        site.injectCondition("snapshot", "Queue state at noon\n-- queue --");
        site.injectCondition("closed");
        const QString job = submit({"--", "sh", "-c", site.makeBarrierCommand("go")});
        QCOMPARE(getState(job), "queued");
        site.injectCondition("snapshot", QString("%1 : %2 0.2 1* 1 15/15 ~16 <:04.01.27 20:06")
                                             .arg(showJob(job)["id"].toString(), cluster::getProperty("user"))
                                             .toUtf8());
        site.remove("queue/closed");
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        site.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
    }

    void reusedIdIsNeitherMatchedNorCancelled()
    {
        const SchedulerFixture site("suppz");
        site.write("cluster/list", "7 R mine+ " + cluster::getProperty("user").toUtf8() + "@login");
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "scheduler.submit_command=echo 7 {name} {script}",
                                 "scheduler.id_pattern=^(\\d+)", "scheduler.list_command=cat ~/list",
                                 R"(scheduler.row_pattern=(?<id>\d+) (?<state>R) (?<name>\S+) (?<user>\S+))",
                                 "scheduler.states=R=running", "scheduler.list_delay=1s",
                                 "scheduler.cancel_command=echo {id} >~/cancelled"}),
                       0);
        const QString job = submit({"--name", "mine-with-a-long-name", "--", "true"});
        QCOMPARE(getState(job), "running");
        site.write("cluster/list", "7 R handmade " + cluster::getProperty("user").toUtf8());
        QVERIFY(waitUntil([&] { return getState(job) == "finishing"; }));
        runBdeck({"cancel", job});
        QVERIFY(!site.has("cluster/cancelled"));
    }

    void soaJobIsMarkedAndCancelled()
    {
        NEEDS("hpcpack");
        const SchedulerFixture site("hpcpack");
        site.injectCondition("closed");
        COMPARE_STATUS(site.shell("job new /type:Service && job add 101 broker && job submit /id:101"), 0);
        VERIFY_HAS(runBdeck({"jobs", "-p", "lab"}).out, "SOA service job Echo");
        COMPARE_STATUS(runBdeck({"cancel", "-p", "lab", "101"}), 0);
        QCOMPARE(showJob("101", "lab")["state"], "cancelled");
    }

    void hpcPackReceivesSpecificFields()
    {
        NEEDS("hpcpack");
        const SchedulerFixture site("hpcpack");
        site.write("programs/fit", "#!/bin/sh\necho fitted $1");
        site.wrap("job", R"(echo "$*" >>"$HOME/calls"; real "$@")");
        COMPARE_STATUS(
            runBdeck({"profile", "set", "lab", "scheduler.head_node=head", "scheduler.job_template=Default",
                      "scheduler.job_file=" + site.write("job.xml", "<Job/>"), "job.min_workers=2",
                      "job.max_workers=3", "scheduler.program_folder=" + site.path("programs")}),
            0);
        QCOMPARE(getOutputs(submitAndWait({"--range", "1:4", "--", "fit"})).last(), "fitted 4\n");
        VERIFY_HAS(site.read("cluster/calls"),
                   QRegularExpression("new /jobfile:.* /numcores:2-3 /jobtemplate:Default /scheduler:head\n"
                                      "add 101 .*/parametric:1-4:1"));

        site.injectCondition("no-password");
        VERIFY_HAS(runBdeck({"submit", "--", "fit"}).err, "hpccred setcreds");
    }
};

QTEST_GUILESS_MAIN(SchedulerCasesTest)
#include "scheduler_cases_test.moc"
