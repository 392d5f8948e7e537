#include "backend/services/checks/validation.h"
#include "tests/support/cluster.h"

#include <QJsonDocument>
#include <QScopeGuard>

using namespace bd;
using namespace bd::test;

namespace {

// Returns one line per stage: its key, status and detail.
QString validate(const QString& profile = "lab")
{
    QString lines;
    for (const auto& stage :
         QJsonDocument::fromJson(runBdeck({"profile", "validate", profile, "--json"}).out).array())
        lines += stage[u"stage"].toString() + ' ' + stage[u"status"].toString() + ' ' +
                 stage[u"detail"].toString() + ' ' + stage[u"raw"].toString() + '\n';
    return lines;
}

bool isCleanedUp(const Sandbox& sandbox)
{
    cluster::shell(R"sh(while [ -n "$(squeue -h --me -t CG,R)" ]; do sleep 0.1; done)sh");
    return !sandbox.has("cluster/batchdeck") && cluster::shell("squeue -h --me").out.isEmpty() &&
           !runBdeck({"jobs"}).out.contains("batchdeck-test");
}

} // namespace

class ValidationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void validationPassesAndCleansUp()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"job.environment=KEY=hunter2"}});
        const Reply reply = runBdeck({"profile", "validate", "lab", "--report", "report.txt"});
        COMPARE_STATUS(reply, 0);
        VERIFY_HAS(reply.out, "accessible from a node");
        VERIFY_HAS(reply.out, "accounting on");
        VERIFY_HAS(sandbox.read("home/report.txt"), "Batch job: passed");
        VERIFY_HAS(sandbox.read("home/report.txt"),
                   QRegularExpression(R"(MPI job: passed.*\n +2 ranks on n\d, n\d)"));
        QVERIFY(!sandbox.read("home/report.txt").contains("hunter2"));
        QVERIFY(isCleanedUp(sandbox));
    }

    void detectionFindsHostEnvironment()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.type=direct"}});
        sandbox.write("cluster/bin/mpicxx", "#!/bin/sh");
        sandbox.write("cluster/.conda/environments.txt", "/opt/envs/lab\n");
        cluster::runAsAdmin({"sacctmgr", "-i", "add", "account", "physics"});
        cluster::runAsAdmin(
            {"sacctmgr", "-i", "add", "user", cluster::getProperty("user"), "account=physics"});
        const QJsonDocument found =
            QJsonDocument::fromJson(runBdeck({"profile", "detect", "lab", "--json"}).out);
        QCOMPARE(found["scheduler"], "slurm");
        QVERIFY(found["queues"].toArray().contains(QJsonObject{{"name", "short"},
                                                               {"default", false},
                                                               {"time_limit", "10m"},
                                                               {"cpus", 8},
                                                               {"memory", "16000M"}}));
        QVERIFY(found["accounts"].toArray().contains("physics"));
        QCOMPARE(found["programs"][0], sandbox.path("cluster/bin/mpicxx"));
        QCOMPARE(found["conda_environments"], QJsonArray{"/opt/envs/lab"});
    }

    void validationReportsFaults_data()
    {
        QTest::addColumn<QString>("setting");
        QTest::addColumn<QString>("expected");
        QTest::newRow("unreachable") << "connection.port=1"
                                     << "connection failed Cannot reach";
        QTest::newRow("no such queue") << "job.queue=nope"
                                       << "scheduler failed There is no queue";
        QTest::newRow("too long") << "job.time_limit=2d"
                                  << "scheduler failed The queue main allows at most 1 day";
        QTest::newRow("too wide") << "task.cpus=9"
                                  << "scheduler failed The queue main allows at most 8 CPUs";
        QTest::newRow("storage") << "scheduler.storage=/proc/x"
                                 << "storage failed /proc/x cannot be written";
        QTest::newRow("rejected") << "scheduler.submit_arguments=--constraint=none"
                                  << "batch failed Slurm rejected";
        QTest::newRow("set-up") << "job.setup=no-such-tool"
                                << "no-such-tool: command not found";
        QTest::newRow("no launcher") << "scheduler.mpi_launcher=no-such-run"
                                     << "mpi failed The MPI program was built, but did not run";
        QTest::newRow("one worker") << "scheduler.max_workers=1"
                                    << "mpi warning The job requests 2 ranks";
        QTest::newRow("login node") << "scheduler.type=direct"
                                    << "scheduler warning This host has /usr/bin/sbatch";
    }
    void validationReportsFaults()
    {
        QFETCH(const QString, setting);
        QFETCH(const QString, expected);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {setting}});
        VERIFY_HAS(validate(), expected);
        QVERIFY(QDir(sandbox.path("cluster/batchdeck")).entryList({"job*", "check*"}).isEmpty());
    }

    void missingMpiSuggestsModule()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox,
                             {.loginFile = "module() { printf '%s\\n' /etc/modules: gcc/12 openmpi/4.1; }"});
        sandbox.write("cluster/bin/mpicc", "#!/bin/sh\nexit 127");
        const Reply reply = runBdeck({"profile", "validate", "lab"});
        COMPARE_STATUS(reply, 0);
        VERIFY_HAS(reply.out, "offers the module openmpi/4.1");
    }

    void rankCommunicationErrorFailsValidation()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.mpi_launcher=alone {N}"}});
        sandbox.write("cluster/bin/alone", "#!/bin/bash\nunset ${!SLURM*}; $2; $2");
        VERIFY_HAS(validate(), "mpi failed The ranks started, but as independent processes");
    }

    void unsharedStorageIsReported()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        // All the test cluster's nodes share one disk, so the job is given a nonexistent directory.
        sandbox.write("cluster/bin/sbatch",
                      "#!/bin/sh\nshift 3\nexec /usr/bin/sbatch --parsable --chdir \"/nowhere$PWD\" \"$@\"");
        VERIFY_HAS(validate(), "storage failed The node n");
        QVERIFY(isCleanedUp(sandbox));
    }

    void drainedNodeAndUnusualInterpreterAreWarnings()
    {
        const Sandbox sandbox;
        sandbox.write("cluster/n2/python3", "#!/bin/sh\necho Python 2.7");
        cluster::makeProfile(sandbox, {.assignments = {"job.setup=PATH=$HOME/$SLURMD_NODENAME:$PATH"}});
        QVERIFY(waitUntil(
            [] { return cluster::shell("sinfo -h -n n2 -p main -o %T").combinedOutput() == "idle"; }));
        COMPARE_STATUS(
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=bad disk"}), 0);
        const auto resume = qScopeGuard([&] {
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n3", "State=RESUME"});
        });
        const QString stages = validate();
        VERIFY_HAS(stages, "n3: drained (bad disk)");
        VERIFY_HAS(stages, "batch warning It ran, but the nodes have different interpreters");
        VERIFY_HAS(stages, "Python 2.7");
    }

    void queueTimeoutOrStopCleansUp_data()
    {
        QTest::addColumn<bool>("stops");
        QTest::newRow("long queue") << false;
        QTest::newRow("stop") << true;
    }
    void queueTimeoutOrStopCleansUp()
    {
        QFETCH(const bool, stops);
        const Sandbox sandbox;
        const Profile profile =
            cluster::makeProfile(sandbox, {.assignments = {"scheduler.submit_arguments=--hold"}});
        Backend backend;
        std::stop_source stop;
        const auto progress = [&](const Stages& stages) {
            if (stops && stages.at(4).finding.message.contains("Held"))
                stop.request_stop();
        };
        const Stages stages = validateProfile(backend, profile, {nullptr, stop.get_token()}, progress,
                                              Seconds(stops ? 600 : 2));
        QCOMPARE(stages.at(4).status, stops ? Stage::Skipped : Stage::Warning);
        QVERIFY(isCleanedUp(sandbox));
    }
};

QTEST_GUILESS_MAIN(ValidationTest)
#include "validation_test.moc"
