// Submits each script of job_scripts/ directly and through bdeck, and compares the two jobs' observations and
// output files.
#include "core/shell_words.h"
#include "tests/support/scheduler_fixture.h"

#include <QDirIterator>

using namespace bd;
using namespace bd::test;

namespace {

struct JobScript {
    QString name;
    QStringList arguments;
    QString text;
    QString directId; // empty if the scheduler rejected it
    QString label;
};

QString readSourceFile(const QString& name)
{
    QFile file(SOURCE_DIR "/tests/system/job_scripts/" + name);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

std::vector<JobScript> loadScripts(const QString& scheduler)
{
    std::vector<JobScript> scripts;
    for (const QString& section : readSourceFile(scheduler + ".txt").split("\n=== ").mid(1)) {
        QStringList heading = section.section('\n', 0, 0).split(' ');
        const QString text = section.section('\n', 1).trimmed() + '\n';
        scripts.push_back(
            {heading.takeFirst(), heading, text.startsWith("#!") ? text : "#!/bin/bash\n" + text});
    }
    return scripts;
}

// Removes what differs between any two jobs, and Batchdeck's own variables.
QString normalize(QString text)
{
    static const QList<std::pair<QRegularExpression, QString>> replacements{
        {QRegularExpression("by-(hand|bdeck)"), "WAY"},
        {QRegularExpression(R"((?<!\d)0*7\d{6}(?!\d))"), "ID"},
        {QRegularExpression(R"((?<![a-z])n\[?\d[\d,-]*\]?(?![a-z]))"), "NODE"},
        {QRegularExpression(R"(\d{4}-\d\d-\d\dT[\d:.]+)"), "TIME"},
        {QRegularExpression(
             R"((?m)^(BATCHDECK_\w+|SSH_\w+|OLDPWD|SLURM_(TASK_PID|JOB_(START|END)_TIME|JOB_GPUS|JOB_SLUID)|)"
             R"(SLURM_ARRAY_TASK_SLUID|(CUDA|ROCR)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK)=.*\n)"),
         ""},
        {QRegularExpression(
             R"(\b(RunTime|Priority|AllocNode:Sid|\w*Time|LastSchedEval|Scheduler|SLUID|\w*NodeList)=[^\s\d]*(\d\d:\d\d:\d\d|TIME|\w*)(?<!Limit)\S*)"),
         ""},
        // Slurm's SIGCONT races with the end of a short-lived process.
        {QRegularExpression(R"((?m)^.*_handle_signal_container: failed signal.*\n)"), ""},
        // The script's path, which is a link to its directory, and the command line.
        {QRegularExpression(R"(\S*/\.batchdeck/origin/|\S*/WAY/[\w-]+/(?=job\.sh))"), ""},
        {QRegularExpression(
             R"((?m)^ *(SubmitLine=|submission_time|exec_file|usage |scheduling info|\s{20}).*\n)"),
         ""},
    };
    for (const auto& [pattern, replacement] : replacements)
        text.replace(pattern, replacement);
    return text;
}

// Returns the lines that occur in only one text, each marked with its source.
QString describeDifference(const QString& directText, const QString& bdeckText)
{
    QStringList difference;
    const std::array lines{directText.split('\n'), bdeckText.split('\n')};
    for (size_t side = 0; side < lines.size(); ++side) {
        for (const QString& line : lines.at(side)) {
            if (lines.at(side).count(line) > lines.at(1 - side).count(line))
                difference << (side == 0 ? "hand:  " : "bdeck: ") + line;
        }
    }
    return '\n' + difference.join('\n');
}

} // namespace

class ScriptComparisonTest : public QObject {
    Q_OBJECT

    // Returns the submit directory, which has the script as job.sh.
    static QString writeDirectory(const Sandbox& sandbox, const QString& submitMethod,
                                  const JobScript& script)
    {
        static const QRegularExpression firstCommand(R"((?m)^(?=[^#\n]))");
        const QString relative = submitMethod + '/' + script.name + '/';
        const QString directory = QDir::cleanPath(sandbox.path(relative));
        QString text = QString(script.text).replace("@DIRECTORY@", directory).replace("@NAME@", submitMethod);
        if (const qsizetype start = text.indexOf(firstCommand); start >= 0 && !text.contains("python"))
            text.insert(start, sandbox.path("probe.sh") + ' ' + directory + '\n');
        sandbox.write(relative + "job.sh", text.toUtf8());
        sandbox.write(relative + "input.txt", "alpha\nbeta\n");
        sandbox.write(relative + "nodes.txt", "n2\n");
        sandbox.write(relative + "variables.env", QByteArray("FROM_FILE=yes") + '\0');
        sandbox.write(relative + "helper.sh", "echo helper\n");
        sandbox.write(relative + "history.log", "an earlier run\n");
        for (const char* name : {"logs", "sub"})
            QDir(directory).mkdir(name);
        run({"chmod", "-R", "a+rwX", directory});
        return directory;
    }

