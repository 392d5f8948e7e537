#include "backend/tracking/poll/poll.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

// The submission step at which the fault is injected.
enum Step {
    LoggingIn,
    RequestInTransit,
    RequestArrivesLate,
    BeforeAccepting,
    AfterAccepting,
    ReplyInTransit,
    RandomTime,
    NoInterruption
};
enum Fault { DropConnection, KillBdeck };
// The behavior of the sbatch wrapper.
enum SbatchBehavior { Normal, AcceptsAndTimesOut, OnlyTimesOut, DiesAfterAccepting };

struct FaultTrial {
    Step step;
    Fault fault;
    SbatchBehavior sbatch;
};

std::vector<FaultTrial> listTrialKinds()
{
    std::vector<FaultTrial> kinds;
    for (int step = LoggingIn; step < NoInterruption; ++step) {
        for (const Fault fault : {DropConnection, KillBdeck})
            kinds.push_back({Step(step), fault, Normal});
    }
    for (const SbatchBehavior sbatch : {AcceptsAndTimesOut, OnlyTimesOut, DiesAfterAccepting}) {
        kinds.push_back({NoInterruption, DropConnection, sbatch});
        kinds.push_back({AfterAccepting, sbatch == OnlyTimesOut ? DropConnection : KillBdeck, sbatch});
    }
    return kinds;
}

// One submission by a real bdeck, through the relay, to the test cluster's Slurm. It passes three barriers:
// "ready" after the login, and "before" and "after" around the real sbatch.
class SubmissionFixture {
public:
    Sandbox sandbox;
    Relay relay{cluster::getProperty("port.lab").toInt()};
    Profile profile;

    SubmissionFixture(const FaultTrial& trial, const QString& transport)
    {
        const auto makeReportingBarrier = [this](const QString& name) {
            return "touch " + sandbox.path("at-" + name) + "; " + sandbox.makeBarrierCommand(name) + '\n';
        };
        profile = cluster::makeProfile(
            sandbox, {.sshOptions = relay.sshOptions("lab"),
                      .assignments = {"connection.transport=" + transport,
                                      "connection.setup=" + makeReportingBarrier("ready")}});
        const QString acceptCommand =
            trial.sbatch == OnlyTimesOut
                ? ""
                : "id=$(/usr/bin/sbatch \"$@\") && echo $id >>" + sandbox.path("accepted") + '\n';
        const QString timeoutCommand =
            "echo 'sbatch: error: Batch job submission failed: Socket timed out on "
            "send/recv operation' >&2; exit 1";
        const QString replyCommand = trial.sbatch == Normal               ? "echo $id"
                                     : trial.sbatch == DiesAfterAccepting ? "kill -KILL $$ $PPID"
                                                                          : timeoutCommand;
        sandbox.write("cluster/bin/sbatch", ("#!/bin/sh\n" + makeReportingBarrier("before") + acceptCommand +
                                             makeReportingBarrier("after") + replyCommand)
                                                .toUtf8());
    }

    bool waitForBarrier(const QString& barrier) const
    {
        return waitUntil([&] { return sandbox.has("at-" + barrier); });
    }
    bool passBarrier(const QString& barrier) const
    {
        return waitForBarrier(barrier) && (sandbox.releaseBarrier(barrier), true);
    }
    void releaseAllBarriers() const
    {
        for (const char* barrier : {"ready", "before", "after"})
            sandbox.releaseBarrier(barrier);
    }

    bool advanceTo(Step step, QRandomGenerator& random)
    {
        const auto waitForStalledBytes = [this](Relay::Direction direction, qsizetype bytes) {
            return waitUntil([&] { return relay.stalledBytes(direction) >= bytes; });
        };
        switch (step) {
        case LoggingIn:
            return waitForBarrier("ready");
        case RequestInTransit:
        case RequestArrivesLate:
            return waitForBarrier("ready") && (relay.stall(Relay::ToServer), passBarrier("ready")) &&
                   waitForStalledBytes(Relay::ToServer, 1000);
        case BeforeAccepting:
            return passBarrier("ready") && waitForBarrier("before");
        case AfterAccepting:
            return passBarrier("ready") && passBarrier("before") && waitForBarrier("after");
        case ReplyInTransit:
            return advanceTo(AfterAccepting, random) &&
                   (relay.stall(Relay::ToClient), passBarrier("after")) &&
                   waitForStalledBytes(Relay::ToClient, 100);
        case RandomTime:
            sandbox.releaseBarrier("before");
            sandbox.releaseBarrier("after");
            return passBarrier("ready") && sleepFor(Milliseconds(random.bounded(80)), {});
        case NoInterruption:
            releaseAllBarriers();
        }
        return true;
    }
};

} // namespace

