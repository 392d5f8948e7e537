#include "backend/schedulers/lsf/lsf.h"

#include "backend/model/shell_quoting.h"
#include "backend/schedulers/lsf/lsf_descriptor.h"
#include "backend/schedulers/lsf/lsf_replies.h"
#include "backend/schedulers/shared/options.h"
#include "core/shell_words.h"

namespace bd::lsf {
namespace {

QString formatMinutes(Seconds limit)
{
    return QString::number(std::chrono::ceil<std::chrono::minutes>(limit).count());
}

// LSF counts slots, which it calls tasks. Sites interpret a bare memory amount differently, so the unit and
// scope are explicit.
QStringList buildResourceOptions(const Allocation& allocation)
{
    const TaskSettings& task = allocation.settings.task;
    const int cpus = task.cpus.value_or(1);
    const qint64 processes = std::max(allocation.processes(), 1);
    const bool isSpread = processes > 1 && (allocation.nodes > 0 || cpus > 1);
    const QString userArguments = collectUserArguments(allocation).join(' ');
    QStringList options;
    if (processes * cpus > 1)
        options << "-n" << QString::number(processes * cpus);
    if ((isSpread || cpus > 1) && !userArguments.contains("span["))
        options << "-R"
                << (isSpread ? QString("span[ptile=%1]").arg(qint64(getRanksPerNode(allocation)) * cpus)
                             : "span[hosts=1]");
    if (task.memory && !userArguments.contains(QRegularExpression(R"(rusage\[[^\]]*\bmem=)")))
        options << "-R" << QString("rusage[mem=%1MB/task]").arg(toMebibytes(*task.memory, cpus)) << "-M"
                << QString("%1MB").arg(processes * toMebibytes(*task.memory))
                << "-hl"; // or cgroup enforcement would multiply -M by the tasks on each host
    if (task.gpuCount() > 0)
        options << "-gpu"
                << QString("num=%1").arg(qint64(task.gpuCount()) * getRanksPerNode(allocation)) +
                       (processes > 1 && !isSpread ? "/task" : "") +
                       (task.gpus.contains(':') ? QString(":gmodel=" + task.gpus.section(':', 0, 0))
                                                : QString());
    return options;
}

QStringList buildRequestOptions(const Allocation& allocation)
{
    QStringList options = buildProfileOptions(allocation.settings, "-P", {"-N", "-u"});
    if (const auto limit = allocation.settings.job.timeLimit)
        options << "-W" << formatMinutes(*limit);
    return options + buildResourceOptions(allocation);
}

QStringList buildStartOptions(const Allocation& allocation)
{
    QStringList options = allocation.arguments;
    if (allocation.packedTimeLimit)
        options << "-W" << formatMinutes(*allocation.packedTimeLimit);
    QStringList conditions;
    for (const QString& id : allocation.after)
        conditions << "done(" + id + ')';
    for (const QString& id : allocation.afterAny)
        conditions << "ended(" + id + ')';
    // With -ti, a job whose dependency can no longer be met ends at once.
    if (!conditions.isEmpty())
        options << "-w" << conditions.join(" && ") << "-ti";
    if (allocation.hold)
        options << "-H";
    return options;
}

// An array is part of the job's name.
QStringList buildNameOptions(QString name, const Allocation& allocation, const ArrayIndices& array)
{
    return {"-J", array.isEmpty() ? name
                                  : name.append('[' + array.toString() + ']' + formatArrayLimit(allocation))};
}

QStringList buildSubmitOptions(const Allocation& allocation)
{
    return deduplicateOptions(buildRequestOptions(allocation) + buildStartOptions(allocation) +
                                      buildNameOptions(sanitizeJobName(allocation.name, 64), allocation,
                                                       allocation.getElementIndices())
                                  << "-o" << Scheduler::logFile,
                              {"-R"});
}

Query buildJobsQuery(const QStringList& selection)
{
    Command command = withCLocale({{"bjobs", "-hms", "-json", "-o", jobFields}});
    command.environment << "LSB_DISPLAY_YEAR=Y";
    return {command << selection, parseJobs};
}

class Lsf : public Scheduler {
public:
    Lsf() : Scheduler(makeDescriptor()) {}

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings&) const override
    {
        return {.id = "$LSB_JOBID",
                .element = "$LSB_JOBINDEX",
                .dependencySupport = Capabilities::AfterOk,
                .spoolsLogs = true};
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override
    {
        return buildWhichCommand("bsub");
    }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        static const QRegularExpression reserved(
            "^-(J|o|oo|e|eo|cwd|outdir|K|I[a-zA-Z]*|h|V|pack|clusters|json|yaml)$");
        return checkReservedArguments(allocation, reserved);
    }

    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation, const QString&) const override
    {
        // LSF stops a job with SIGINT, or with SIGUSR2 at its time limit, before it sends SIGTERM.
        return formatDirectiveLines("#BSUB", buildSubmitOptions(allocation), quoteShellArgument)
               << "trap 'kill -TERM $$' INT USR2";
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override
    {
        // Submits only a wrapper script, so that no line of the user's text is read as a directive.
        const QString wrapperScript =
            "#!/bin/sh\nexec /bin/bash -l " + posix::quotePath(directory + '/' + scriptFile) + '\n';
        return Command{{"sh", "-c", R"(printf %s "$0" | bsub "$@")", wrapperScript}}
               << buildSubmitOptions(allocation);
    }

    [[nodiscard]] QStringList buildScriptDirectives(const Allocation& allocation) const override
    {
        return formatDirectiveLines("#BSUB",
                                    omitScriptOptions(buildRequestOptions(allocation), allocation, {"-R"}),
                                    quoteShellArgument);
    }

    // bsub reads directives only from standard input, and names a job without -J after all of that text.
    [[nodiscard]] Command buildScriptSubmitCommand(const Allocation& allocation,
                                                   const ScriptSubmission& script) const override
    {
        Command command{{"sh", "-c", R"(bsub "$@" <"$0")", remotePath(script.path)}};
        command << buildStartOptions(allocation);
        if (!script.name.isEmpty() || !script.array.isEmpty() || !script.hasOwnName)
            command << buildNameOptions(script.name.isEmpty() ? allocation.name
                                                              : sanitizeJobName(script.name, 200),
                                        allocation, script.array);
        return command;
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings&, int status,
                                           const QString& reply) const override
    {
        return getReplyClassifier().classifySubmitReply(status, reply);
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation& allocation) const override
    {
        ParallelStart start = makeMpirunStart(allocation, "LSB_DJOB_HOSTFILE",
                                              R"sh(exec blaunch "$1" "$(printf '%q ' "${@:2}")")sh");
        addHostFile(start, "LSB_DJOB_HOSTFILE", "blaunch:ssh");
        return start;
    }

    [[nodiscard]] QueryFor<ClusterInfo> buildClusterInfoQuery(const SchedulerSettings&) const override
    {
        return {withCLocale({.script = loadShellScript("lsf_facts")}), parseClusterInfo};
    }

    [[nodiscard]] std::optional<QueryFor<int>> buildArrayLimitQuery(const Allocation&) const override
    {
        return buildNumberQuery({{"bparams", "-a"}}, "MAX_JOB_ARRAY_SIZE", 1000);
    }

    [[nodiscard]] QStringList buildNodeArguments(const QString& name) const override { return {"-m", name}; }

    // -a includes jobs that ended in about the last hour. Older jobs are resolved from their event logs.
    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings&) const override
    {
        return buildJobsQuery({"-a"});
    }
    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings&) const override
    {
        return buildJobsQuery({"-a", "-u", "all"});
    }
    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings& settings, Seconds) const override
    {
        return buildQueueQuery(settings);
    }
    [[nodiscard]] Query buildRecentlyEndedQuery(const SchedulerSettings&, Seconds) const override
    {
        return makeConstantQuery(Listing());
    }

    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings&, const QStringList& ids) const override
    {
        return {buildJobsQuery(QStringList{"-a"} + ids).command, [](const Reply& reply) {
                    return parseJobs(reply).transform([](Listing listing) {
                        listing.hasAccounting = false;
                        return listing;
                    });
                }};
    }

    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings&,
                                                  const JobStatus& job) const override
    {
        return {buildJobsQuery({"-a", job.id}).command, parseUsage};
    }

    [[nodiscard]] std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& job,
                                                                       int task) const override
    {
        const auto expandPath = [&](QString path) {
            return path.replace("%J", job.id).replace("%I", QString::number(job.isArray() ? task : 0));
        };
        return makeConstantQuery(LogPaths{expandPath(job.outputPath), expandPath(job.errorPath)});
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings&, Action::Type action,
                                                  const QStringList& ids, const PendingQueue&) const override
    {
        // bstop would suspend running tasks, so it receives only the pending ones.
        if (action == Action::Hold)
            return getReplyClassifier().buildCheckedQuery(Command{.script = loadShellScript("lsf_hold")}
                                                          << ids);
        if (action == Action::Cancel || action == Action::Release)
            return getReplyClassifier().buildCheckedQuery(
                Command{{action == Action::Cancel ? "bkill" : "bresume"}} << ids);
        return getReplyClassifier().buildCheckedQuery(
            Command{{action == Action::Promote ? "btop" : "bbot"},
                    R"(move=$1; shift; for id; do "$move" "$id" || exit; done)"}
            << ids);
    }
};

} // namespace
} // namespace bd::lsf

std::shared_ptr<const bd::Scheduler> bd::makeLsf()
{
    return std::make_shared<lsf::Lsf>();
}
