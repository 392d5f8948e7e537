#include "backend/schedulers/htcondor/htcondor_replies.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/records.h"

namespace bd::htcondor {
namespace {

// HTCondor has no queues, so the pool is presented as one queue.
constexpr auto onlyQueue = "pool";

enum Status { Idle = 1, Running, Removed, Completed, Held, TransferringOutput, Suspended };

void setState(JobStatus& job, const Attributes& ad, bool isInQueue)
{
    static const QStringList names{
        "Idle", "Running", "Removed", "Completed", "Held", "Transferring output", "Suspended"};
    static constexpr std::array states{State::Queued, State::Running,   State::Cancelled, State::Failed,
                                       State::Held,   State::Finishing, State::Suspended};
    const int status = ad["JobStatus"].toInt();
    if (status < Idle || status > Suspended) {
        job.nativeState = ad["JobStatus"];
        {
            job.reason = makeUnknownStateReason("HTCondor", job.nativeState);
            return;
        }
    }
    job.nativeState = names[status - 1];
    job.state = states.at(status - 1);
    const int holdCode = ad["HoldReasonCode"].toInt();
    if (status == Idle) {
        job.reason = {tr("Waiting for a matching machine"),
                      tr("If it never starts, “condor_q -better-analyze %1” shows why.").arg(job.id)};
    } else if (status == Held) {
        job.reason =
            holdCode == 1 || holdCode == 15
                ? makeUserHoldReason()
                : StatusReason{tr("Held by HTCondor: %1").arg(ad["HoldReason"]),
                               holdCode == 34 ? tr("Cancel it, and request more memory.")
                                              : tr("Fix the cause and release the job, or cancel it.")};
    } else if (status == Completed && (ad["ExitBySignal"] == "true" || ad.contains("ExitCode"))) {
        setExitStatus(job, ad["ExitBySignal"] == "true" ? 128 + ad["ExitSignal"].toUShort()
                                                        : ad["ExitCode"].toInt());
    } else if (status == Removed && isInQueue) {
        job.state = State::Finishing;
    } else if (const QString removeReason = ad["RemoveReason"];
               status == Removed && !removeReason.isEmpty() && !removeReason.contains("condor_rm")) {
        job.state = State::Failed;
        job.reason = removeReason.contains("BatchdeckTimeLimit")
                         ? makeTimeLimitReason(job.timeLimit)
                         : StatusReason{tr("Removed by HTCondor: %1").arg(removeReason)};
    }
}

Result<Listing> parseAds(const Reply& reply, const QString& program)
{
    ListingBuilder listing;
    listing.skipUnparsedLines(readJsonRecords(reply.out, {}, [&](const Attributes& ad) {
        const auto resolvePath = [&](const QString& path) -> QString {
            return path == "/dev/null"                      ? QString()
                   : path.startsWith('/') || path.isEmpty() ? path
                                                            : ad["Iwd"] + '/' + path;
        };
        JobStatus job{.id = ad["ClusterId"],
                      .name = ad.value("JobBatchName", ad["Cmd"].section('/', -1)),
                      .user = ad["Owner"],
                      .queue = onlyQueue,
                      .submitted = parseTimestamp(ad["QDate"]),
                      .timeLimit = ad["BatchdeckTimeLimit"].toUInt(),
                      .cpus = ad["RequestCpus"].toInt(),
                      .workdir = ad["Iwd"],
                      .outputPath = resolvePath(ad["Out"]),
                      .errorPath = resolvePath(ad["Err"])};
        setState(job, ad, program == "condor_q");
        // A requeued job keeps the start time and host of its previous run.
        if (job.state != State::Queued && job.state != State::Held) {
            job.started = parseTimestamp(ad["JobCurrentStartDate"]);
            job.nodes = ad.value("RemoteHost", ad["LastRemoteHost"]).section('@', -1);
        }
        job.ended = isTerminalState(job.state) ? parseTimestamp(ad["EnteredCurrentStatus"]) : 0;
        const bool isArray = ad["TotalSubmitProcs"].toInt() > 1 || ad["ProcId"].toInt() > 0;
        listing.add(std::move(job), isArray ? ad.value("ProcId", "0") : QString(), ad["JobPrio"].toInt());
    }));
    Listing result = listing.finishByPriority();
    result.listsOnlyCompletedTasks = true;
    return getReplyClassifier().checkListing(std::move(result), reply, program);
}

} // namespace

const ReplyClassifier& getReplyClassifier()
{
    static const ReplyClassifier instance(
        "HTCondor", R"(^(\d+)\.\d+ - \d+\.\d+\s*$)",
        "Failed to (connect|fetch ads)|Can't (find address|connect)|CEDAR:6001|communication error",
        "Couldn't find/\\w+ all jobs|not found");
    return instance;
}

Result<Listing> parseQueue(const Reply& reply)
{
    return parseAds(reply, "condor_q");
}

Result<Listing> parseHistory(const Reply& reply)
{
    if (reply.status == 127 || reply.err.contains("No history file is defined"))
        return Listing{.hasAccounting = false};
    return parseAds(reply, "condor_history");
}

Result<Usage> parseUsage(const Reply& reply)
{
    Usage usage;
    readJsonRecords(reply.out, {}, [&](const Attributes& ad) {
        const qint64 started = parseTimestamp(ad["JobCurrentStartDate"]);
        usage.add(
            ad["RequestCpus"].toInt(), started > 0 ? parseTimestamp(ad["EnteredCurrentStatus"]) - started : 0,
            ad["RemoteUserCpu"].toDouble() + ad["RemoteSysCpu"].toDouble(), {ad["ResidentSetSize"].toUInt()});
        usage.allocatedMemory.kibibytes = qint64(ad["RequestMemory"].toUInt()) * 1024;
    });
    return usage;
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply)
{
    ClusterInfo clusterInfo{.queues = {{onlyQueue, true}}};
    QHash<QString, size_t> nodeIndexByName;
    // A machine has an ad for each of its slots.
    readJsonRecords(reply.out, {}, [&](const Attributes& slot) {
        if (!nodeIndexByName.contains(slot["Machine"])) {
            nodeIndexByName.insert(slot["Machine"], clusterInfo.nodes.size());
            clusterInfo.nodes.push_back({.name = slot["Machine"],
                                         .nativeState = slot["State"],
                                         .cpus = {0, slot["TotalCpus"].toUShort()},
                                         .gpus = {0, slot["TotalGPUs"].toUShort()},
                                         .memory = {qint64(slot["TotalMemory"].toUInt()) * 1024}});
        }
        Node& node = clusterInfo.nodes[nodeIndexByName[slot["Machine"]]];
        if (slot["State"] == "Claimed" || slot["State"] == "Preempting") {
            node.cpus.used = std::min(node.cpus.used + slot["Cpus"].toUShort(), node.cpus.total);
            node.gpus.used = std::min(node.gpus.used + slot["GPUs"].toUShort(), node.gpus.total);
        }
        node.state = slot["State"] == "Drained" || node.state == Node::Drained ? Node::Drained
                     : slot["State"] == "Owner"                                ? Node::Reserved
                                                                               : Node::getState(node.cpus);
        clusterInfo.version = slot["CondorVersion"].section(' ', 1, 1);
    });
    clusterInfo.fillQueues();
    return getReplyClassifier().check(reply, "condor_status", !clusterInfo.nodes.empty()).transform([&] {
        return clusterInfo;
    });
}

} // namespace bd::htcondor
