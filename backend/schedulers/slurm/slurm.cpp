#include "backend/schedulers/slurm/slurm.h"

#include "backend/schedulers/shared/options.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_descriptor.h"
#include "backend/schedulers/slurm/slurm_listing.h"
#include "backend/schedulers/submit_options.h"
#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

QString sanitizeSlurmJobName(QString name)
{
    static const QRegularExpression unsafe(R"([^\p{L}\p{M}\p{N}._+-]+|^-)");
    return name.replace(unsafe, "_").left(64);
}

QString formatTimeOption(Seconds limit)
{
    const qint64 seconds = limit.count();
    return QString::asprintf("--time=%lld-%02lld:%02lld:%02lld", seconds / 86400, seconds / 3600 % 24,
                             seconds / 60 % 60, seconds % 60);
}

QStringList buildResourceOptions(const Allocation& allocation)
{
    const JobSettings& job = allocation.settings.job;
    const TaskSettings& task = allocation.settings.task;
    QStringList options;
    if (!job.queue.isEmpty())
        options << "--partition=" + job.queue;
    if (!job.account.isEmpty())
        options << "--account=" + job.account;
    if (job.timeLimit && !allocation.packedTimeLimit)
        options << formatTimeOption(*job.timeLimit);
    if (allocation.nodes > 0)
        options << QString("--nodes=%1").arg(allocation.nodes);
    if (task.cpus > 1)
        options << QString("--cpus-per-task=%1").arg(task.cpus.value_or(1));
    const bool parallel = allocation.ranks > 0;
    if (parallel)
        options << QString("--ntasks=%1").arg(allocation.processes());
    // --mem and --gres are per node, and a node may hold any number of ranks.
    const QString& memoryOption = allocation.settings.scheduler.memoryOption;
    if (task.memory && (memoryOption.isEmpty() ? parallel : memoryOption == "mem-per-cpu"))
        options << QString("--mem-per-cpu=%1M").arg(toMebibytes(*task.memory, task.cpus.value_or(1)));
    else if (task.memory)
        options << QString("--mem=%1M")
                       .arg(toMebibytes(*task.memory) * (allocation.nodes > 0
                                                             ? getRanksPerNode(allocation)
                                                             : std::max(allocation.processes(), 1)));
    if (task.gpuCount() > 0)
        options << (parallel ? "--gpus-per-task=" : "--gres=gpu:") + task.gpus;
    if (!job.email.isEmpty())
        options << "--mail-user=" + job.email << "--mail-type=END,FAIL";
    return options;
}

// Returns the options that go on the command line, also for a user's script.
QStringList buildStartOptions(const Allocation& allocation)
{
    QStringList options = allocation.arguments;
    if (allocation.packedTimeLimit)
        options << formatTimeOption(*allocation.packedTimeLimit);
    QStringList conditions;
    if (!allocation.after.isEmpty())
        conditions << "afterok:" + allocation.after.join(':');
    if (!allocation.afterAny.isEmpty())
        conditions << "afterany:" + allocation.afterAny.join(':');
    if (!conditions.isEmpty())
        options << "--dependency=" + conditions.join(',') << "--kill-on-invalid-dep=yes";
    return allocation.hold ? options << "--hold" : options;
}

// A later option overrides an earlier one.
QStringList buildSubmitOptions(const Allocation& allocation)
{
    QStringList options = allocation.settings.scheduler.submitArguments;
    options << "--job-name=" + sanitizeSlurmJobName(allocation.name) << buildResourceOptions(allocation)
            << buildStartOptions(allocation);
    if (allocation.elements > 1)
        options << QString("--array=1-%1").arg(allocation.elements) + formatArrayLimit(allocation);
    return options << QString("--output=") + Scheduler::logFile << "--open-mode=append";
}

// These would change the submit command's reply, or what it submits.
QStringList listUnsetVariables()
{
    return addPrefixToEach("SBATCH_", "ARRAY_INX CLUSTERS WAIT");
}

