#include "backend/importers/importers.h"
#include "backend/importers/matlab_profiles.h"
#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "tests/support/sandbox.h"
#include "tests/unit/import_samples.h"

#include <QJsonDocument>
#include <QRandomGenerator>
#include <QStringEncoder>

using namespace bd;
using namespace bd::test;

namespace {

QString formatSettings(const Result<std::vector<Draft>>& drafts)
{
    if (!drafts)
        return drafts.error().text();
    QStringList lines;
    for (const Draft& draft : *drafts) {
        for (const Field& field : fields()) {
            if (!field.get(draft.profile).isEmpty())
                lines << field.key + '=' + field.line(draft.profile);
        }
    }
    return lines.join('\n');
}

void writeGroup(const Sandbox& sandbox, const QString& path, const QMap<QString, QString>& values)
{
    QJsonArray settings;
    for (const auto& [name, value] : values.asKeyValueRange())
        settings << QJsonObject{{"name", name}, {"hasValue", value != "[]"}, {"value", value}};
    sandbox.write("home/fsroot/settingstree/parallel/" + path + "/settings.json",
                  QJsonDocument(QJsonObject{{"settings", settings}}).toJson());
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void importReadsThirdPartyFormats_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QStringList>("left");
        QTest::addColumn<QStringList>("missing");
        QTest::newRow("Slurm script") << slurmScript << R"(name=file
scheduler.type=slurm
scheduler.submit_arguments=--qos low --exclusive
job.queue=short
job.time_limit=1m30s
job.min_workers=8
job.max_workers=8
job.modules=gcc/12 openmpi
job.environment=OMP_NUM_THREADS=2
job.setup=ENV=lab
conda activate $ENV
task.cpus=2
task.memory=2000M
task.gpus=a100:1)" << QStringList{"-J fit", "placeholder", "--wrap", "srun ./fit"}
                                      << QStringList{"connection.host"};
        QTest::newRow("PBS script")
            << "#PBS -joe\n#PBS -l select=2:ncpus=8:mpiprocs=4:mem=16gb,walltime=1800\n#PBS -l "
               "storage=x\nmodule purge\nmodule load a"
            << "name=file\nscheduler.type=pbs\nscheduler.submit_arguments=-l "
               "storage=x\njob.time_limit=30m\njob.min_workers=8\njob.max_workers=8\njob.setup=module "
               "purge\nmodule load a\ntask.cpus=2\ntask.memory=4G"
            << QStringList{"-joe"} << QStringList{"connection.host"};
        QTest::newRow("LSF script")
            << "#!/bin/sh\n#BSUB -W 1:30 -P lab -q normal -J fit[1-9]"
            << "name=file\nscheduler.type=lsf\njob.queue=normal\njob.account=lab\njob.time_limit=1h30m"
            << QStringList{"-J fit"} << QStringList{"connection.host"};
        QTest::newRow("Grid Engine script")
            << "#!/bin/sh\n#$ -cwd -pe openmp 4\n#$ -l h_rt=7200,h_vmem=1G,arch=x"
            << R"(name=file
scheduler.type=gridengine
scheduler.submit_arguments=-l arch=x
scheduler.shared_environment=openmp
job.time_limit=2h
task.cpus=4
task.memory=4G)"
            << QStringList{"-cwd"} << QStringList{"connection.host"};
        QTest::newRow("HTCondor") << condorFile << R"(name=file
scheduler.type=htcondor
scheduler.submit_arguments=request_disk=1GB 'MY.Project="lab"'
task.cpus=2
task.memory=2G)" << QStringList{"macro", "Executable"}
                                  << QStringList{"connection.host"};
        QTest::newRow("HPC Pack") << hpcPackFile << R"(name=file
scheduler.type=hpcpack
scheduler.submit_arguments=/nodegroup:Big
scheduler.job_template=Short
job.time_limit=10m
job.min_workers=2
job.max_workers=8)" << QStringList{"fit.exe"}
                                  << QStringList{"connection.host"};
        QTest::newRow("MATLAB .conf") << discoveryFile << R"(name=Campus
connection.host=login.invalid
scheduler.type=slurm
scheduler.storage=/scratch/$USER/matlab
scheduler.max_workers=100000
scheduler.memory_option=mem-per-cpu
job.queue=long
job.time_limit=2d
job.matlab='/opt/my matlab/bin/matlab'
task.memory=4G)" << QStringList{"GPUCard"}
                                      << QStringList();
        QTest::newRow("MATLAB .settings") << settingsFile
                                          << "name=old\nscheduler.type=torque\nscheduler.max_workers=80\njob."
                                             "queue=batch\njob.time_limit=3d\njob.min_workers="
                                             "4\njob.max_workers=80\ntask.capture_output=false"
                                          << QStringList{"JobFinishedFcn"} << QStringList{"connection.host"};
        QTest::newRow("dask") << daskFile << R"(name=dask-slurm
