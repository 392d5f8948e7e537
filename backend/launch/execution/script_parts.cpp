#include "backend/launch/execution/script_parts.h"

#include "backend/launch/execution/runner_source.h"
#include "backend/launch/job_setup.h"
#include "backend/model/shell_quoting.h"
#include "core/shell_words.h"

namespace bd {

QStringList buildPreparationLines(const JobSpec& spec)
{
    const QString& workdir = spec.allocation.settings.job.workdir;
    QStringList lines;
    if (!workdir.isEmpty() || !spec.startDirectory.isEmpty())
        lines << "cd " +
                     (workdir.isEmpty() ? quoteShellArgument(spec.startDirectory) : buildPathWord(workdir)) +
                     " || exit";
    return lines + buildSetupLines(spec);
}

QStringList wrapInSubshell(const QStringList& body)
{
    return {"(", "    " + body.join("\n    "), ")"};
}

QString formatRetriesAndTimeout(const TaskSettings& task)
{
    return QString("%1 %2").arg(task.retries.value_or(0)).arg(task.timeout.value_or(Seconds(0)).count());
}

QString formatOutputMode(const TaskSettings& task)
{
    return task.captureOutput == false ? "drop" : "keep";
}

QString buildLauncherCommand(const JobSpec& spec, QStringList& lines)
{
    const Scheduler::ParallelStart start =
        getScheduler(spec.allocation.settings.scheduler.type).getParallelStart(spec.allocation);
    lines << QString("export BATCHDECK_WORKERS=%1").arg(spec.allocation.ranks);
    for (const QString& variable : start.defaults)
        lines
            << QString(R"(export %1="${%1-%2}")").arg(variable.section('=', 0, 0), variable.section('=', 1));
    if (!start.beforeAnyLauncher.isEmpty())
        lines << start.beforeAnyLauncher;
    const QString& configuredLauncher = spec.allocation.settings.scheduler.mpiLauncher;
    const QString launcher = configuredLauncher.isEmpty() ? start.launcher : configuredLauncher;
    if (!start.beforeOtherLauncher.isEmpty() && !launcher.contains(start.launcher.section(' ', 0, 0)))
        lines << start.beforeOtherLauncher;
    return posix::quoteCommandLine(expandLauncher(launcher, spec.allocation.processes()));
}

void addRunnerFiles(JobSpec& spec)
{
    spec.addInternalFile("rank_environment.sh");
    spec.addInternalFile("runner.sh");
    spec.addInternalFile("pool_runner.sh", loadRunnerBuildScript().toUtf8());
}

QString buildRunnerSetupLine()
{
    return ". " + jobDirectory::getInternalShellPath("runner.sh") + ' ' + getRunnerDirectory();
}

QStringList buildRecordedRun(const JobSpec& spec, const RecordedRun& run)
{
    const TaskSettings& task = spec.allocation.settings.task;
    const bool needsAttempts = run.appliesTaskSettings && (task.timeout || task.retries > 0);
    QString command = run.command;
    if (run.appliesTaskSettings)
        command =
            (needsAttempts ? "batchdeck_run_with_retries " + formatRetriesAndTimeout(task) : "exec --") +
            ' ' + run.command + (task.captureOutput == false ? " >/dev/null" : "");
    const QStringList body = buildPreparationLines(spec)
                             << R"sh(batchdeck_record_event run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")")sh"
                             << run.setupLines << command;

    const QString noteFunction =
        R"sh(batchdeck_record_event() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/.batchdeck/record"; })sh";
    QStringList lines{noteFunction};
    if (needsAttempts)
        lines << loadShellScript("attempts").text.trimmed();
    const Capabilities capabilities = getProfileCapabilities(spec.allocation.settings);
    if (run.startsOnEveryRank)
        lines << "export BATCHDECK_RANK=" + capabilities.rank
              << R"([ "$BATCHDECK_RANK" = 0 ] || batchdeck_record_event() { :; })";
    lines << "trap 'batchdeck_record_event signal' TERM"
          << QString(R"(batchdeck_record_event start "%1" "$HOSTNAME")").arg(capabilities.id)
          << wrapInSubshell(body) << "status=$?";
    // A failing rank records its own failure, since the other ranks may be killed as a result.
    if (run.startsOnEveryRank)
        lines << QString("bash %1 %2 $status")
                     .arg(jobDirectory::getInternalPath("all_ranks.sh"))
                     .arg(spec.allocation.ranks)
              << "status=$?"
              << "[ $status = 0 ] || " + noteFunction;
    if (run.savesEnvironment)
        lines << "rm -f " + jobDirectory::getInternalPath("environment");
    // A lab that the launcher stopped is not the cause of the failure.
    if (spec.hasReturnValues || run.hasErrorFiles)
        lines
            << QString(
                   R"sh([ $status = 0 ] || batchdeck_record_event error "$({ grep -ahv 'The pool has stopped' %1/*.error; cat %1/*.error; } 2>/dev/null | head -n 1)")sh")
                   .arg(jobDirectory::taskOutputDirectory);
    lines << "batchdeck_record_event exit $status";
    if (!capabilities.beforeExit.isEmpty())
        lines << capabilities.beforeExit;
    return lines << "(exit $status)"; // a plain exit would run ~/.bash_logout
}

} // namespace bd