// No job runs twice, and every job that reached the scheduler is found again.
// BATCHDECK_FAULT_TRIALS sets the number of trials; each has its number as its seed.
class FaultTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void submissionSurvivesFaults_data()
    {
        QTest::addColumn<int>("seed");
        const int requestedCount = qEnvironmentVariableIntValue("BATCHDECK_FAULT_TRIALS");
        for (int seed = 0; seed < (requestedCount > 0 ? requestedCount : int(listTrialKinds().size()));
             ++seed)
            QTest::addRow("%d", seed) << seed;
    }
    void submissionSurvivesFaults()
    {
        QFETCH(const int, seed);
        QRandomGenerator random(seed);
        const FaultTrial trial = listTrialKinds().at(seed % listTrialKinds().size());
        SubmissionFixture fixture(trial, random.bounded(2) == 0 ? "ssh" : "openssh");
        const Sandbox& sandbox = fixture.sandbox;

        Stream submitter =
            startBdeck({"submit", "--", "sh", "-c", "echo $SLURM_JOB_ID >>" + sandbox.path("runs")});
        QVERIFY(fixture.advanceTo(trial.step, random));
        if (trial.fault == KillBdeck || trial.step == RequestArrivesLate)
            ChildProcess::of(submitter).killWithDescendants();
        // None, part or all of the data in transit is delivered.
        if (trial.step == RequestInTransit || trial.step == ReplyInTransit)
            fixture.relay.release(
                random.bounded(3) == 0 ? 100000 : random.bounded(trial.step == ReplyInTransit ? 100 : 3000));
        else if (trial.fault == DropConnection && trial.step != NoInterruption &&
                 trial.step != RequestArrivesLate)
            fixture.relay.cut();
        if (trial.step != BeforeAccepting)
            fixture.releaseAllBarriers();
        const Reply submitReply = waitForExit(submitter);
        QVERIFY2(submitReply.status == 0 || submitReply.status == 3 || submitReply.status == 137,
                 qPrintable(submitReply.combinedOutput()));

        // The next poll bypasses the relay, and in some trials squeue no longer lists the completed job.
        Backend backend;
        Site site = Site::of(fixture.profile);
        site.settings.connection.sshConfig = cluster::writeSshConfig(sandbox, {}, "direct_config");
        site.settings.connection.transport = "ssh";
        if (random.bounded(3) == 0)
            sandbox.write("cluster/bin/squeue", "#!/bin/sh\nexec /usr/bin/squeue \"$@\" --states=PD,R,S,CG");
        VERIFY_OK(pollSite(backend, site, {.recheck = true}, {}));
        fixture.relay.release();
        fixture.releaseAllBarriers();

        const auto findJob = [&] { return backend.jobs.findByReference("job1").value(); };
        if (trial.sbatch == OnlyTimesOut)
            backend.now = [] { return QDateTime::currentSecsSinceEpoch() + 200; };
        QVERIFY(waitUntil([&] {
            return pollSite(backend, site, {.recheck = true}, {}) &&
                   !isActive(findJob().value_or(Job()).status.state);
        }));
        // No sbatch process of this trial may still be running.
        sandbox.closeSharedConnections();
        fixture.relay.cut();
        QVERIFY(waitUntil([&] {
            return run({"pgrep", "-f", sandbox.path("cluster/bin/sbatch")}).status == 1;
        }));

        const QByteArray accepted = sandbox.read("accepted");
        const Job job = findJob().value_or(Job());
        QVERIFY(accepted.count('\n') <= 1);
        QCOMPARE(sandbox.read("runs"), accepted);
        QCOMPARE(job.status.id, accepted.trimmed());
        QCOMPARE(job.status.state == State::Finished, !accepted.isEmpty());
        QVERIFY(submitReply.status != 0 || !accepted.isEmpty());
        QVERIFY(trial.step != RequestArrivesLate || job.status.reason.text.contains("never reached"));
    }
};

QTEST_GUILESS_MAIN(FaultTest)
#include "fault_test.moc"
