#include "backend/launch/execution/script_parts.h"
#include "backend/launch/payload/functions.h"
#include "core/shell_words.h"

namespace bd {
namespace {

void addPoolFiles(JobSpec& spec)
{
    addRunnerFiles(spec);
    spec.addInternalFile("pool.sh");
}

// `idleTimeout` is 0 for a pool that ends with its own work.
QStringList buildPoolRun(const JobSpec& spec, const QStringList& workLines, Seconds idleTimeout)
{
    const Allocation& allocation = spec.allocation;
    RecordedRun run{.setupLines = QStringList{buildRunnerSetupLine()} + workLines,
                    .appliesTaskSettings = false,
                    .savesEnvironment = true,
                    .hasErrorFiles = true};
    run.command = QString("exec bash %1 %2 %3 %4 ")
                      .arg(jobDirectory::getInternalShellPath("pool.sh"))
                      .arg(allocation.ranks)
                      .arg(allocation.coordinators == 0 ? allocation.settings.task.gpuCount() : 0)
                      .arg(std::min<qint64>(idleTimeout.count(), INT_MAX)) +
                  buildLauncherCommand(spec, run.setupLines);
    return buildRecordedRun(spec, run);
}

} // namespace

Result<> PoolExecution::acceptPayload(JobSpec& spec) const
{
    if (const ScriptPayload* script = spec.getScript();
        script || std::holds_alternative<DistinctPayload>(spec.payload))
        return fail(Error::BadInput,
                    tr("A pool runs one command or function, not a job script or a list of distinct tasks."),
                    !script                       ? tr("Run them without a pool.")
                    : script->path.endsWith(".m") ? tr("Give a .m script with --function.")
                                                  : tr("Give the script as a command, after “--”."));
    if (spec.tasks.count() == 0 && std::holds_alternative<CommandPayload>(spec.payload))
        return fail(Error::BadInput, tr("A pool would have only one task."),
                    tr("Give it tasks with --each, --range or --param."));
    return {};
}

void PoolExecution::setCommand(JobSpec&, const QStringList& arguments, const QString&)
{
    m_workerCommand = joinShellArguments(arguments); // the runner fills in the placeholders
}

void PoolExecution::setFunctionCall(JobSpec& spec, const FunctionCall& call)
{
    m_work = spec.tasks.count() > 0 ? Functions : call.language == "matlab" ? Labs : Calls;
    const auto buildVariables = [&](const char* role) {
        return m_work == Labs ? prepareRole(spec, call, role) : buildCallVariables(spec, call.toShellWords());
    };
    m_workerCommand =
        buildVariables("worker") + buildInterpreterCommand(spec, call.language, "batchdeck_worker");
    if (m_work != Functions)
        spec.command = buildVariables("driver") + buildCallWrapper() +
                       buildInterpreterCommand(spec, call.language,
                                               m_work == Labs ? "batchdeck_call" : "batchdeck_driver");
    if (m_work == Labs && (spec.request.fieldOverrides.contains("task.timeout") ||
                           spec.request.fieldOverrides.contains("task.retries")))
        spec.notes << tr("--timeout and --retries do not apply to parfor and spmd, and are ignored.");
}

void PoolExecution::complete(JobSpec& spec) const
{
    if (startsRunner())
        addPoolFiles(spec);
    // NFS caches failed lookups, so the journal is created in advance.
    if (spec.tasksToRun.empty())
        spec.addInternalFile(jobDirectory::journalFile, {});
    spec.addInternalFile("register_work.sh");
    if (spec.tasks.count() > 0)
        spec.addInternalFile(jobDirectory::inputsFile, spec.tasks.encoded());
}

QStringList PoolExecution::buildWorkFunction(const JobSpec& spec) const
{
    const TaskSettings& task = spec.allocation.settings.task;
    const bool hasDriver = m_work == Calls || m_work == Labs;
    const qsizetype templateWordCount = spec.tasks.type() == TaskList::None ? 0 : spec.getArguments().size();
    QStringList lines;
    if (spec.request.profileCode)
        lines << "export BATCHDECK_PROFILE_CODE=worker";
    lines << "batchdeck_run_work() {"
          << QString("    bash %1 %2 %3 %4 %5 %6 ")
                     .arg(jobDirectory::getInternalShellPath("register_work.sh"),
                          m_work == Labs        ? "labs"
                          : m_work == Calls     ? "calls"
                          : m_work == Functions ? "functions"
                                                : "commands",
                          QString::number(spec.tasks.count()), formatRetriesAndTimeout(task),
                          formatOutputMode(task), QString::number(templateWordCount)) +
                 m_workerCommand + (hasDriver ? " &&" : "");
    if (hasDriver)
        lines << "        " + spec.command + (task.captureOutput == false ? " >/dev/null" : "");
    return lines << "}";
}

QStringList PoolExecution::buildScriptBody(const JobSpec& spec) const
{
    return buildPoolRun(spec,
                        buildWorkFunction(spec) << "declare -f batchdeck_run_work >" +
                                                       jobDirectory::getInternalShellPath("driver_script"),
                        Seconds(0));
}

void OpenPoolExecution::complete(JobSpec& spec) const
{
    addPoolFiles(spec);
    spec.addInternalFile("inbox", {}); // in advance, like the journal
}

QStringList OpenPoolExecution::buildScriptBody(const JobSpec& spec) const
{
    return buildPoolRun(spec, {}, spec.allocation.settings.job.poolIdle.value_or(Seconds(1)));
}

} // namespace bd
