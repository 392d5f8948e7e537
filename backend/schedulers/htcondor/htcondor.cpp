#include "backend/schedulers/htcondor/htcondor.h"

#include "backend/schedulers/htcondor/htcondor_replies.h"
#include "backend/schedulers/shared/options.h"

namespace bd::htcondor {
namespace {

// Returns the lines of a submit description. The job runs on the shared file system, so nothing is
// transferred.
QStringList buildSubmitDescription(const Allocation& allocation)
{
    const JobSettings& job = allocation.settings.job;
    const TaskSettings& task = allocation.settings.task;
    const qint64 processes = std::max(allocation.processes(), 1);
    const auto escapeMacros = [](QString text) { return text.replace("$", "$(DOLLAR)"); };
    QStringList lines = QStringList{"job_max_vacate_time=30"} + allocation.settings.scheduler.submitArguments;
    lines << QString("request_cpus=%1").arg(processes * task.cpus.value_or(1));
    if (task.memory)
        lines << QString("request_memory=%1MB").arg(processes * toMebibytes(*task.memory));
    if (task.gpuCount() > 0)
        lines << QString("request_gpus=%1").arg(processes * task.gpuCount());
    if (task.gpus.contains(':'))
        lines << QString(R"(require_gpus=regexp("%1", DeviceName, "i"))").arg(task.gpus.section(':', 0, 0));
    if (!job.account.isEmpty())
        lines << "accounting_group=" + escapeMacros(job.account);
    if (!job.email.isEmpty())
        lines << "notify_user=" + job.email << "notification=Complete";
    lines << allocation.arguments;
    // allowed_execute_duration would only hold the job, and a release would restart it.
    if (const auto limit = getTimeLimit(allocation))
        lines << QString("MY.BatchdeckTimeLimit=%1").arg(limit->count())
              << "periodic_remove=JobStatus == 2 && time() - EnteredCurrentStatus > BatchdeckTimeLimit";
    if (allocation.hold)
        lines << "hold=true";
    // HTCondor signals only a job's first process; "timeout 0" forwards the signals without a time limit.
    return lines
           << "batch_name=" + sanitizeJobName(allocation.name, 64) << "executable=/usr/bin/env"
           << QString("arguments=timeout 0 /bin/bash -l %1 $(Cluster) $(Process)").arg(Scheduler::scriptFile)
           << "transfer_executable=false"
           << "should_transfer_files=NO" << QString("output=") + Scheduler::logFile
           << QString("error=") + Scheduler::logFile << "getenv=HOME,USER,LANG,BATCHDECK_PATH";
}

class HtCondor : public Scheduler {
public:
    HtCondor()
        : Scheduler({.type = "htcondor",
                     .title = "HTCondor",
                     .exampleSubmitArgument = "request_disk=2GB",
                     .omittedFieldKeys = {"job.queue"}})
    {
    }

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings&) const override
    {
        // Dependencies require DAGMan, and multi-node jobs require a dedicated scheduler.
        return {.id = "$1",
                .element = "$(($2 + 1))",
                .throttlesArrays = false,
                .spansNodes = false,
                .firstElementIndex = 0};
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override
    {
        return buildWhichCommand("condor_submit");
    }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        static const QRegularExpression reserved(
            R"(^(?![\w.]+\s*=)|\\$|^(executable|arguments|initial_?dir|output|error|batch_name|universe|getenv|hold|)"
            R"(periodic_remove|should_transfer_files|transfer_executable|max_materialize|max_idle)\s*=)",
            QRegularExpression::CaseInsensitiveOption);
        if (allocation.nodes > 1)
            return fail(Error::BadInput, tr("On HTCondor, all the ranks of a job run on one machine."),
                        tr("Omit the number of nodes."));
        return checkReservedArguments(allocation, reserved).transform_error([](Error error) {
            error.hint = tr("Give submit file lines that request resources or set attributes, such as "
                            "request_disk=2GB or MY.Name=1.");
            return error;
        });
    }

