#include "backend/schedulers/pbs/pbs.h"

#include "backend/schedulers/pbs/pbs_descriptor.h"
#include "backend/schedulers/pbs/pbs_replies.h"
#include "backend/schedulers/shared/options.h"

namespace bd::pbs {
namespace {

// Each swap is a request to the server.
constexpr qsizetype maxSwaps = 500;

// PBS Pro allocates chunks, and may put them on one node without place=scatter.
QStringList buildChunkOptions(const Allocation& allocation)
{
    const TaskSettings& task = allocation.settings.task;
    const qint64 perNodeRanks = getRanksPerNode(allocation);
    QString chunk = QString("select=%1:ncpus=%2")
                        .arg(allocation.nodes > 0 ? allocation.nodes : std::max(allocation.processes(), 1))
                        .arg(perNodeRanks * task.cpus.value_or(1));
    if (allocation.ranks > 0)
        chunk += QString(":mpiprocs=%1:ompthreads=%2").arg(perNodeRanks).arg(task.cpus.value_or(1));
    if (task.memory)
        chunk += QString(":mem=%1mb").arg(perNodeRanks * toMebibytes(*task.memory));
    if (task.gpuCount() > 0)
        chunk += QString(":ngpus=%1").arg(perNodeRanks * task.gpuCount());
    return allocation.nodes > 1 ? QStringList{"-l", chunk, "-l", "place=scatter"} : QStringList{"-l", chunk};
}

QStringList buildNodeOptions(const Allocation& allocation)
{
    const TaskSettings& task = allocation.settings.task;
    const qint64 perNodeRanks = getRanksPerNode(allocation);
    const int processes = std::max(allocation.processes(), 1);
    if (processes > 1 && allocation.nodes == 0 && task.cpus == 1 && task.gpuCount() == 0)
        return {"-l", QString("procs=%1").arg(processes)};
    return {"-l",
            QString("nodes=%1:ppn=%2")
                    .arg(allocation.nodes > 0 ? allocation.nodes : processes)
                    .arg(perNodeRanks * task.cpus.value_or(1)) +
                (task.gpuCount() > 0 ? QString(":gpus=%1").arg(perNodeRanks * task.gpuCount()) : QString())};
}

bool hasPlacementArguments(const Allocation& allocation)
{
    static const QRegularExpression placement(R"((^(-l)?|,)(select|nodes|procs|ncpus)=)");
    return !collectUserArguments(allocation).filter(placement).isEmpty();
}

QStringList buildPlacementOptions(const Allocation& allocation, Flavour flavour)
{
    // PBS Pro rejects a job that has both select and the legacy job-wide resources.
    static const QRegularExpression jobWideResources(R"((^(-l)?|,)(mem|ngpus)=)");
    const TaskSettings& task = allocation.settings.task;
    const qint64 processes = std::max(allocation.processes(), 1);
    const bool isTorque = flavour == Flavour::Torque;
    QStringList options;
    if (isTorque && task.memory)
        options << "-l" << QString("mem=%1mb").arg(processes * toMebibytes(*task.memory));
    if (hasPlacementArguments(allocation))
        return options;
    if (!isTorque && !collectUserArguments(allocation).filter(jobWideResources).isEmpty())
        return options << "-l" << QString("ncpus=%1").arg(processes * task.cpus.value_or(1));
    return options << (isTorque ? buildNodeOptions(allocation) : buildChunkOptions(allocation));
}

QStringList buildDependencyOptions(const Allocation& allocation, Flavour flavour)
{
    QStringList conditions;
    for (const auto& [condition, ids] :
         {std::pair("afterok", allocation.after), std::pair("afterany", allocation.afterAny)}) {
        for (const QString& id : ids)
            conditions << condition +
                              QString(flavour == Flavour::Torque && id.contains("[]") ? "array:" : ":") + id;
    }
    return conditions.isEmpty() ? QStringList() : QStringList{"-W", "depend=" + conditions.join(',')};
}

QStringList buildRequestOptions(const Allocation& allocation)
{
    const JobSettings& job = allocation.settings.job;
    QStringList options = buildProfileOptions(allocation.settings, "-A", {"-m", "ae", "-M"});
    if (job.timeLimit && !allocation.packedTimeLimit)
        options += {"-l", "walltime=" + formatWallTime(*job.timeLimit)};
    return options;
}

// Torque accepts a list without steps. PBS Pro accepts one range, whose end must exceed its start.
QString formatArray(const ArrayIndices& array, Flavour flavour)
{
    QStringList parts;
    for (const TaskRange& range :
         flavour == Flavour::Torque ? array.ranges() : std::vector{array.getCoveringRange()}) {
        if (flavour == Flavour::Pro && range.first == range.last)
            parts << formatTaskRange({range.first, range.first + 1, 2});
        else if (flavour == Flavour::Pro || range.step == 1)
            parts << formatTaskRange(range);
        else
            for (int index = range.first; index <= range.last; index += range.step)
                parts << QString::number(index);
    }
    return parts.join(',');
}

QStringList buildStartOptions(const Allocation& allocation, const ArrayIndices& array, Flavour flavour)
{
    QStringList options = allocation.arguments;
    if (allocation.packedTimeLimit)
        options += {"-l", "walltime=" + formatWallTime(*allocation.packedTimeLimit)};
    if (!array.isEmpty())
        options += {flavour == Flavour::Torque ? "-t" : "-J",
                    formatArray(array, flavour) + (allocation.maxConcurrentElements < array.count()
                                                       ? formatArrayLimit(allocation)
                                                       : QString()),
                    "-r", "y"};
    if (allocation.hold)
        options << "-h";
    return options + buildDependencyOptions(allocation, flavour);
}

QStringList buildSubmitOptions(const Allocation& allocation, Flavour flavour)
{
    QStringList options = buildRequestOptions(allocation) + buildPlacementOptions(allocation, flavour) +
                          buildStartOptions(allocation, allocation.getElementIndices(), flavour);
    // Torque would make a log for each element.
    options +=
        {"-N", sanitizeJobName(allocation.name, 15),
         "-j", "oe",
         "-o", flavour == Flavour::Torque && allocation.elements > 1 ? "/dev/null" : Scheduler::logFile};
    return deduplicateOptions(options, {"-l", "-W", "-v"});
}

QString escapeDirectiveArgument(const QString& argument)
{
    static const QRegularExpression special(R"(([\s"'\\]))");
    return QString(argument).replace(special, R"(\\1)");
}

// qorder only swaps two jobs, so a job is swapped with each job ahead of it, which preserves their order.
QStringList listSwapsToFront(const QStringList& ids, const PendingQueue& pendingQueue)
{
    QStringList swaps;
    QHash<QString, QStringList> jobsAhead; // by queue
    QSet<QString> seen;
    for (const PendingJob& pendingJob : pendingQueue) {
        if (pendingJob.isHeld || seen.contains(pendingJob.id))
            continue;
        seen << pendingJob.id;
        QStringList& others = jobsAhead[pendingJob.queue];
        if (!ids.contains(pendingJob.id))
            others.prepend(pendingJob.id);
        else if (swaps.size() / 2 + others.size() <= maxSwaps)
            std::ranges::for_each(others, [&](const QString& other) { swaps << pendingJob.id << other; });
        else if (!others.isEmpty())
            swaps << pendingJob.id << others.takeLast();
    }
    return swaps;
}

class Pbs : public Scheduler {
public:
    explicit Pbs(Flavour flavour)
        : Scheduler(makeDescriptor(flavour == Flavour::Torque)), m_flavour(flavour),
          m_isTorque(flavour == Flavour::Torque)
    {
    }

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings&) const override
    {
        return {.id = "$PBS_JOBID",
                .element = m_isTorque ? "$PBS_ARRAYID" : "$PBS_ARRAY_INDEX",
                .dependencySupport = Capabilities::AfterOk,
                .spoolsLogs = true,
                .hasOneArrayRange = !m_isTorque};
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override
    {
        return Command{
            {m_isTorque ? "^version:" : "^pbs_version"},
            R"(command -v pbsnodes >/dev/null && qstat --version 2>&1 | grep -qi "$1" && command -v qstat)"};
    }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        static const QRegularExpression reserved("^-[NoejJtCIXzdw]|^--|^block=");
        const TaskSettings& task = allocation.settings.task;
        if (task.gpus.contains(':'))
            return fail(Error::BadInput,
                        tr("%1 has no standard name for a type of GPU.").arg(descriptor.title),
                        tr("Give only the count, and choose a queue that has that GPU type."));
        if (hasPlacementArguments(allocation) &&
            (allocation.ranks > 0 || task.cpus > 1 || task.gpuCount() > 0 || (task.memory && !m_isTorque)))
            return fail(Error::BadInput,
                        tr("The script or the submit arguments set select, nodes or ncpus, which would "
                           "override the job’s ranks, CPUs, memory and GPUs."),
                        tr("Request these resources in only one place."));
        return checkReservedArguments(allocation, reserved);
    }

    // Options go only in directives: a site's submit filter reads those, and Torque would pass it arguments
    // unquoted.
    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation, const QString&) const override
    {
        return formatDirectiveLines("#PBS", buildSubmitOptions(allocation, m_flavour),
                                    escapeDirectiveArgument);
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation, const QString&) const override
    {
        // A second -v would replace the user's.
        const bool hasVariables =
            !collectUserArguments(allocation).filter(QRegularExpression("^-v")).isEmpty();
        return Command{.arguments = {"qsub"}, .unset = {"PBS_DPREFIX"}}
               << (hasVariables ? QStringList{scriptFile} : QStringList{"-v", "BATCHDECK_PATH", scriptFile});
    }

