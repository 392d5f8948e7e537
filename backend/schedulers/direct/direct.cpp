#include "backend/schedulers/direct/direct.h"

#include "backend/model/task_ranges.h"
#include "backend/schedulers/shared/options.h"
#include <QRegularExpression>
#include <QThread>

namespace bd {
namespace {

Command buildDirectCommand(const SchedulerSettings& settings, const char* action)
{
    static const QString script = loadShellScript("direct").text;
    return {{"bash", "-c", script, "direct", action, remotePath(settings.storage),
             QString::number(settings.maxWorkers.value_or(0))}};
}

void setOutcome(JobStatus& job, bool hasDependencies)
{
    const QString& nativeState = job.nativeState;
    job.state = State::Failed;
    if (nativeState == "waiting" && hasDependencies) {
        job.state = State::Queued;
        job.reason = makeDependencyWaitReason();
    } else if (nativeState == "forsaken") {
        job.state = State::Cancelled;
        job.reason = makeDependencyFailureReason();
    } else if (nativeState == "waiting") {
        job.state = State::Queued;
        job.reason = {tr("Waiting for a free worker"),
                      tr("It starts when enough of the running jobs have ended.")};
    } else if (nativeState == "held") {
        job.state = State::Held;
        job.reason = makeUserHoldReason();
    } else if (nativeState == "running") {
        job.state = State::Running;
    } else if (nativeState == "stopping") {
        job.state = State::Finishing;
    } else if (nativeState == "cancelled") {
        job.state = State::Cancelled;
    } else if (nativeState == "timeout") {
        job.reason = makeTimeLimitReason(job.timeLimit);
    } else if (nativeState == "interrupted") {
        job.reason = {
            tr("Interrupted: the computer was shut down, or the job’s supervisor or directory was removed")};
        job.reason.hint = tr("Submit it again.");
    } else if (job.exitCode) {
        setExitStatus(job, *job.exitCode);
    }
}

constexpr QLatin1String controlSuffix("/.batchdeck");

using DirectEntry = QHash<QString, QString>;

// Parses lines of "KEY VALUE". The key "job" starts an entry, and a later value replaces an earlier one. The
// first entry describes the host.
Result<std::vector<DirectEntry>> parseDirectEntries(const Reply& reply)
{
    if (reply.status != 0 || !reply.out.endsWith("end\n")) {
        return fail(
            Error::Failed, tr("The queue cannot be read: %1").arg(reply.combinedOutput().section('\n', 0, 0)),
            tr("The direct scheduler needs bash, flock and setsid, and a writable storage directory."),
            reply.combinedOutput());
    }
    std::vector<DirectEntry> entries(1);
    for (const QString& line : QString::fromUtf8(reply.out).split('\n')) {
        if (line.startsWith("job "))
            entries.emplace_back();
        entries.back()[line.section(' ', 0, 0)] = line.section(' ', 1);
    }
    return entries;
}

Result<ClusterInfo> parseHost(const Reply& reply)
{
    return parseDirectEntries(reply).transform([](const std::vector<DirectEntry>& entries) {
        const DirectEntry& host = entries.front();
        Node node{.name = host["host"],
                  .queues = {"direct"},
                  .cpus = {0, host["limit"].toInt()},
                  .memory = {host["memory"].toLongLong()}};
        for (const DirectEntry& running : std::span(entries).subspan(1))
            node.cpus.used += running["workers"].toInt();
        node.state = Node::getState(node.cpus);
        ClusterInfo clusterInfo{.queues = {{.name = "direct", .isDefault = true, .maxCpus = node.cpus.total}},
                                .nodes = {node}};
        if (const QString submitProgram = host["submitter"]; !submitProgram.isEmpty())
            clusterInfo.warning =
                tr("This host has %1, so it may be a cluster’s login node, where sites forbid computing.")
                    .arg(submitProgram);
        return clusterInfo;
    });
}

// Returns one row per array element.
Result<Listing> parseElements(const Reply& reply)
{
    const auto entries = parseDirectEntries(reply);
    if (!entries)
        return fail(entries);
    const DirectEntry& header = entries->front();
    Listing listing{.workerLimit = header["limit"].toInt()};
    for (const DirectEntry& entry : std::span(*entries).subspan(1)) {
        JobStatus job{.id = entry["job"],
                      .name = entry["name"],
                      .user = header["user"],
                      .queue = "direct",
                      .nativeState = entry["state"],
                      .submitted = entry["submitted"].toLongLong(),
                      .started = entry["started"].toLongLong(),
                      .ended = entry["ended"].toLongLong(),
                      .timeLimit = entry["seconds"].toLongLong(),
                      .cpus = entry["workers"].toInt(),
                      .nodes = entry.contains("started") ? header["host"] : QString(),
                      .workdir = entry["folder"]};
        job.workdir.chop(job.workdir.endsWith(controlSuffix) ? controlSuffix.size() : 0);
        if (entry.contains("exit"))
            job.exitCode = entry["exit"].toInt();
        setOutcome(job, !entry["after"].isEmpty() || !entry["any"].isEmpty());
        job.array.total = entry["elements"].toInt() > 0 ? 1 : 0;
        // If a full disk prevented writing the final state, the job's event log supplies it.
        if (!job.nativeState.isEmpty())
            listing.jobs.push_back(job);
    }
    return listing;
}

Result<Listing> parseListing(const Reply& reply)
{
    return parseElements(reply).transform([](Listing listing) {
        ArrayMerger arrays;
        for (JobStatus& row : std::exchange(listing.jobs, {})) {
            if (row.isArray())
                arrays.add(listing.jobs, std::move(row), 1);
            else
                listing.jobs.push_back(std::move(row));
        }
        return listing;
    });
}

} // namespace

Direct::Direct()
    : Scheduler({.type = "direct",
                 .title = tr("Direct"),
                 .minPollInterval = Milliseconds(10),
                 .runsOnHost = true,
                 .isPollingFree = true,
                 .omittedFieldKeys = {"scheduler.submit_arguments", "job.queue", "job.account", "job.email",
                                      "task.memory", "task.gpus"}})
{
}

Capabilities Direct::getCapabilities(const SchedulerSettings&) const
{
    return {.id = "$BATCHDECK_DIRECT_ID", .dependencySupport = Capabilities::AfterOkOrCancel};
}

Result<> Direct::check(const Allocation& allocation) const
{
    const int cpus = allocation.cpus();
    // The limit of a remote host is unknown here; direct.sh checks it.
    const int defaultLimit =
        allocation.settings.connection.isLocal() ? std::max(QThread::idealThreadCount(), 4) : cpus;
    if (const int limit = allocation.settings.scheduler.maxWorkers.value_or(defaultLimit); cpus > limit) {
        return fail(Error::BadInput,
                    tr("The job requests %1 CPUs, but the profile allows %2 workers.").arg(cpus).arg(limit),
                    tr("Request fewer, or raise scheduler.max_workers."));
    }
    return {};
}

Command Direct::buildSubmitCommand(const Allocation& allocation, const QString&) const
{
    const Profile& settings = allocation.settings;
    return buildDirectCommand(settings.scheduler, "submit")
           << QStringList{QString::number(allocation.cpus()),
                          QString::number(settings.job.timeLimit.value_or(Seconds(0)).count()),
                          allocation.name.simplified(),
                          QString::number(allocation.elements),
                          allocation.hold ? "held" : "waiting",
                          allocation.after.join(' '),
                          allocation.afterAny.join(' ')};
}

SubmitResult Direct::parseSubmit(const SchedulerSettings&, int status, const QString& reply) const
{
    static const QRegularExpression accepted(R"(^accepted (\d+)$)", QRegularExpression::MultilineOption);
    if (const auto match = accepted.match(reply); match.hasMatch())
        return {SubmitResult::Accepted, match.captured(1)};
    return {status > 128 ? SubmitResult::Indeterminate : SubmitResult::Rejected,
            {},
            {Error::Failed, tr("The job was not queued: %1").arg(reply.section('\n', -1)), {}, reply}};
}

Scheduler::ParallelStart Direct::getParallelStart(const Allocation&) const
{
    // In a container, the user is root.
    return {"mpirun", QStringList{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                  "OMPI_MCA_mpi_yield_when_idle=1"} +
                          listOversubscribeVariables()};
}

QueryFor<ClusterInfo> Direct::buildClusterInfoQuery(const SchedulerSettings& settings) const
{
    return {buildDirectCommand(settings, "facts"), parseHost};
}

Query Direct::buildQueueQuery(const SchedulerSettings& settings) const
{
    return {buildDirectCommand(settings, "list"), parseListing};
}

Query Direct::buildHistoryQuery(const SchedulerSettings& settings, const QStringList& ids) const
{
    return {buildDirectCommand(settings, "history") << ids, parseListing};
}

Query Direct::buildRecentHistoryQuery(const SchedulerSettings& settings, Seconds lookback) const
{
    return {buildDirectCommand(settings, "recent") << QStringList{QString::number(lookback.count() / 60 + 1)},
            parseListing};
}

QueryFor<Usage> Direct::buildUsageQuery(const SchedulerSettings& settings, const JobStatus& job) const
{
    return {buildDirectCommand(settings, "usage") << QStringList{job.id}, [](const Reply& reply) {
                return parseDirectEntries(reply).transform([](const std::vector<DirectEntry>& entries) {
                    Usage usage;
                    for (const DirectEntry& entry : entries) {
                        if (entry.contains("ticks"))
                            usage.add(entry["workers"].toInt(),
                                      entry["ended"].toLongLong() - entry["started"].toLongLong(),
                                      entry["ticks"].toDouble() / 100, {entry["peak"].toLongLong()});
                    }
                    return usage;
                });
            }};
}

QueryFor<PendingQueue> Direct::buildPendingQueueQuery(const SchedulerSettings& settings) const
{
    return {buildDirectCommand(settings, "list"), [](const Reply& reply) {
                return parseElements(reply).transform([](const Listing& listing) {
                    PendingQueue pendingQueue;
                    for (const JobStatus& job : listing.jobs) {
                        if (job.started == 0)
                            pendingQueue.push_back({.id = job.id, .isHeld = job.state == State::Held});
                    }
                    return pendingQueue;
                });
            }};
}

QueryFor<void> Direct::buildActionQuery(const SchedulerSettings& settings, Action::Type action,
                                        const QStringList& ids, const PendingQueue&) const
{
    static const QMap<Action::Type, const char*> commands{{Action::Cancel, "cancel"},
                                                          {Action::Hold, "hold"},
                                                          {Action::Release, "release"},
                                                          {Action::Promote, "promote"},
                                                          {Action::Demote, "demote"}};
    return {buildDirectCommand(settings, commands[action]) << ids,
            [](const Reply& reply) { return parseDirectEntries(reply).transform([](const auto&) {}); }};
}

} // namespace bd