    static QString readDirectory(const QString& directory, const std::function<QString(QString)>& replaceIds)
    {
        QStringList files;
        for (QDirIterator entry(directory, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             entry.hasNext();) {
            QFile file(entry.next());
            file.open(QIODevice::ReadOnly);
            files << normalize(
                replaceIds("file " + file.fileName() + '\n' + QString::fromUtf8(file.readAll())));
        }
        files.sort();
        return files.join('\n');
    }

    // `submitCommand` prints the job's id on a line of its own.
    static void submitBothWays(const Sandbox& sandbox, const Profile& profile, const QString& submitCommand,
                               std::vector<JobScript>& scripts)
    {
        static const QRegularExpression id(R"((?m)^\d+)");
        sandbox.write("probe.sh", readSourceFile("probe.sh").toUtf8());
        for (JobScript& script : scripts) {
            const QString command = QString("cd %1 && %2 job.sh %3; true")
                                        .arg(writeDirectory(sandbox, "by-hand", script), submitCommand,
                                             joinShellArguments(script.arguments));
            script.directId = id.match(QString::fromUtf8(cluster::shell(profile, command).out)).captured();
            const Reply reply =
                runBdeck(QStringList{"submit", "--workdir", writeDirectory(sandbox, "by-bdeck", script),
                                     "--script", "job.sh", "--"} +
                         script.arguments);
            script.label = reply.status == 0 ? QString::fromUtf8(reply.out).trimmed() : QString();
        }
    }

    // Each script is compared even if an earlier one differs.
    static void compareJobs(const JobScript& script, const QString& directText, const QString& bdeckText,
                            const QString& expectedState)
    {
        const auto report = [&](const QString& text) { return (script.name + ": " + text).toUtf8(); };
        QVERIFY2(script.directId.isEmpty() == script.name.startsWith("rejected"), report("by hand"));
        QVERIFY2(script.label.isEmpty() == script.directId.isEmpty(), report("by bdeck"));
        QVERIFY2(directText == bdeckText, report(describeDifference(directText, bdeckText)));
        if (script.label.isEmpty())
            return;
        runBdeck({"wait", script.label});
        const QJsonObject job = showJob(script.label);
        QVERIFY2(job["state"] == expectedState,
                 report(job["state"].toString() + ", " + job["note"].toString()));
    }

private Q_SLOTS:
    void scriptsCoverSbatchOptions()
    {
        // Rejected or removed, since they make sbatch do something other than submit. script_jobs_test covers
        // them.
        QStringList known = QString("clusters help quiet test-only usage version wait wrap").split(' ');
        // For an administrator, or for plugins that the lab lacks.
        known << QString("bb bbf cluster-constraint container container-id gid mcs-label network power "
                         "priority reboot uid")
                     .split(' ');
        // Newer than 22.05, on which the same scripts must run.
        known << QString("tres-bind tres-per-task oom-kill-step resv-ports segment spread-segments stepmgr "
                         "consolidate-segments container-type mem-update resources")
                     .split(' ');
        const QString scripts = readSourceFile("slurm.txt");
        QVERIFY(loadScripts("slurm").size() >= 60);
        QStringList missing;
        const QString help = QString::fromUtf8(cluster::shell("sbatch --help").out);
        for (const auto& match : QRegularExpression(R"((?m)^ +(?:-\w, )?--([\w-]+))").globalMatch(help)) {
            if (!known.contains(match.captured(1)) &&
                !scripts.contains(QRegularExpression(" --" + match.captured(1) + R"((?![\w-]))")))
                missing << match.captured(1);
        }
        VERIFY_HAS(help, "--array");
        QCOMPARE(missing.join(' '), "");
    }

    void slurmRunsScriptsAsSbatchDoes()
    {
        const Sandbox sandbox;
        const Profile profile = cluster::makeProfile(
            sandbox,
            {.loginFile =
                 "export FROM_LOGIN=yes; exported_function() { echo called; }; export -f exported_function"});
        COMPARE_STATUS(cluster::runAsAdmin({"scontrol", "create", "reservation", "reservation=course",
                                            "start=now", "duration=60", "licenses=solver:2",
                                            "flags=any_nodes", "users=" + cluster::getProperty("user")}),
                       0);
        const auto removeReservation = qScopeGuard([] {
            cluster::clearQueue();
            cluster::runAsAdmin({"scontrol", "delete", "reservation=course"});
        });
        std::vector<JobScript> scripts = loadScripts("slurm");
        submitBothWays(sandbox, profile, "sbatch --parsable", scripts);
        // Slurm forgets a job five minutes after its end, so each record is saved once it is final.
        QHash<QString, QString> records;
        QVERIFY(QTest::qWaitFor(
            [&] {
                const Reply queue = cluster::shell(
                    R"(sleep 2; squeue -h --me -o '%A %r' -t PD | sed -nE 's/ (BeginTime|JobHeld.*)//p' | )"
                    R"(xargs -rI @ sh -c 'scontrol release @; scontrol update JobId=@ StartTime=now' 2>/dev/null; squeue -h --me)");
                for (const QString& record :
                     QString::fromUtf8(cluster::shell("scontrol --all show job").out).split("\n\n"))
                    records[record.section(' ', 0, 0)] = record;
                return queue.status == 0 && queue.out.isEmpty();
            },
            8 * defaultTimeout));

        for (const JobScript& script : scripts) {
            std::array<QString, 2> observations;
            for (size_t side = 0; side < observations.size(); ++side) {
                const QString directory = sandbox.path((side == 0 ? "by-hand/" : "by-bdeck/") + script.name);
                const QString id = side == 0                ? script.directId
                                   : script.label.isEmpty() ? QString()
                                                            : showJob(script.label)["id"].toString();
                QStringList own =
                    QStringList(records.values()).filter(QRegularExpression("JobId=" + id + ' '));
                std::ranges::transform(own, own.begin(), normalize);
                own.sort();
                observations.at(side) = own.join('\n') + '\n' + readDirectory(directory, std::identity());
            }
            const QString& record = observations[0];
            compareJobs(script, record, observations[1],
                        record.contains(QRegularExpression("JobState=(FAILED|TIMEOUT)")) ? "failed"
                        : record.contains("JobState=CANCELLED")                          ? "cancelled"
                                                                                         : "finished");
        }
    }

    void gridEngineRunsScriptsAsQsubDoes()
    {
        const Reply prepared = SchedulerFixture::prepare("gridengine");
        if (prepared.status == 77)
            QSKIP(qPrintable(prepared.combinedOutput()));
        COMPARE_STATUS(prepared, 0);
        const SchedulerFixture site("gridengine");
        site.write("cluster/.bash_profile", site.read("cluster/.bash_profile") + "export FROM_LOGIN=yes\n");
        std::vector<JobScript> scripts = loadScripts("gridengine");
        submitBothWays(site, site.profile, "qsub -terse", scripts);
        QVERIFY(waitUntil([&] { return site.shell("sleep 2; qstat").out.isEmpty(); }));

        // Grid Engine's IDs are small numbers, so they are matched by context.
        const auto replaceIds = [](QString text) {
            static const QRegularExpression id(
                R"((?m)((?:\.p?[oe]|chosen\.|JOB_ID=|job_number: +|job_scripts/|active_jobs/|/tmp/|Your job )))"
                R"(\d+)");
            return text.replace(id, "\\1ID");
        };
        for (const JobScript& script : scripts) {
            std::array<QString, 2> observations;
            for (size_t side = 0; side < observations.size(); ++side) {
                const QString id = side == 0                ? script.directId
                                   : script.label.isEmpty() ? QString()
                                                            : showJob(script.label)["id"].toString();
                if (!id.isEmpty())
                    observations.at(side) = site.shell("qacct -j " + id +
                                                       " | grep -E "
                                                       "'^(qname|jobname|taskid|account|priority|granted_pe|"
                                                       "slots|failed|exit_status|category)' | sort")
                                                .combinedOutput();
                observations.at(side) += readDirectory(
                    site.path((side == 0 ? "by-hand/" : "by-bdeck/") + script.name), replaceIds);
            }
            compareJobs(script, observations[0], observations[1],
                        observations[0].contains(QRegularExpression(R"(exit_status +[13] )")) ? "failed"
                                                                                              : "finished");
        }
    }
};

QTEST_GUILESS_MAIN(ScriptComparisonTest)
#include "script_comparison_test.moc"