scheduler.type=slurm
scheduler.storage=/scratch/${USER}/dask
scheduler.submit_arguments=--qos=low
job.account=physics
job.time_limit=12h
job.max_workers=4
job.modules=python
job.setup=source ~/env/bin/activate
task.cpus=4
task.memory=15259M)" << QStringList{"interface", "-o out.log"}
                              << QStringList{"connection.host"};
        QTest::newRow("AiiDA") << aiidaFile << R"(name=alps
connection.host=login.invalid
scheduler.type=slurm
scheduler.storage=/scratch/$USER/aiida
scheduler.mpi_launcher=srun -n {N}
job.queue=normal
job.setup=ulimit -s unlimited)" << QStringList{"placeholder", "mpiprocs_per_machine"}
                               << QStringList();
    }
    void importReadsThirdPartyFormats()
    {
        QFETCH(const QString, text);
        QFETCH(const QString, settings);
        QFETCH(const QStringList, left);
        QFETCH(const QStringList, missing);
        const auto drafts = importBytes(text.toUtf8(), "file.txt");
        QCOMPARE(formatSettings(drafts), settings);
        QCOMPARE(drafts->front().missing, missing);
        for (const QString& part : left)
            VERIFY_HAS(drafts->front().skippedSettings.join('\n'), part);

        const QString windows = "\n" + QString(text).replace("\n", "\r\n");
        QCOMPARE(formatSettings(importBytes("\xEF\xBB\xBF" + windows.toUtf8(), "file.txt")), settings);
        QCOMPARE(formatSettings(importBytes(
                     QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(windows),
                     "file.txt")),
                 settings);
    }

    void importReadsMatlabArchive()
    {
        const Sandbox sandbox;
        writeGroup(sandbox, "profiles/Profile1",
                   {{"Alias", R"("My cluster")"},
                    {"Description", "[]"},
                    {"SchedulerComponent", R"("S1")"},
                    {"ProjectComponent", R"("P1")"}});
        writeGroup(sandbox, "profiles/Processes", {{"SchedulerComponent", R"("L1")"}});
        writeGroup(sandbox, "schedulercomponents/Local/L1", {{"NumWorkers", "6"}});
        writeGroup(sandbox, "schedulercomponents/Slurm/S1",
                   {{"NumWorkers", "384"},
                    {"NumThreads", "2"},
                    {"ResourceTemplate", R"("--ntasks=^N^ --cpus-per-task=^T^")"},
                    {"SubmitArguments", R"("-A lab --mem-per-cpu=1G")"}});
        writeGroup(sandbox, "projectcomponents/P1",
                   {{"AdditionalPaths", R"(["/lib/a","/lib/b"])"},
                    {"NumWorkersRange", "[2,Inf]"},
                    {"TaskTimeout", "600"},
                    {"JobTimeout", "Inf"}});
        COMPARE_STATUS(run({"zip", "-qr", "a.mlsettings", "fsroot"}), 0);
        QCOMPARE(formatSettings(importFile("a.mlsettings")), R"(name=Processes
scheduler.type=direct
scheduler.max_workers=6
name=My-cluster
scheduler.type=slurm
scheduler.max_workers=384
scheduler.memory_option=mem-per-cpu
job.account=lab
job.min_workers=2
job.paths=/lib/a /lib/b
task.cpus=2
task.memory=2G
task.timeout=10m)");
        VERIFY_HAS(errorText(importBytes(sandbox.read("home/a.mlsettings").left(700), {})), "damaged");
        sandbox.write("home/fsroot/padding", QByteArray(9 << 20, ' '));
        COMPARE_STATUS(run({"zip", "-qr", "a.mlsettings", "fsroot"}), 0);
        VERIFY_HAS(errorText(importFile("a.mlsettings")), "8 MiB");
    }

    void importReportsMissingAndSkippedSettings()
    {
        const Sandbox sandbox;
        sandbox.write("home/job.sh", "#PBS -q a\n#PBS -N x");
        sandbox.write("home/job.xml", hpcPackFile);
        const Reply refused = runBdeck({"profile", "import", "job.xml", "--trust"});
        COMPARE_STATUS(refused, 2);
        VERIFY_HAS(refused.err, "connection.host");
        const Reply taken =
            runBdeck({"profile", "import", "job.sh", "scheduler.type=slurm", "connection.host=h.invalid"});
        COMPARE_STATUS(taken, 0);
        VERIFY_HAS(taken.err, "-N x");
        sandbox.write("home/job.sh", "#SBATCH -p b");
        VERIFY_HAS(runBdeck({"profile", "import", "job.sh", "--update"}).err, "job.queue: a → b");
        VERIFY_HAS(runBdeck({"profile", "show", "job"}).out, "h.invalid");

        sandbox.write("home/alps/computer-setup.yaml", aiidaFile);
        sandbox.write("home/alps/computer-configure.yml",
                      "username: ada\nproxy_command: nc %h %p\nkey_policy: AutoAddPolicy");
        const Reply both =
            runBdeck({"profile", "import", "alps/computer-configure.yml", "--trust", "--json"});
        VERIFY_HAS(both.out, R"("user": "ada")");
        VERIFY_HAS(both.err, "proxy_command nc");
        VERIFY_HAS(both.err, "AutoAddPolicy");

        sandbox.write("home/alps/computer-configure.yml",
                      "key_policy: RejectPolicy\nproxy_command: ssh -W %h:%p ada@gateway");
        VERIFY_HAS(runBdeck({"profile", "import", "alps/computer-configure.yml", "--trust", "--json",
                             "--name", "jump"})
                       .out,
                   R"("jump": "ada@gateway")");
    }

    void matlabImportListsNodeLayoutAndKeepsMemoryForm()
    {
        for (const char* resources : {"-l nodes=1:ppn=24", "-l nodes=^N^:ppn=24"})
            VERIFY_HAS(makeMatlabDraft("t", "Torque", {{"ResourceTemplate", {resources}}})
                           .skippedSettings.join('\n'),
                       "ppn=24");
        QCOMPARE(makeMatlabDraft("s", "Slurm", {{"AdditionalProperties.MemPerCPU", {"4gb"}}})
                     .profile.scheduler.memoryOption,
                 "mem-per-cpu");
    }

    void importRejectsInvalidFiles_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        QTest::newRow("MAT-file") << QByteArray("MATLAB 5.0 MAT-file") << ".mlsettings";
        QTest::newRow("other YAML") << QByteArray("a: 1") << "no supported settings";
        QTest::newRow("plain script") << QByteArray("#!/bin/sh\nls") << "no scheduler directives";
        QTest::newRow("other XML") << QByteArray("<a/>") << "no MATLAB cluster profile";
        QTest::newRow("entities") << QByteArray("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>")
                                  << "document type";
        QTest::newRow("deep XML") << QByteArray("<a>").repeated(40) << "32 levels";
        QTest::newRow("bad line") << QByteArray("NumWorkers = 1\nwhat") << "Line 2";
        QTest::newRow("Latin-1") << QByteArray("#SBATCH -p caf\xE9 x") << "not UTF-8";
        QTest::newRow("half of AiiDA's") << QByteArray("safe_interval: 0") << "not its set-up file";
    }
    void importRejectsInvalidFiles()
    {
        QFETCH(const QByteArray, bytes);
        QFETCH(const QString, cause);
        VERIFY_HAS(errorText(importBytes(bytes, {})), cause);
    }

    void importedProfileCanAlwaysBeSaved()
    {
        QRandomGenerator random(4);
        const QByteArray specialCharacters = ":-=,<>\"'#$ \n/0";
        int imported = 0;
        for (int i = 0; i < 1500; ++i) {
            QByteArray bytes = std::array{slurmScript, discoveryFile, settingsFile, daskFile,
                                          aiidaFile,   condorFile,    hpcPackFile}
                                   .at(i % 7);
            for (int edits = random.bounded(1, 6); edits > 0; --edits)
                bytes.replace(random.bounded(int(bytes.size())), random.bounded(3),
                              specialCharacters.mid(random.bounded(int(specialCharacters.size())), 1));
            for (Draft draft : importBytes(bytes, {}).value_or(std::vector<Draft>())) {
                draft.profile.scheduler.type = "slurm";
                QVERIFY2(profileFromYaml(profileToYaml(draft.profile)) == draft.profile, bytes);
                ++imported;
            }
        }
        QVERIFY(imported > 300);
    }

    void importReadsThirdPartySamples()
    {
        const QString directory = qEnvironmentVariable("BATCHDECK_SAMPLES") + "/import/";
        if (!QFileInfo::exists(directory))
            QSKIP("BATCHDECK_SAMPLES is not set");
        VERIFY_HAS(formatSettings(importFile(directory + "aiida/slurm-ssh.yaml")),
                   "connection.user=xenon\nconnection.port=5001\nscheduler.type=slurm");
        VERIFY_HAS(formatSettings(importFile(directory + "aiida/localhost.yaml")),
                   "description=localhost\nscheduler.type=direct");
        VERIFY_HAS(formatSettings(importFile(directory + "aiida/exported-setup.yaml")),
                   "scheduler.storage=/tmp/aiida");
        VERIFY_HAS(formatSettings(importFile(directory + "dask-jobqueue/casper-user-jobqueue.yaml")),
                   "job.queue=casper\njob.time_limit=30m");
        VERIFY_HAS(formatSettings(importFile(directory + "dask-jobqueue/defaults-jobqueue.yaml")),
                   "only Dask’s defaults");
        VERIFY_HAS(formatSettings(importFile(directory + "../output/hpcpack/job-running-sweep.xml")),
                   "scheduler.job_template=Default\njob.min_workers=2\njob.max_workers=4");
        VERIFY_HAS(formatSettings(importFile(directory + "../output/hpcpack/job-validating.xml")), "hpcpack");
        const auto sites = importFile(directory + "dask-jobqueue/ncar-jobqueue.yaml");
        VERIFY_OK(sites);
        QCOMPARE(sites->size(), 5U);
        QCOMPARE(sites->at(1).profile.task.cpus, 4);
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