    [[nodiscard]] QStringList buildScriptDirectives(const Allocation& allocation) const override
    {
        const TaskSettings& task = allocation.settings.task;
        QStringList options = buildRequestOptions(allocation);
        if (allocation.ranks > 0 || allocation.nodes > 0 || task.cpus > 1 || task.memory ||
            task.gpuCount() > 0)
            options << buildPlacementOptions(allocation, m_flavour);
        return formatDirectiveLines("#PBS", omitScriptOptions(options, allocation, {"-l", "-W"}),
                                    escapeDirectiveArgument);
    }

    [[nodiscard]] Command buildScriptSubmitCommand(const Allocation& allocation,
                                                   const ScriptSubmission& script) const override
    {
        Command command{.arguments = {"qsub"}, .unset = {"PBS_DPREFIX"}};
        command << buildStartOptions(allocation, script.array, m_flavour);
        if (!script.name.isEmpty())
            command << QStringList{"-N", sanitizeJobName(script.name, 200)};
        if (!script.logDirectory.isEmpty())
            command.arguments << "-o" << remotePath(script.logDirectory + '/') << "-e"
                              << remotePath(script.logDirectory + '/');
        command.arguments << remotePath(script.path);
        return command;
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings&, int status,
                                           const QString& reply) const override
    {
        return getReplyClassifier(m_flavour).classifySubmitReply(status, reply);
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation& allocation) const override
    {
        ParallelStart start = makeMpirunStart(allocation, "PBS_NODEFILE",
                                              m_isTorque ? R"(exec pbsdsh -o -h "$1" /usr/bin/env "${@:2}")"
                                                         : R"(exec pbs_tmrsh "$1" /usr/bin/env "${@:2}")");
        // PBS Pro's node file has one line per rank, not per CPU.
        if (!m_isTorque)
            start.defaults.clear();
        addHostFile(start, "PBS_NODEFILE", m_isTorque ? "ssh" : "$BATCHDECK_FOLDER/.batchdeck/spawn");
        if (!m_isTorque)
            start.beforeAnyLauncher += '\n' + loadShellScript("pbs_spawn").text.trimmed();
        return start;
    }

