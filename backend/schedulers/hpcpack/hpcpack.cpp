#include "backend/schedulers/hpcpack/hpcpack.h"

#include "backend/schedulers/hpcpack/hpcpack_descriptor.h"
#include "backend/schedulers/hpcpack/hpcpack_replies.h"
#include "backend/schedulers/shared/options.h"

namespace bd::hpcpack {
namespace {

// HPC Pack has no indefinite hold, so this one lasts ten years.
constexpr auto longHold = "/holduntil:5256000";
constexpr qint64 maxPriority = 4000;

int getVersionYear(const SchedulerSettings& settings)
{
    return settings.version.isEmpty() ? 2012 : settings.version.toInt();
}

Command buildHeadNodeCommand(const SchedulerSettings& settings, const char* function)
{
    return {{settings.headNode}, loadShellScript(function)};
}

QString formatRuntimeOption(Seconds limit)
{
    const qint64 minutes = std::chrono::ceil<std::chrono::minutes>(limit).count();
    return QString::asprintf("/runtime:%02lld:%02lld:%02lld", minutes / 1440, minutes / 60 % 24,
                             minutes % 60);
}

QString formatSizeOption(const Allocation& allocation, qint64 minWorkers, qint64 maxWorkers)
{
    const qint64 cpus = allocation.settings.task.cpus.value_or(1);
    if (allocation.nodes > 0)
        return QString("/numnodes:%1-%1").arg(allocation.nodes);
    return QString(getVersionYear(allocation.settings.scheduler) == 2003 ? "/numprocessors:%1-%2"
                                                                         : "/numcores:%1-%2")
        .arg(minWorkers * cpus)
        .arg(maxWorkers * cpus);
}

// Returns the options of "job new". A sweep scales between the minimum and maximum worker counts.
QStringList buildJobOptions(const Allocation& allocation, const QString& directory)
{
    const SchedulerSettings& site = allocation.settings.scheduler;
    const JobSettings& job = allocation.settings.job;
    int maxWorkers = std::max(allocation.ranks, 1);
    int minWorkers = maxWorkers;
    if (allocation.elements > 1) {
        maxWorkers =
            std::min({allocation.elements, job.maxWorkers.value_or(INT_MAX),
                      allocation.maxConcurrentElements > 0 ? allocation.maxConcurrentElements : INT_MAX});
        minWorkers = std::min(job.minWorkers.value_or(1), maxWorkers);
    }
    QStringList options{"/jobname:" + makeTaggedJobName(allocation.name, directory),
                        formatSizeOption(allocation, minWorkers, maxWorkers)};
    // Otherwise the cores of one program could be on several nodes.
    if (maxWorkers == 1 && allocation.nodes == 0 && allocation.settings.task.cpus > 1 &&
        getVersionYear(site) >= 2012)
        options << "/singlenode:true";
    if (!site.jobTemplate.isEmpty())
        options << "/jobtemplate:" + site.jobTemplate;
    if (!job.account.isEmpty())
        options << "/projectname:" + job.account;
    if (const auto limit = getTimeLimit(allocation); limit && allocation.elements <= 1)
        options << formatRuntimeOption(*limit);
    if (const auto memory = allocation.settings.task.memory)
        options << QString(getVersionYear(site) >= 2012 ? "/estimatedprocessmemory:%1" : "/memorypernode:%1")
                       .arg(toMebibytes(*memory));
    if (!job.email.isEmpty())
        options << "/emailaddress:" + job.email << "/notifyoncompletion:true";
    // The user's option overrides one with the same name.
    for (const QString& argument : collectUserArguments(allocation)) {
        const QString name = argument.section(':', 0, 0) + ':';
        options.removeIf([&](const QString& option) { return option.startsWith(name, Qt::CaseInsensitive); });
        options << argument;
    }
    return options;
}

// Returns the options of "job add".
QStringList buildTaskOptions(const Allocation& allocation)
{
    const int workers = std::max(allocation.ranks, 1);
    QStringList options{formatSizeOption(allocation, workers, workers)};
    if (allocation.elements > 1)
        options << QString("/parametric:1-%1:1").arg(allocation.elements);
    if (const auto limit = getTimeLimit(allocation); limit && allocation.elements > 1)
        options << formatRuntimeOption(*limit);
    return options;
}

class HpcPack : public Scheduler {
public:
    HpcPack() : Scheduler(makeDescriptor()) {}

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings& settings) const override
    {
        Capabilities capabilities{.id = "$env:CCP_JOBID", .runsPools = false};
        if (getVersionYear(settings) < 2012)
            capabilities.actions = {Action::Cancel};
        return capabilities;
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override
    {
        return buildWhichCommand("job");
    }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        static const QRegularExpression reserved(
            "^(?!/)|^/(jobname|scheduler|jobfile|numnodes|numsockets|password|user|\\?)\\b",
            QRegularExpression::CaseInsensitiveOption);
        const Profile& settings = allocation.settings;
        const int year = getVersionYear(settings.scheduler);
        const QString unsupportedFeature = year < 2012 && !settings.job.email.isEmpty() ? tr("e-mail")
                                           : year == 2003 && !settings.scheduler.jobTemplate.isEmpty()
                                               ? tr("job templates")
                                           : year == 2003 && (settings.task.memory || allocation.nodes > 0)
                                               ? tr("requests for memory or nodes")
                                               : QString();
        if (!unsupportedFeature.isEmpty())
            return fail(Error::BadInput,
                        tr("HPC Pack %1 does not support %2.").arg(year).arg(unsupportedFeature),
                        tr("Remove that setting."));
        return checkReservedArguments(allocation, reserved);
    }

