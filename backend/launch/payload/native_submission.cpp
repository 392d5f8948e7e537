// The part of native_script.h that generates the supervisor's files and the submit command.
#include "backend/formats/job_directory.h"
#include "backend/launch/job_setup.h"
#include "backend/launch/payload/native_script.h"
#include "backend/model/shell_quoting.h"
#include "core/files.h"
#include "core/shell_words.h"

namespace bd {
namespace {

constexpr auto supervisorFile = "supervisor.sh";

// Modules, conda and the set-up may need the shell functions of the login files.
bool needsLoginShell(const JobSettings& job)
{
    return !job.modules.isEmpty() || !job.conda.isEmpty() || !job.setup.isEmpty();
}

// Returns the scheduler's indices of the elements to submit.
ArrayIndices listSubmittedIndices(const JobSpec& spec)
{
    if (spec.arrayIndices.isEmpty())
        return spec.allocation.getElementIndices();
    const std::vector<int> allIndices = spec.arrayIndices.toList();
    std::vector<int> selected;
    selected.reserve(spec.tasksToRun.size());
    for (const int task : spec.tasksToRun)
        selected.push_back(allIndices[task - 1]);
    return selected.empty() ? spec.arrayIndices : ArrayIndices(selected);
}

QString buildElementArguments(const JobSpec& spec, const Capabilities& capabilities)
{
    const int elements = spec.allocation.elements;
    return QString("%1 %2 %3")
        .arg(QString::number(spec.tasks.count()),
             spec.arrayIndices.isEmpty() && elements == 1 ? "1" : '"' + capabilities.element + '"',
             spec.arrayIndices.isEmpty() ? QString::number(elements) : "indices");
}

} // namespace

void addSupervisorFiles(JobSpec& spec)
{
    const NativeScript& native = *spec.getNativeScript();
    const Profile& settings = spec.allocation.settings;
    const Capabilities capabilities = getProfileCapabilities(settings);
    QString command = R"("${batchdeck_interpreter[@]}" )" + spec.command;
    if (spec.execution.getIf<PvmExecution>())
        command.prepend(PvmExecution::buildCommandPrefix(spec));
    QStringList lines{
        R"(. "${0%/*}/script.sh")", "batchdeck_interpreter=(" + native.interpreter + ')',
        "batchdeck_build_command() { batchdeck_command=(" + command + "); }",
        QString("batchdeck_retries=%1 batchdeck_timeout=%2")
            .arg(settings.task.retries.value_or(0))
            .arg(settings.task.timeout.value_or(Seconds(0)).count()),
        QString("batchdeck_spools_logs=%1 batchdeck_drops_output=%2")
            .arg(capabilities.spoolsLogs ? "1" : "", settings.task.captureOutput == false ? "1" : "")};
    if (!native.hasCustomInterpreter)
        lines << "batchdeck_choose_interpreter";
    lines << buildDependencyCheck(spec)
          << QString(R"(batchdeck_begin_script "%1" %2)")
                 .arg(capabilities.id,
                      spec.tasks.count() > 0 ? buildElementArguments(spec, capabilities) : QString());
    if (spec.allocation.ranks > 0)
        lines << QString("export BATCHDECK_WORKERS=%1").arg(spec.allocation.ranks);
    // A script may divide its work by the size of its array.
    if (!spec.tasksToRun.empty() && !native.arrayVariables.isEmpty())
        lines << "export " + native.arrayVariables.join(' ');
    lines << buildSetupLines(spec) << "batchdeck_run_script\n";
    spec.addInternalFile(supervisorFile, lines.join('\n').toUtf8());
    for (const char* name : {"script.sh", "script_logs.sh", "script_signals.sh"})
        spec.addInternalFile(name);
}

QString buildSubmittedScript(const JobSpec& spec, const QString& jobDirectory)
{
    const NativeScript& native = *spec.getNativeScript();
    const Profile& settings = spec.allocation.settings;
    const DirectiveDialect& dialect = getDescriptor(settings).directives;
    // With -p, bash reads no start-up file, and passes exported functions on without importing them.
    QStringList lines{"#!/bin/bash -p"};
    lines << getScheduler(settings.scheduler.type).buildScriptDirectives(spec.allocation);
    auto line = native.lines.begin() + (native.lines.value(0).startsWith("#!") ? 1 : 0);
    for (; line != native.lines.end() && (line->trimmed().isEmpty() || line->trimmed().startsWith('#'));
         ++line) {
        lines << *line;
        // A later component inherits most options, but not the queue.
        if (!dialect.componentQueueOption.isEmpty() && line->startsWith(dialect.prefix) &&
            isComponentSeparator(line->mid(dialect.prefix.size()).trimmed()) &&
            !native.componentQueue.isEmpty())
            lines << formatDirective(dialect, {dialect.componentQueueOption + native.componentQueue});
    }
    if (const QString array = listSubmittedIndices(spec).toString(); array != native.scriptArray)
        lines << "# It is submitted with the array " + array.left(200);
    lines << "# Batchdeck's supervisor runs an unchanged copy of this script, and records its outcome.";
    lines << QString(R"(exec /bin/bash %1 %2 "$HOME" "`pwd`")")
                     .arg(needsLoginShell(settings.job) ? "-l" : "-p",
                          posix::quotePath(jobDirectory + '/' +
                                           jobDirectory::getInternalPath(supervisorFile))) +
                 homeLineSuffix;
    const QString text = (lines + QStringList(line, native.lines.end())).join('\n');
    return text.endsWith('\n') ? text : text + '\n';
}

Command buildScriptSubmitCommand(const JobSpec& spec, const QString& jobDirectory)
{
    const NativeScript& native = *spec.getNativeScript();
    const Profile& settings = spec.allocation.settings;
    const bool isRenamed = native.path == jobDirectory::getInternalPath(jobDirectory::userScriptFile);
    const QString fileName = (isRenamed ? spec.getScript()->path : native.path).section('/', -1);
    ScriptSubmission script{.path = jobDirectory + '/' + jobDirectory::getInternalPath("origin/") + fileName,
                            .arguments = spec.tasks.count() > 0 && spec.arrayIndices.isEmpty()
                                             ? QStringList()
                                             : spec.getArguments(),
                            .name = spec.request.name.trimmed(),
                            .hasOwnName = native.hasOwnName,
                            .array = listSubmittedIndices(spec)};
    if (getProfileCapabilities(settings).hasOneArrayRange && script.array.ranges().size() > 1)
        script.logDirectory = jobDirectory + '/' + jobDirectory::getInternalPath("elements");
    if (script.array.toString() == native.scriptArray &&
        spec.allocation.maxConcurrentElements == native.scriptArrayLimit && script.name.isEmpty())
        script.array = {};

    Command command = getScheduler(settings.scheduler.type).buildScriptSubmitCommand(spec.allocation, script);
    const QString& submitDirectory = !settings.job.workdir.isEmpty()  ? settings.job.workdir
                                     : !spec.startDirectory.isEmpty() ? spec.startDirectory
                                                                      : jobDirectory;
    const QString scriptPath = isRelativePath(native.path) ? jobDirectory + '/' + native.path : native.path;
    command.arguments = QList<Argument>{"submit_user_script", remotePath(submitDirectory),
                                        remotePath(scriptPath.section('/', 0, -2) + '/'), fileName,
                                        native.newDirectories.join('\n')} +
                        command.arguments;
    command.script = loadShellScript("submit_user_script");
    return command;
}

} // namespace bd