    [[nodiscard]] QueryFor<ClusterInfo> buildClusterInfoQuery(const SchedulerSettings&) const override
    {
        return {withCLocale({{m_isTorque ? "-x" : "-a"}, R"(qstat -Bf && qstat -Qf && pbsnodes "$1")"}),
                [flavour = m_flavour](const Reply& reply) { return parseClusterInfo(reply, flavour); }};
    }

    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override
    {
        Command command{
            {QString::number(m_isTorque ? allocation.elements : 10'000), allocation.settings.job.queue},
            loadShellScript("pbs_array_limit")};
        return QueryFor<int>{command, [elements = allocation.elements](const Reply& reply) {
                                 bool isNumber = false;
                                 const int limit = reply.out.trimmed().toInt(&isNumber);
                                 return isNumber ? limit : elements;
                             }};
    }

    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings&) const override
    {
        return buildJobsQuery({{listOptions().join(' ')}, loadShellScript("pbs_jobs")});
    }

    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings&) const override
    {
        return buildJobsQuery(Command{{"qstat"}} << listOptions());
    }

    [[nodiscard]] std::optional<Command> repairDependencies(const QStringList& ids) const override
    {
        return m_isTorque
                   ? std::nullopt
                   : std::optional(withCLocale({.script = loadShellScript("pbs_dependencies")}) << ids);
    }

