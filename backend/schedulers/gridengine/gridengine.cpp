#include "backend/schedulers/gridengine/gridengine.h"

#include "backend/schedulers/gridengine/gridengine_descriptor.h"
#include "backend/schedulers/gridengine/gridengine_replies.h"
#include "backend/schedulers/shared/options.h"
#include "core/shell_words.h"

namespace bd::gridengine {
namespace {

constexpr qint64 minPriority = -1023;
// With the default weights, an older job's tickets would outweigh a smaller step.
constexpr qint64 demoteStep = 25;

// Grid Engine's resources are per slot, and a slot is one CPU.
QStringList buildResourceOptions(const Allocation& allocation)
{
    const SchedulerSettings& site = allocation.settings.scheduler;
    const TaskSettings& task = allocation.settings.task;
    const int cpus = task.cpus.value_or(1);
    QStringList options;
    if (allocation.ranks > 0 || cpus > 1)
        options << "-pe"
                << (allocation.ranks > 0 && allocation.nodes != 1 ? site.parallelEnvironment
                                                                  : site.sharedEnvironment)
                << QString::number(qint64(std::max(allocation.processes(), 1)) * cpus);
    if (task.memory)
        options << "-l" << QString("%1=%2M").arg(site.memoryResource).arg(toMebibytes(*task.memory, cpus));
    if (task.gpuCount() > 0)
        options << "-l" << QString("%1=%2").arg(site.gpuResource).arg(double(task.gpuCount()) / cpus);
    if (const auto limit = allocation.settings.job.timeLimit; limit && !allocation.packedTimeLimit)
        options << "-l"
                << "h_rt=" + formatWallTime(*limit);
    return options;
}

QStringList buildRequestOptions(const Allocation& allocation)
{
    return buildProfileOptions(allocation.settings, "-A", {"-m", "ea", "-M"}) +
           buildResourceOptions(allocation);
}

QStringList buildStartOptions(const Allocation& allocation, const ArrayIndices& array)
{
    QStringList options = allocation.arguments;
    // Without -hard, a -soft in the user's arguments would make this a soft request.
    if (allocation.packedTimeLimit)
        options += {"-hard", "-l", "h_rt=" + formatWallTime(*allocation.packedTimeLimit)};
    if (!array.isEmpty())
        options << "-t" << formatTaskRange(array.getCoveringRange());
    if (!array.isEmpty() && allocation.maxConcurrentElements > 0)
        options << "-tc" << QString::number(allocation.maxConcurrentElements);
    if (!allocation.afterAny.isEmpty())
        options << "-hold_jid" << allocation.afterAny.join(',');
    return allocation.hold ? options << "-h" : options;
}

QStringList listAdditiveOptions()
{
    return {"-l", "-v", "-ac", "-soft", "-hard"};
}

QStringList buildSubmitOptions(const Allocation& allocation, const QString& directory)
{
    QStringList options =
        buildRequestOptions(allocation) + buildStartOptions(allocation, allocation.getElementIndices());
    options += {"-N", makeTaggedJobName(allocation.name, directory), "-S", "/bin/bash", "-cwd"};
    options += {"-j", "y", "-o", Scheduler::logFile, "-v", "BATCHDECK_PATH"};
    return deduplicateOptions(options, listAdditiveOptions());
}

Query buildAccountingQuery(const QStringList& arguments)
{
    return {withCLocale({.script = loadShellScript("gridengine_history")}) << arguments, parseHistory};
}

class GridEngine : public Scheduler {
public:
    GridEngine() : Scheduler(makeDescriptor()) {}

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings&) const override
    {
        // Users may only lower a priority. Exit status 99 requeues a job, and 100 blocks it.
        return {.id = "$JOB_ID",
                .element = "$SGE_TASK_ID",
                .actions = {Action::Cancel, Action::Hold, Action::Release, Action::Demote},
                .dependencySupport = Capabilities::AfterAny,
                .spansNodes = false,
                .killsWithoutWarning = true,
                .beforeExit = "case $status in 99 | 100) status=1 ;; esac",
                .hasOneArrayRange = true};
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override
    {
        return buildWhichCommand("qconf");
    }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        static const QRegularExpression reserved(
            "^-(N|o|e|j|t|b|S|C|@|wd|cwd|sync|now|help|verify|clear|terse)$");
        if (allocation.nodes > 1)
            return fail(Error::BadInput, tr("Grid Engine does not accept a number of nodes."),
                        tr("Omit it: the profile’s parallel environment determines the nodes."));
        if (allocation.settings.task.gpus.contains(':'))
            return fail(Error::BadInput, tr("Grid Engine has no standard name for a type of GPU."),
                        tr("Give only the count, and request the type with the site’s resource as a submit "
                           "argument."));
        return checkReservedArguments(allocation, reserved);
    }

    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation,
                                              const QString& directory) const override
    {
        // implements buildScriptDirectives() and buildScriptSubmitCommand()
        return formatDirectiveLines("#$", buildSubmitOptions(allocation, directory), quoteShellArgument)
               << R"(shopt -q login_shell || exec /bin/bash -l "$0")";
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override
    {
        // -C "" stops qsub from reading directives, which it would also find inside the user's text.
        return Command{{"qsub", "-terse", "-b", "n", "-C", ""}} << buildSubmitOptions(allocation, directory)
                                                                << QStringList{scriptFile};
    }

    [[nodiscard]] QStringList buildScriptDirectives(const Allocation& allocation) const override
    {
        return formatDirectiveLines(
            "#$", omitScriptOptions(buildRequestOptions(allocation), allocation, listAdditiveOptions()),
            quoteShellArgument);
    }

    [[nodiscard]] Command buildScriptSubmitCommand(const Allocation& allocation,
                                                   const ScriptSubmission& script) const override
    {
        Command command = Command{{"qsub", "-terse", "-b", "n"}}
                          << buildStartOptions(allocation, script.array);
        if (!script.name.isEmpty())
            command << QStringList{"-N", sanitizeJobName(script.name, 200)};
        command.arguments << remotePath(script.path);
        return command << script.arguments;
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings&, int status,
                                           const QString& reply) const override
    {
        SubmitResult result = getReplyClassifier().classifySubmitReply(status, reply);
        if (reply.contains("parallel environment"))
            result.error.hint = tr("Set scheduler.parallel_environment and scheduler.shared_environment to "
                                   "names that “qconf -spl” lists.");
        else if (reply.contains("unknown resource"))
            result.error.hint = tr("Check scheduler.memory_resource, scheduler.gpu_resource and the submit "
                                   "arguments against “qconf -sc”.");
        return result;
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation& allocation) const override
    {
        return makeMpirunStart(allocation, "PE_HOSTFILE",
                               R"sh(exec qrsh -inherit -V "$1" "$(printf '%q ' "${@:2}")")sh");
    }

    [[nodiscard]] QueryFor<ClusterInfo> buildClusterInfoQuery(const SchedulerSettings&) const override
    {
        return {
            withoutDefaults(
                {.script = R"(qstat -help 2>&1 | head -n 1; qstat -f -xml -F h_rt,mem_total -u "$USER")"}),
            parseClusterInfo};
    }

    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override
    {
        return buildNumberQuery({{"qconf", "-sconf"}}, "max_aj_tasks", allocation.elements);
    }

    [[nodiscard]] QStringList buildNodeArguments(const QString& name) const override
    {
        return {"-l", "hostname=" + name};
    }

    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings&) const override
    {
        return {withoutDefaults({.script = loadShellScript("gridengine_queue")}), parseQueue};
    }

    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings&) const override
    {
        return {withoutDefaults({{"*"}, loadShellScript("gridengine_queue")}), parseQueue};
    }

    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings&, const QStringList& ids) const override
    {
        return buildAccountingQuery(QStringList{"of"} + ids);
    }

    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings&, Seconds lookback) const override
    {
        return buildAccountingQuery({"since", QString::number(lookback.count())});
    }

    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings&,
                                                  const JobStatus& job) const override
    {
        return isActive(job.state)
                   ? makeConstantQuery(Usage())
                   : QueryFor<Usage>{buildAccountingQuery({"of", job.id}).command, parseUsage};
    }

    [[nodiscard]] std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& job,
                                                                       int task) const override
    {
        if (!isActive(job.state))
            return {};
        return QueryFor<LogPaths>{
            withoutDefaults({{"qstat", "-j", job.id}}),
            [job, task](const Reply& reply) { return parseLogPaths(reply, job, task); }};
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings&, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override
    {
        if (action == Action::Release)
            return getReplyClassifier().buildCheckedQuery(
                {{ids.join(',')}, R"(qmod -cj "$1" >/dev/null 2>&1; qrls "$1")"});
        if (action != Action::Demote)
            return getReplyClassifier().buildCheckedQuery(
                {{action == Action::Cancel ? "qdel" : "qhold", ids.join(',')}});
        const qint64 priority = std::clamp(computeReorderPriority(action, pendingQueue) + 1 - demoteStep,
                                           minPriority, -demoteStep);
        return getReplyClassifier().buildCheckedQuery(
            {{QString::number(priority), ids.join(',')}, loadShellScript("gridengine_demote")});
    }

private:
    // qstat reads default options, including filters, from ~/.sge_qstat.
    static Command withoutDefaults(Command command)
    {
        command.environment << "HOME=/";
        return withCLocale(command);
    }
};

} // namespace
} // namespace bd::gridengine

std::shared_ptr<const bd::Scheduler> bd::makeGridEngine()
{
    return std::make_shared<gridengine::GridEngine>();
}