QString quoteDirectiveArgument(const QString& option)
{
    static const QRegularExpression special(R"([\s"'#\\])");
    if (!option.contains(special))
        return option;
    return '"' + QString(option).replace('\\', R"(\\)").replace('"', R"(\")") + '"';
}

QString summarizeSubmitError(const QString& reply)
{
    static const QRegularExpression prefix(
        R"(^(sbatch: (error: )?)?(Batch job submission failed: )?|^Try "sbatch --help".*)");
    QStringList lines;
    for (QString line : reply.split('\n'))
        lines << line.remove(prefix).trimmed();
    lines.removeAll(QString());
    return lines.mid(std::max<qsizetype>(lines.size() - 4, 0))
        .join("; ")
        .remove(QRegularExpression(R"(\.$)"));
}

QString getRejectionHint(const QString& reply)
{
    if (reply.contains("MaxSubmit") || reply.contains("GrpSubmit"))
        return tr("Your queue is full: you have reached the site’s limit on submitted jobs. Resubmit when "
                  "some have ended, or run the tasks in a pool.");
    if (reply.contains("mem-per-cpu"))
        return tr("If the site accepts only that option, set scheduler.memory_option to mem-per-cpu.");
    if (reply.contains("account", Qt::CaseInsensitive))
        return tr("Check the account, and that it may use this queue.");
    if (reply.contains("Invalid partition") || reply.contains("No partition specified"))
        return tr("Choose a queue that exists; sinfo lists them.");
    if (reply.contains("time limit", Qt::CaseInsensitive))
        return tr("Request less time, or choose a queue that allows more.");
    if (reply.contains("node configuration") || reply.contains("gres", Qt::CaseInsensitive) ||
        reply.contains("processors"))
        return tr("Request no more CPUs, memory and GPUs than a node of this queue has.");
    if (reply.contains("option"))
        return tr("Correct the submit arguments.");
    return tr("Change the request to meet the site’s rules, and submit it again.");
}

} // namespace

Slurm::Slurm() : Scheduler(makeSlurmDescriptor()) {}

Capabilities Slurm::getCapabilities(const SchedulerSettings&) const
{
    return {.id = "$SLURM_JOB_ID",
            .element = "$SLURM_ARRAY_TASK_ID",
            .actions = {Action::Cancel, Action::Hold, Action::Release, Action::Promote, Action::Demote,
                        Action::Update},
            .dependencySupport = Capabilities::AfterOkOrCancel,
            .cpuCountVariable = "SLURM_CPUS_PER_TASK",
            .failsElementsThatExitWithZero = true};
}

std::optional<Command> Slurm::buildDetectionCommand() const
{
    // Distributions install the client as a dependency of other packages, without a configuration.
    return Command{
        .script =
            R"(command -v sbatch >/dev/null && ! sinfo --version 2>&1 | grep -q 'configuration source' && command -v sbatch)"};
}

Result<> Slurm::check(const Allocation& allocation) const
{
    static const QStringList reservedLongOptions =
        addPrefixToEach("--", "array chdir error output quiet test-only wait wrap help usage version");
    static const QRegularExpression reservedShortOptions(R"(^(-[HkOsv]*[aDehoQVW]|:$))");
    for (const QString& argument : collectUserArguments(allocation)) {
        // sbatch accepts any prefix of a long option.
        const auto abbreviates = [name = argument.section('=', 0, 0)](const QString& option) {
            return name.startsWith("--") && option.startsWith(name);
        };
        if (std::ranges::any_of(reservedLongOptions, abbreviates) || argument.contains(reservedShortOptions))
            return makeReservedArgumentError(argument);
        if (abbreviates("--clusters") || argument.startsWith("-M")) {
            return fail(
                Error::BadInput,
                tr("“%1” would submit the job to a cluster that this profile does not poll.").arg(argument),
                tr("Put “export SLURM_CLUSTERS=NAME” in the profile’s shell set-up instead."));
        }
    }
    return {};
}

