#include "backend/profiles/fields.h"
#include "backend/tracking/poll/poll.h"
#include "tests/support/cluster.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

namespace {

// Adds lines to the test cluster's slurm.conf until it is destroyed.
class SlurmSettings {
public:
    explicit SlurmSettings(const QByteArray& lines)
    {
        m_file.open(QIODevice::ReadWrite | QIODevice::Append);
        m_originalSize = m_file.size();
        m_file.write(lines + '\n');
        m_file.flush();
        restartController();
    }
    Q_DISABLE_COPY_MOVE(SlurmSettings)
    ~SlurmSettings()
    {
        cluster::clearQueue();
        m_file.resize(m_originalSize);
        restartController();
    }

private:
    static void restartController()
    {
        cluster::runControlScript("stop-controller");
        cluster::runControlScript("start-controller");
    }

    QFile m_file{cluster::path("etc/slurm.conf")};
    qint64 m_originalSize = 0;
};

QJsonObject validateMpi()
{
    for (const auto& stage :
         QJsonDocument::fromJson(runBdeck({"profile", "validate", "lab", "--json"}).out).array()) {
        if (stage[u"stage"] == "mpi")
            return stage.toObject();
    }
    return {};
}

} // namespace

// Settings of real sites, applied to the test cluster's Slurm and SSH servers.
class SitePoliciesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void ranksStartWithoutExportedEnvironment_data()
    {
        QTest::addColumn<QString>("shellSetup");
        QTest::newRow("NONE") << "export SBATCH_EXPORT=NONE";
        QTest::newRow("NIL") << "export SBATCH_EXPORT=NIL";
        QTest::newRow("inside a job")
            << "export SLURM_JOB_ID=1 SLURM_CPUS_PER_TASK=64 SLURM_MEM_PER_NODE=99999 "
               "SLURM_CPU_BIND=mask_cpu:0xF0 SRUN_CPUS_PER_TASK=64 SLURM_NODELIST=elsewhere";
    }
    void ranksStartWithoutExportedEnvironment()
    {
        QFETCH(const QString, shellSetup);
        const Sandbox sandbox;
        // The node's HOME is then the test cluster's user's or unset, and not the account's.
        cluster::makeProfile(sandbox, {.assignments = {"connection.setup=" + shellSetup,
                                                       "job.environment=ALPHA=1", "job.workdir=~/bin"}});
        sandbox.write("cluster/bin/input", "read\n");
        QCOMPARE(getOutputs(submitAndWait({"--mpi", "2", "--", "sh", "-c", "echo $ALPHA $(cat input)"})),
                 (QJsonArray{"1 read\n", "1 read\n"}));
        QCOMPARE(getOutputs(submitAndWait({"--range", "1:2", "--", "echo"})), (QJsonArray{"1\n", "2\n"}));
    }

    void hiddenNodesAreNotOutage_data()
    {
        QTest::addColumn<QByteArray>("hidden");
        QTest::newRow("partitions") << QByteArray("partitions");
        QTest::newRow("nodes") << QByteArray("nodes");
    }
    void hiddenNodesAreNotOutage()
    {
        QFETCH(const QByteArray, hidden);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const SlurmSettings settings("PrivateData=" + hidden);
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--time", "1m", "--range", "1:2", "--", "true"}), 0);
        const QString held = submit({"--hold", "--", "true"});
        COMPARE_STATUS(runBdeck({"jobs", "-p", "lab"}), 0);
        COMPARE_STATUS(runBdeck({"cancel", held}), 0);
        COMPARE_STATUS(runBdeck({"profile", "detect", "lab"}), 0);
        QVERIFY(!runBdeck({"nodes"}).combinedOutput().contains("does not respond"));
    }

    void tasksArePackedWithinQosLimits()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString user = cluster::getProperty("user");
        const auto runSacctmgr = [](const QString& arguments) {
            return cluster::runAsAdmin(("sacctmgr -i " + arguments).split(' '));
        };
        const auto removeQos = qScopeGuard([&] {
            for (const QString& object : {"user " + user, QString("account limited"), QString("qos limited")})
                runSacctmgr("delete " + object);
        });
        COMPARE_STATUS(runSacctmgr("add qos limited MaxSubmitJobsPerUser=5 MaxWall=3"), 0);
        COMPARE_STATUS(runSacctmgr("add account limited"), 0);
        COMPARE_STATUS(runSacctmgr("add user " + user + " account=limited qos=limited defaultqos=limited"),
                       0);
        const SlurmSettings settings("AccountingStorageEnforce=limits,qos");

        const Reply refused = runBdeck({"submit", "--time", "1m", "--range", "1:30", "--", "true"});
        COMPARE_STATUS(refused, 2);
        VERIFY_HAS(refused.err, "at most 5 jobs of 3 minutes each");
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--time", "1m", "--range", "1:15", "--", "true"}), 0);
        cluster::waitForEmptyQueue();
        COMPARE_STATUS(runBdeck({"submit", "--hold", "--range", "1:5", "--", "true"}), 0);
        VERIFY_HAS(runBdeck({"submit", "--", "true"}).err, "queue is full");
        VERIFY_HAS(runBdeck({"submit", "--range", "1:2", "--", "true"}).err, "queue is full");
    }

    void memoryIsRequestedForEachCpu()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.memory_option=mem-per-cpu"}});
        QCOMPARE(getOutputs(submitAndWait(
                     {"--memory", "600M", "--cpus", "2", "--", "printenv", "SLURM_MEM_PER_CPU"})),
                 QJsonArray{"300\n"});
    }

    void singleSshSessionSuffices_data()
    {
        QTest::addColumn<QString>("transport");
        QTest::newRow("ssh") << "ssh";
        QTest::newRow("openssh") << "openssh";
    }
    void singleSshSessionSuffices()
    {
        QFETCH(const QString, transport);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox,
                             {.assignments = {"connection.transport=" + transport}, .host = "one-session"});
        sandbox.write("home/input", "text\n");
        COMPARE_STATUS(
            runBdeck({"submit", "--wait", "--attach", "input", "--", "sh", "-c", "sleep 6; cp input copy"}),
            0);
        COMPARE_STATUS(runBdeck({"rerun", "job1", "--wait"}), 0);
        COMPARE_STATUS(runBdeck({"fetch", "job2", "out"}), 0);
        QCOMPARE(sandbox.read("home/out/copy"), "text\n");
    }

    void condaEnvironmentIsFoundByName()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/software/envs/analysis/conda-meta/history", "");
        sandbox.write("cluster/software/envs/analysis/bin/tool", "#!/bin/sh\necho found");
        sandbox.write("cluster/.conda/environments.txt",
                      sandbox.path("cluster/software/envs/analysis\n").toUtf8());
        QCOMPARE(getOutputs(submitAndWait({"--conda", "analysis", "--", "tool"})), QJsonArray{"found\n"});
    }

    void launchFailureIsReported()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/bin/sbatch",
                      "#!/bin/bash\nexec /usr/bin/sbatch \"${@/#--output=*/--output=/proc/absent/log}\"");
        for (const QStringList& more : {QStringList(), QStringList{"--range", "1:2"}})
            VERIFY_HAS(showJob(submitAndWait(more + QStringList{"--", "true"}))["note"].toString(),
                       "Could not start");
    }

    void validationFindsWorkingLauncher()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.mpi_launcher=srun --mpi=none"}});
        VERIFY_HAS(showJob(submitAndWait({"--pool", "2", "--range", "1:2", "--", "true"}))["note"].toString(),
                   "launcher");
        const QJsonObject failed = validateMpi();
        QCOMPARE(failed["status"], "failed");
        const QString launcher = failed["working_launcher"].toString();
        VERIFY_HAS(failed["remedy"].toString(), "works with the launcher “" + launcher);
        COMPARE_STATUS(runBdeck({"profile", "set", "lab", "scheduler.mpi_launcher=" + launcher}), 0);
        VERIFY_HAS(validateMpi()["detail"].toString(), QRegularExpression(R"(2 ranks on n\d, n\d)"));
    }

    void validationComparesHostsWithAllocation()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.mpi_launcher=first-node -n {N}"}});
        sandbox.write("cluster/bin/first-node", "#!/bin/bash\nunset ${!SLURM_*} ${!HYDRA_*}; "
                                                "OMPI_MCA_rmaps_base_oversubscribe=1 exec mpirun \"$@\"");
        VERIFY_HAS(validateMpi()["detail"].toString(), "had 2 nodes, but all its ranks ran on");
    }

    void queuedJobsCauseBoundedReads()
    {
        const Sandbox sandbox;
        const Profile profile = cluster::makeProfile(sandbox);
        QStringList jobs;
        for (int index = 0; index < 30; ++index)
            jobs << submit({"--scheduler-arg=--begin=now+1hour", "--range", "1:2", "--", "sh", "-c",
                            sandbox.makeBarrierCommand("go")});
        Backend backend;
        const Site site = Site::of(withDefaults(profile));
        QCOMPARE(
            selectDormantJobs(site, backend.jobs.findActiveJobs(site.key, JobOrigin::Managed).value().list)
                .size(),
            14);
        // The start of one such job is still detected, with its tasks.
        COMPARE_STATUS(
            cluster::shell("scontrol update StartTime=now JobId=" + showJob(jobs[15])["id"].toString()), 0);
        QVERIFY(waitUntil([&] { return showJob(jobs[15])["tasks"].toObject()["running"] == 2; }));
        sandbox.releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", jobs[15]}), 0);
    }
};

QTEST_GUILESS_MAIN(SitePoliciesTest)
#include "site_policies_test.moc"
