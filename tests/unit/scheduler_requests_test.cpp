#include "backend/launch/job_script.h"
#include "backend/profiles/fields.h"
#include "backend/schedulers/generic/templates.h"
#include "core/shell_words.h"
#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

namespace {

// Returns the job script, or the error text.
QString buildScript(const QStringList& assignments, const QString& ranks = {}, const QString& nodes = {})
{
    Profile profile{.name = "p", .connection = {.host = "h.invalid"}};
    for (const QString& assignment : assignments) {
        if (const auto result = applyAssignment(profile, assignment); !result)
            return result.error().text();
    }
    const auto spec =
        buildJobSpec(profile, {.name = "7 a\n#PBS -h", .command = {"true"}, .mpi = ranks, .nodes = nodes});
    return spec ? buildPreviewScript(*spec) : spec.error().text();
}

} // namespace

class SchedulerRequestsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void requestsHaveUnitsAndSafeNames_data()
    {
        QTest::addColumn<QStringList>("parts");
        QTest::newRow("gridengine") << QStringList{"#$ -pe mpi 8", "#$ -l h_vmem=768M", "#$ -l h_rt=26:00:30",
                                                   "#$ -N j7_a_PBS_-h.job"};
        QTest::newRow("htcondor") << QStringList{"request_cpus=8", "request_memory=6144MB",
                                                 "TimeLimit=93630"};
        QTest::newRow("hpcpack") << QStringList{"/numcores:8-8", "/runtime:01:02:01",
                                                "/estimatedprocessmemory:1536"};
        QTest::newRow("lsf") << QStringList{"#BSUB -W 1561", "#BSUB -n 8", "span[ptile=2]", "mem=768MB/task",
                                            "#BSUB -M 6144MB\n#BSUB -hl"};
        QTest::newRow("pbs") << QStringList{"#PBS -l walltime=26:00:30", "#PBS -N j7_a_PBS_-h\n",
                                            "#PBS -l select=4:ncpus=2:mpiprocs=1:ompthreads=2:mem=1536mb"};
        QTest::newRow("torque") << QStringList{"#PBS -l mem=6144mb", "#PBS -l nodes=4:ppn=2"};
    }
    void requestsHaveUnitsAndSafeNames()
    {
        QFETCH(const QStringList, parts);
        const QString script = buildScript({QString("scheduler.type=") + QTest::currentDataTag(),
                                            "task.cpus=2", "task.memory=1.5G", "job.time_limit=26h30s"},
                                           "4");
        for (const QString& part : parts)
            VERIFY_HAS(script, part);
    }

    void unsupportedFeaturesAreRejected()
    {
        VERIFY_HAS(buildScript({"scheduler.type=gridengine"}, "4", "2"), "number of nodes");
        VERIFY_HAS(buildScript({"scheduler.type=htcondor"}, "4", "2"), "one machine");
        VERIFY_HAS(buildScript({"scheduler.type=htcondor", "scheduler.submit_arguments=queue"}),
                   "prevent Batchdeck from tracking");
        VERIFY_HAS(buildScript({"scheduler.type=lsf", "scheduler.submit_arguments=-K"}),
                   "prevent Batchdeck from tracking");
        VERIFY_HAS(buildScript({"scheduler.type=pbs", "scheduler.submit_arguments=-l select=2"}, "4"),
                   "set select, nodes or ncpus");
        VERIFY_HAS(buildScript({"scheduler.type=hpcpack", "scheduler.version=2008", "job.email=a@b.invalid"}),
                   "2008 does not support e-mail");
        VERIFY_HAS(buildScript({"scheduler.type=suppz", "task.memory=1G"}), "has no {memory}");
    }

    void inputsNeverReachWindowsShell()
    {
        const Profile profile{
            .name = "p", .connection = {.host = "h.invalid"}, .scheduler = {.type = "hpcpack"}};
        const auto buildSpec = [&](const QString& line) {
            return buildJobSpec(profile, {.command = line.split(' '), .range = "1:2"});
        };
        for (const char* line : {"cmd /c fit {}", "fit.BAT {}", "powershell -Command fit -File {}"})
            VERIFY_HAS(errorText(buildSpec(line)), "could run as one");
        VERIFY_OK(buildSpec("powershell -NoProfile -File fit.ps1 {}"));
    }

    void templateOmitsUnsetOptions()
    {
        const QHash<QString, QString> values{{"queue", ""}, {"name", "x"}, {"arguments", ""}};
        QCOMPARE(generic::expandTemplate(
                     "sub -q {queue} --in={queue} -v {arguments} -N {name} ${name} {print}", values)
                     .simplified(),
                 "sub -v -N x ${name} {print}");
    }

    void templateValuesAreEscapedInAnyQuotes()
    {
        const QString value = "a'b\"$(echo c) `d`;\\";
        const QString text = generic::expandTemplate(R"(printf '%s|' {queue} "<{queue}>" '<{queue}>')",
                                                     {{"queue", quoteShellArgument(value)}});
        QCOMPARE(run({"bash", "-c", text}).out, QString("%1|<%1>|<%1>|").arg(value).toUtf8());
    }

    void templatesAndPatternsAreChecked()
    {
        VERIFY_HAS(buildScript({"scheduler.type=generic", "scheduler.submit_command=sub {scirpt}"}),
                   "{script}");
        VERIFY_HAS(buildScript({"scheduler.type=generic", "scheduler.row_pattern=(\\d+)"}), "(?<id>");
        VERIFY_HAS(buildScript({"scheduler.type=generic", "scheduler.id_pattern=("}), "regular expression");
        VERIFY_HAS(buildScript({"scheduler.type=generic", "scheduler.states=R=going"}), "running");
        VERIFY_HAS(buildScript({"scheduler.type=generic", "scheduler.cancel_command=kill-all"}), "{id}");
        for (const char* text : {R"sh(out="$(sub {script})")sh", R"sh("$(sub "{script}")")sh",
                                 "`sub {script}`", "sub <<END\n{script}\nEND"})
            VERIFY_HAS(buildScript({"scheduler.type=suppz", QString("scheduler.submit_command=") + text}),
                       "quoted safely");
        VERIFY_HAS(buildScript({"scheduler.type=suppz", "job.time_limit=5m",
                                "scheduler.submit_command=out=$(sub -l t={time},m={memory} {script})"}),
                   "{time} shares an argument");
    }

    void templatesCountAsCommandsOnImport()
    {
        const Sandbox sandbox;
        sandbox.write("home/site.yaml", "name: site\nscheduler: {type: suppz, list_command: touch ran}");
        const Reply refused = runBdeck({"profile", "import", "site.yaml"});
        COMPARE_STATUS(refused, 2);
        VERIFY_HAS(refused.err, "touch ran");
        COMPARE_STATUS(runBdeck({"profile", "import", "site.yaml", "--without-commands"}), 0);
        QVERIFY(!runBdeck({"profile", "show", "site"}).out.contains("touch"));
    }

    void manualListsTestCoverageOfEachScheduler()
    {
        QFile manual(SOURCE_DIR "/docs/schedulers.md");
        QVERIFY(manual.open(QIODevice::ReadOnly));
        const QString text = manual.readAll();
        for (const QString& type : listSchedulerTypes()) {
            const QStringList coverageLabels{"Real", "Captured output", "Only stand-ins"};
            VERIFY_HAS(text, QRegularExpression(
                                 QString("\n\\| `%1` \\|[^|]*\\| %2")
                                     .arg(type, coverageLabels[getScheduler(type).descriptor.testCoverage])));
        }
    }
};

QTEST_GUILESS_MAIN(SchedulerRequestsTest)
#include "scheduler_requests_test.moc"