QStringList Slurm::buildDirectives(const Allocation& allocation, const QString&) const
{
    return formatDirectiveLines("#SBATCH", buildSubmitOptions(allocation), quoteDirectiveArgument);
}

Command Slurm::buildSubmitCommand(const Allocation& allocation, const QString& directory) const
{
    // The directives are repeated as arguments, because the user's SBATCH_ variables override directives.
    Command command{.arguments = {"sbatch", "--parsable", "--chdir", remotePath(directory)},
                    .unset = listUnsetVariables() << "SBATCH_ERROR"};
    // Slurm sets this variable to the job's current CPUs only if the job was submitted with it.
    if (allocation.ranks > 0 || allocation.elements > 0)
        command.environment << "SLURM_CPUS_PER_TASK=1";
    return command << buildSubmitOptions(allocation) << QStringList{scriptFile};
}

QStringList Slurm::buildScriptDirectives(const Allocation& allocation) const
{
    return formatDirectiveLines(
        "#SBATCH", allocation.settings.scheduler.submitArguments + buildResourceOptions(allocation),
        quoteDirectiveArgument);
}

// sbatch rejects two ways to request one resource, and its last --gres replaces any earlier one.
void Slurm::reconcileWithScript(Allocation& allocation, const SubmitOptions& options) const
{
    QStringList& arguments = allocation.settings.scheduler.submitArguments;
    const SubmitOptions defaults =
        readSubmitOptions(descriptor.directives, {joinShellArguments(std::exchange(arguments, {}))});
    for (const SubmitOptions::Option& option : defaults.written) {
        if (!option.key.startsWith("task.") || !options.has(option.key))
            arguments << option.words;
    }
    QStringList resources;
    for (const SubmitOptions::Option& option : options.written) {
        if (option.words.first().section('=', 0, 0) == "--gres")
            resources = option.value.split(',').filter(QRegularExpression("^(?!gpu(:|$))"));
    }
    if (!resources.isEmpty() && allocation.settings.task.gpuCount() > 0)
        allocation.arguments.prepend("--gres=" + resources.join(',') +
                                     ",gpu:" + allocation.settings.task.gpus);
}

Command Slurm::buildScriptSubmitCommand(const Allocation& allocation, const ScriptSubmission& script) const
{
    Command command{.arguments = {"sbatch", "--parsable"}, .unset = listUnsetVariables()};
    // A variable takes precedence over a directive, and must not replace the profile's or the job's choice.
    static const QHash<QString, QString> variables{
        {"--partition", "SBATCH_PARTITION"},     {"--account", "SBATCH_ACCOUNT"},
        {"--time", "SBATCH_TIMELIMIT"},          {"--mem", "SBATCH_MEM_PER_NODE"},
        {"--mem-per-cpu", "SBATCH_MEM_PER_CPU"}, {"--gres", "SBATCH_GRES"}};
    for (const QString& option : buildResourceOptions(allocation)) {
        if (const auto variable = variables.constFind(option.section('=', 0, 0));
            variable != variables.constEnd())
            command.unset << *variable;
    }
    command << buildStartOptions(allocation);
    if (!script.name.isEmpty())
        command.arguments << QString("--job-name=" + script.name);
    if (!script.array.isEmpty())
        command.arguments << QString("--array=" + script.array.toString() + formatArrayLimit(allocation));
    command.arguments << remotePath(script.path);
    return command << script.arguments;
}

