#include "backend/launch/windows_job.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/payload/placeholders.h"
#include "backend/model/shell_quoting.h"
#include "core/shell_words.h"

namespace bd {
namespace {

// Returns whether the program of `command` evaluates its arguments as commands, regardless of quoting.
bool isReadByShell(const QStringList& command)
{
    constexpr auto caseInsensitive = QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression cmd(R"((^|[\\/])cmd(\.exe)?$|\.(bat|cmd)$)", caseInsensitive);
    static const QRegularExpression powershell(R"((^|[\\/])(powershell|pwsh)(\.exe)?$)", caseInsensitive);
    static const QRegularExpression runsFile(R"(^(-no\w+ |-(executionpolicy|ep) \w+ )*-f(ile)? )",
                                             caseInsensitive);
    return command.first().contains(cmd) ||
           (command.first().contains(powershell) && !command.mid(1).join(' ').contains(runsFile));
}

QByteArray encodeWords(const QStringList& words)
{
    return words.join(QChar(0)).toUtf8().toBase64();
}

// Returns one line for each task to run: its number, its variables and its command.
QByteArray encodeTaskLines(const JobSpec& spec)
{
    const TaskList& tasks = spec.tasks;
    const QStringList command = spec.getArguments();
    QByteArray lines;
    for (int index = 0; index < spec.countTasksToRun(); ++index) {
        const int task = spec.tasksToRun.empty() ? index + 1 : spec.tasksToRun[index];
        const QStringList inputs = tasks.getFields(task);
        const bool isDistinct = tasks.type() == TaskList::Distinct;
        QStringList variables{"BATCHDECK_INPUT=" + (isDistinct ? QString() : inputs.join(' '))};
        for (qsizetype field = 0; field < tasks.parameterNames().size(); ++field)
            variables << "BATCHDECK_PARAM_" + tasks.parameterNames()[field] + '=' + inputs.value(field);
        const QStringList words = isDistinct               ? inputs.mid(1)
                                  : isReadByShell(command) ? command
                                                           : expandTaskCommand(command, tasks, task);
        lines += QByteArray::number(task) + ' ' + encodeWords(variables) + ' ' + encodeWords(words) + '\n';
    }
    return lines;
}

QString formatPowerShellArray(QStringList words)
{
    std::ranges::transform(words, words.begin(), powershell::quote);
    return "@(" + words.join(", ") + ')';
}

} // namespace

Result<> checkForWindows(const JobRequest& request)
{
    if (request.profileCode)
        return fail(Error::BadInput, tr("On Windows nodes, a job cannot be profiled."));
    const bool callsFunction =
        !request.function.isEmpty() ||
        std::ranges::any_of(request.tasks, [](const TaskRequest& task) { return !task.function.isEmpty(); });
    if (callsFunction || !request.script.isEmpty())
        return fail(Error::BadInput,
                    tr("On Windows nodes, a job runs a command, not a function or job script."),
                    tr("Attach the file, and give the command that runs it."));
    return {};
}

Result<> completeForWindows(JobSpec& spec)
{
    const QStringList command = spec.getArguments();
    if (spec.getKind() == JobKind::Tasks && !command.isEmpty() && isReadByShell(command) &&
        expandTaskCommand(command, spec.tasks, 1).mid(0, command.size()) != command)
        return fail(
            Error::BadInput,
            tr("%1 interprets its arguments as commands, so an input could run as one.").arg(command.first()),
            tr("Remove the placeholder, and read $env:BATCHDECK_INPUT, or !BATCHDECK_INPUT! under cmd "
               "/v:on."));
    std::erase_if(spec.files,
                  [](const Attachment& file) { return file.isInternal() && file.name.endsWith(".sh"); });
    spec.addInternalFile("runtime.ps1", QString(loadScriptWithoutComments(":/powershell/common.ps1") +
                                                loadScriptWithoutComments(":/powershell/job.ps1"))
                                            .toUtf8());
    if (spec.getKind() == JobKind::Tasks)
        spec.addInternalFile("commands", encodeTaskLines(spec));
    return {};
}

QString buildWindowsScript(const JobSpec& spec, const QString& label, const QStringList& directives)
{
    const Allocation& allocation = spec.allocation;
    const SchedulerSettings& site = allocation.settings.scheduler;
    const JobSettings& job = allocation.settings.job;
    const TaskSettings& task = allocation.settings.task;
    QStringList paths = job.paths;
    if (!site.programDirectory.isEmpty())
        paths.prepend(site.programDirectory);
    QString launcher = site.mpiLauncher.isEmpty()
                           ? getScheduler(site.type).getParallelStart(allocation).launcher
                           : site.mpiLauncher;
    launcher = expandLauncher(launcher, allocation.ranks).replace('\\', R"(\\)");

    QStringList lines{"param([string]$Part)"};
    for (const QString& directive : directives)
        lines << directive.simplified();
    lines << ""
          << "$bd = @{"
          << "    Job = " + powershell::quote(label)
          << "    Kind = " + powershell::quote(getKindName(spec.getKind()))
          << "    Command = " + formatPowerShellArray(spec.getArguments())
          << "    Workdir = " + powershell::quote(job.workdir)
          << "    Paths = " + formatPowerShellArray(paths)
          << "    Variables = " + formatPowerShellArray(job.environment)
          << "    Setup = " + powershell::quote(job.setup)
          << QString("    Retries = %1; Timeout = %2; KeepsOutput = %3")
                 .arg(task.retries.value_or(0))
                 .arg(task.timeout.value_or(Seconds(0)).count())
                 .arg(task.captureOutput == false ? "$false" : "$true");
    if (spec.getKind() == JobKind::Tasks)
        lines << QString("    Elements = %1").arg(allocation.elements);
    if (spec.getKind() == JobKind::Parallel)
        lines << QString("    Ranks = %1").arg(allocation.ranks)
              << "    Launcher = " +
                     formatPowerShellArray(splitShellArguments(launcher).value_or(ShellArguments()).list);
    lines << "    Id = " + getProfileCapabilities(allocation.settings).id
          << "    Folder = [IO.Path]::GetDirectoryName($PSScriptRoot)"
          << "}"
          << ". (Join-Path $PSScriptRoot 'runtime.ps1')"
          << "exit (Invoke-Job $Part)";
    return lines.join('\n') + '\n';
}

} // namespace bd