    // HPC Pack reads no directives; these comments only record the request.
    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation,
                                              const QString& directory) const override
    {
        return {"# job new " + buildJobOptions(allocation, directory).join(' '),
                "# job add " + buildTaskOptions(allocation).join(' ')};
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override
    {
        const SchedulerSettings& site = allocation.settings.scheduler;
        return Command{{"hpc_submit", site.headNode,
                        site.jobFile.isEmpty() ? Argument("") : remotePath(site.jobFile),
                        allocation.hold ? longHold : ""}}
               << buildJobOptions(allocation, directory) << QStringList{"then"}
               << buildTaskOptions(allocation);
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings& settings, int status,
                                           const QString& reply) const override
    {
        SubmitResult result = getReplyClassifier().classifySubmitReply(status, reply);
        if (result.outcome == SubmitResult::Rejected &&
            reply.contains(QRegularExpression("[Pp]assword|[Cc]redential"))) {
            result.error.message = tr("HPC Pack needs your password to run jobs as you, and none is stored.");
            result.error.hint = tr("Run “%1 setcreds” on the host, once.")
                                    .arg(getVersionYear(settings) < 2012 ? "cluscfg" : "hpccred");
        }
        return result;
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation&) const override { return {"mpiexec"}; }

    [[nodiscard]] QueryFor<ClusterInfo>
    buildClusterInfoQuery(const SchedulerSettings& settings) const override
    {
        return {buildHeadNodeCommand(settings, "hpc_nodes"), parseClusterInfo};
    }

    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override
    {
        return getVersionYear(allocation.settings.scheduler) == 2003 ? std::optional(makeConstantQuery(1))
                                                                     : std::nullopt;
    }

    [[nodiscard]] QStringList buildNodeArguments(const QString& name) const override
    {
        return {"/requestednodes:" + name};
    }

    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings& settings) const override
    {
        const char* active =
            getVersionYear(settings) == 2003
                ? "/status:Queued,Running"
                : "/state:Submitted,Validating,ExternalValidation,Queued,Running,Finishing,Canceling";
        return {buildHeadNodeCommand(settings, "hpc_list") << QStringList{active}, parseJobs};
    }

    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings& settings) const override
    {
        return {buildQueueQuery(settings).command << QStringList{"/user:*"}, parseJobs};
    }

    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings& settings,
                                          const QStringList& ids) const override
    {
        return {buildHeadNodeCommand(settings, "hpc_view") << ids, parseJobs};
    }

    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings& settings,
                                                Seconds lookback) const override
    {
        if (getVersionYear(settings) == 2003)
            return Scheduler::buildRecentHistoryQuery(settings, lookback);
        return {buildHeadNodeCommand(settings, "hpc_list")
                    << QStringList{"/state:Finished,Failed,Canceled",
                                   QString("/submittime:%1").arg(lookback.count() / 86400 + 1)},
                parseJobs};
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings& settings, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override
    {
        const qint64 priority = computeReorderPriority(action, pendingQueue);
        const QString change =
            action == Action::Cancel ? QString()
            : action == Action::Hold ? longHold
            : action == Action::Release
                ? "/holduntil:"
                : QString("/priority:%1").arg(std::clamp<qint64>(priority, 0, maxPriority));
        return getReplyClassifier().buildCheckedQuery(
            buildHeadNodeCommand(settings, "hpc_act")
            << QStringList{action == Action::Cancel ? "cancel" : "modify", change} << ids);
    }
};

} // namespace
} // namespace bd::hpcpack

std::shared_ptr<const bd::Scheduler> bd::makeHpcPack()
{
    return std::make_shared<hpcpack::HpcPack>();
}