SubmitResult Slurm::parseSubmit(const SchedulerSettings&, int status, const QString& reply) const
{
    static const QRegularExpression idLine(R"(^(?:Submitted batch job )?(\d+)(?:;\S+| on cluster \S+)?\s*$)",
                                           QRegularExpression::MultilineOption);
    static const QRegularExpression maybeAccepted("timed out|Zero Bytes|Unexpected m|Connection "
                                                  "reset|(send|receive|shutdown) failure|Transport endpoint",
                                                  QRegularExpression::CaseInsensitiveOption);
    QStringList ids;
    for (const auto& match : idLine.globalMatch(reply))
        ids << match.captured(1);
    ids.removeDuplicates();

    if (status == 0 && ids.size() == 1)
        return {SubmitResult::Accepted, ids.first()};
    if (status == 127)
        return {SubmitResult::Rejected, {}, makeSlurmNotFoundError("sbatch", reply)};
    if (status == 0 || status == 124 || (status > 128 && status < 255) || !ids.isEmpty() ||
        reply.contains(maybeAccepted))
        return {SubmitResult::Indeterminate,
                {},
                {Error::Unreachable, tr("Slurm did not confirm whether it accepted the job."), {}, reply}};
    if (reply.contains("Unable to contact slurm controller"))
        return {SubmitResult::Rejected, {}, makeSlurmDownError(reply)};
    return {SubmitResult::Rejected,
            {},
            {Error::Failed, tr("Slurm rejected the job: %1.").arg(summarizeSubmitError(reply)),
             getRejectionHint(reply), reply}};
}

Scheduler::ParallelStart Slurm::getParallelStart(const Allocation& allocation) const
{
    // mpirun starts one helper on each node, which would get one rank's GPUs for all of that node's ranks.
    const qint64 gpus = qint64(allocation.settings.task.gpuCount()) * allocation.ranks;
    // From 22.05, srun does not inherit --cpus-per-task from sbatch.
    return {
        "srun --kill-on-bad-exit",
        {"SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}"},
        R"sh(srun --mpi=none "-n$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 sh -c 'echo "$(hostname) $SLURMD_NODENAME"')sh",
        R"(exec srun --mpi=none --overlap -N1 -n1 "--nodelist=$1" "${@:2}")",
        gpus > 0
            ? QString(
                  "unset SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_TRES_BIND && export SLURM_GPUS=%1\n")
                      .arg(gpus) +
                  loadShellScript("slurm_gpus").text.trimmed()
            : QString(),
        {"srun --kill-on-bad-exit --mpi=pmix", "srun --kill-on-bad-exit --mpi=pmi2", "mpirun"},
        loadShellScript("slurm_launch").text.trimmed()};
}

std::optional<QueryFor<int>> Slurm::buildArrayLimitQuery(const Allocation& allocation) const
{
    Command command =
        withStableOutput({{QString::number(allocation.elements)}, loadShellScript("slurm_array_limit")});
    return QueryFor<int>{command << allocation.settings.scheduler.submitArguments
                                 << buildResourceOptions(allocation) << allocation.scriptArguments
                                 << allocation.arguments,
                         [requested = allocation.elements](const Reply& reply) {
                             bool isNumber = false;
                             const int limit = reply.out.trimmed().toInt(&isNumber);
                             return isNumber ? limit : requested;
                         }};
}

std::optional<QueryFor<int>> Slurm::buildMaxTimeLimitQuery(const Allocation& allocation) const
{
    const QString options =
        ' ' + (buildResourceOptions(allocation) + collectUserArguments(allocation)).join(' ');
    const auto getLastValue = [&options](const QString& names) {
        return QRegularExpression(".* (?:" + names + R"()[= ]?(\S+))").match(options).captured(1);
    };
    return QueryFor<int>{withStableOutput({{getLastValue("--qos|-q"), getLastValue("--account|-A"),
                                            getLastValue("--partition|-p")},
                                           loadShellScript("slurm_max_wall")}),
                         [](const Reply& reply) {
                             qint64 minSeconds = INT_MAX;
                             for (const QString& limit : QString::fromUtf8(reply.out).split('\n')) {
                                 if (parseSlurmDuration(limit) > 0)
                                     minSeconds = std::min(minSeconds, parseSlurmDuration(limit));
                             }
                             return minSeconds == INT_MAX ? 0 : int(minSeconds);
                         }};
}

} // namespace bd