    // Torque reports only the ended jobs that its queue still lists.
    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings& settings,
                                          const QStringList& ids) const override
    {
        if (!m_isTorque)
            return buildJobsQuery(Command{{"qstat", "-x"}} << listOptions() << ids);
        return Scheduler::buildHistoryQuery(settings, ids);
    }

    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings& settings,
                                                Seconds lookback) const override
    {
        if (!m_isTorque)
            return buildJobsQuery({{"-x " + listOptions().join(' '), QString::number(lookback.count())},
                                   loadShellScript("pbs_jobs")});
        return Scheduler::buildRecentHistoryQuery(settings, lookback);
    }

    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings&,
                                                  const JobStatus& job) const override
    {
        return {Command{{"qstat"}} << (m_isTorque || isActive(job.state) ? QStringList() : QStringList{"-x"})
                                   << listOptions() << QStringList{job.id},
                [flavour = m_flavour](const Reply& reply) { return parseUsage(reply, flavour); }};
    }

    [[nodiscard]] std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& job,
                                                                       int task) const override
    {
        if (!job.isArray())
            return {};
        const auto expandTaskPath = [task](QString path) {
            return path.replace("^array_index^", QString::number(task));
        };
        return makeConstantQuery(LogPaths{expandTaskPath(job.outputPath), expandTaskPath(job.errorPath)});
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings&, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override
    {
        if (action == Action::Promote || action == Action::Demote)
            return getReplyClassifier(m_flavour).buildCheckedQuery(
                Command{.script = loadShellScript("pbs_reorder")}
                << listSwapsToFront(ids, action == Action::Promote
                                             ? pendingQueue
                                             : PendingQueue(pendingQueue.rbegin(), pendingQueue.rend())));
        return getReplyClassifier(m_flavour).buildCheckedQuery(
            Command{{std::array{"qdel", "qhold", "qrls"}.at(size_t(action))}} << ids);
    }

private:
    [[nodiscard]] QStringList listOptions() const { return {"-t", m_isTorque ? "-x" : "-f"}; }

    [[nodiscard]] Query buildJobsQuery(Command command) const
    {
        command.unset = QStringList{"PBS_QSTAT_NO_COMPLETE", "PBS_QSTAT_EXECONLY"};
        return {withCLocale(command),
                [flavour = m_flavour](const Reply& reply) { return parseJobs(reply, flavour); }};
    }

    Flavour m_flavour;
    bool m_isTorque;
};

} // namespace
} // namespace bd::pbs

std::shared_ptr<const bd::Scheduler> bd::makePbsPro()
{
    return std::make_shared<pbs::Pbs>(pbs::Flavour::Pro);
}

std::shared_ptr<const bd::Scheduler> bd::makeTorque()
{
    return std::make_shared<pbs::Pbs>(pbs::Flavour::Torque);
}