    // HTCondor reads no directives; these comments only record the request.
    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation, const QString&) const override
    {
        return buildSubmitDescription(allocation).replaceInStrings(QRegularExpression("^"), "# ");
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation, const QString&) const override
    {
        return Command{{"condor_submit", "-terse"}}
               << buildSubmitDescription(allocation)
               << QStringList{"/dev/null", "-queue", QString::number(std::max(allocation.elements, 1))};
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings&, int status,
                                           const QString& reply) const override
    {
        return getReplyClassifier().classifySubmitReply(status, reply);
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation&) const override
    {
        return {"mpirun", listOversubscribeVariables()};
    }

    [[nodiscard]] QueryFor<ClusterInfo> buildClusterInfoQuery(const SchedulerSettings&) const override
    {
        return {{{"condor_status", "-json", "-attributes", slotAttributes}}, parseClusterInfo};
    }

    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override
    {
        return buildNumberQuery({{"condor_config_val", "MAX_JOBS_PER_SUBMISSION"}}, {}, allocation.elements);
    }

    [[nodiscard]] QStringList buildNodeArguments(const QString& name) const override
    {
        return {QString(R"(requirements=Machine == "%1")").arg(name)};
    }

    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings&) const override
    {
        return {{{"condor_q", "-json", "-attributes", jobAttributes}, R"("$@" "$USER")"}, parseQueue};
    }

    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings&) const override
    {
        return {{{"condor_q", "-allusers", "-json", "-attributes", jobAttributes}}, parseQueue};
    }

    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings&, const QStringList& ids) const override
    {
        return {{{"timeout", "30", "condor_history", "-json", "-attributes", jobAttributes, "-constraint",
                  QString("member(ClusterId, {%1})").arg(ids.join(','))}},
                parseHistory};
    }

    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings&, Seconds lookback) const override
    {
        return {{{"timeout", "30", "condor_history", "-json", "-attributes", jobAttributes, "-since",
                  QString("EnteredCurrentStatus < time() - %1").arg(lookback.count())},
                 R"("$@" "$USER")"},
                parseHistory};
    }

    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings& settings,
                                                  const JobStatus& job) const override
    {
        return {isActive(job.state) ? Command{{"condor_q", "-json", "-attributes", jobAttributes, job.id}}
                                    : buildHistoryQuery(settings, {job.id}).command,
                parseUsage};
    }

    [[nodiscard]] std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& job,
                                                                       int task) const override
    {
        if (!job.isArray())
            return {};
        const Command taskCommand{
            {QString("%1.%2").arg(job.id).arg(task), jobAttributes},
            R"(condor_q -json -attributes "$2" "$1" | grep . || condor_history -json -limit 1 -attributes "$2" "$1")"};
        return QueryFor<LogPaths>{taskCommand, [](const Reply& reply) {
                                      return parseHistory(reply).transform([](const Listing& found) {
                                          const JobStatus row =
                                              found.jobs.empty() ? JobStatus() : found.jobs.front();
                                          return LogPaths{row.outputPath, row.errorPath};
                                      });
                                  }};
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings&, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override
    {
        // Holding a running task would kill it.
        if (action == Action::Hold)
            return getReplyClassifier().buildCheckedQuery(
                {{"condor_hold", "-constraint",
                  QString("JobStatus == 1 && member(ClusterId, {%1})").arg(ids.join(','))}});
        if (action == Action::Cancel || action == Action::Release)
            return getReplyClassifier().buildCheckedQuery(
                Command{{action == Action::Cancel ? "condor_rm" : "condor_release"}} << ids);
        const qint64 priority = computeReorderPriority(action, pendingQueue);
        return getReplyClassifier().buildCheckedQuery(
            Command{{"condor_prio", "-p", QString::number(priority)}} << ids);
    }
};

} // namespace
} // namespace bd::htcondor

std::shared_ptr<const bd::Scheduler> bd::makeHtCondor()
{
    return std::make_shared<htcondor::HtCondor>();
}
