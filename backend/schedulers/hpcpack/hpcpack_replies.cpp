#include "backend/schedulers/hpcpack/hpcpack_replies.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/records.h"

namespace bd::hpcpack {
namespace {

// HPC Pack has no queues, so the cluster is presented as one queue.
constexpr auto onlyQueue = "cluster";

QStringList readBlocks(const QByteArray& bytes, const RecordHandler& handleRecord)
{
    static const QRegularExpression pair(R"(^([A-Za-z][\w ]*?)\s*:\s*(.*)$)");
    // A listing ends with a count of its jobs.
    static const QRegularExpression divider(R"(^$|^\d+ (active )?(job|node))",
                                            QRegularExpression::CaseInsensitiveOption);
    return readPairRecords(bytes, pair, divider, handleRecord);
}

void setOutcome(JobStatus& job, const QString& message)
{
    static const QRegularExpression timeLimitMessage("run ?time|maximum run",
                                                     QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression taskFailed(R"(tasks? .*fail)", QRegularExpression::CaseInsensitiveOption);
    if (job.state == State::Finished) {
        job.exitCode = 0;
    } else if (message.contains(timeLimitMessage)) {
        job.state = State::Failed;
        job.reason = makeTimeLimitReason(job.timeLimit);
    } else if (job.state == State::Failed) {
        // The actual exit code belongs to the task, and is in the job's event log.
        job.exitCode = message.isEmpty() || message.contains(taskFailed) ? std::optional(1) : std::nullopt;
        job.reason = {message};
    }
}

void setState(JobStatus& job, const Attributes& row)
{
    static const QHash<QString, State> states{{"Configuring", State::Queued},
                                              {"Not_Submitted", State::Queued},
                                              {"Submitted", State::Queued},
                                              {"Validating", State::Queued},
                                              {"ExternalValidation", State::Queued},
                                              {"Queued", State::Queued},
                                              {"Running", State::Running},
                                              {"Finishing", State::Finishing},
                                              {"Canceling", State::Finishing},
                                              {"Finished", State::Finished},
                                              {"Failed", State::Failed},
                                              {"Canceled", State::Cancelled},
                                              {"Cancelled", State::Cancelled}};
    job.state = states.value(job.nativeState, State::Unknown);
    const QString reason = row["PendingReason"];
    if (job.state == State::Unknown) {
        job.reason = makeUnknownStateReason("HPC Pack", job.nativeState);
    } else if (isTerminalState(job.state)) {
        setOutcome(job, row["ErrorMessage"]);
    } else if (job.state == State::Queued && row["IsHeld"] == "True") {
        job.state = State::Held;
        job.reason = makeUserHoldReason();
    } else if (job.state == State::Queued && !reason.isEmpty() && reason != "None") {
        job.reason = {tr("Waiting: %1").arg(reason)};
    }
    if (row["JobType"] == "Service" || row["JobType"] == "Broker") {
        const QString serviceLabel = QString(tr("SOA service job") + ' ' + row["ServiceName"]).trimmed();
        job.reason = job.reason.text.isEmpty() ? StatusReason{serviceLabel}
                                               : StatusReason{serviceLabel + ". " + job.reason.text,
                                                              job.reason.hint, job.reason.code};
    }
}

qint64 parsePriority(const Attributes& row)
{
    static const QStringList names{"Lowest", "BelowNormal", "Normal", "AboveNormal", "Highest"};
    return row.contains("ExpandedPriority") ? row["ExpandedPriority"].toInt()
                                            : names.indexOf(row["Priority"]) * 1000;
}

} // namespace

const ReplyClassifier& getReplyClassifier()
{
    static const ReplyClassifier instance(
        "HPC Pack", R"(^Job has been submitted\. ID: (\d+)\.?\s*$)",
        "No connection could be made|Could not connect|Unable to connect|No such host",
        "job id is not valid|specified job .*(not exist|invalid)|already (been )?(cancel|finish)");
    return instance;
}

Result<Listing> parseJobs(const Reply& reply)
{
    ListingBuilder listing;
    listing.skipUnparsedLines(readBlocks(reply.out, [&](const Attributes& row) {
        JobStatus job{.id = row.value("Id", row["Job ID"]),
                      .name = row["Name"],
                      .user = row["Owner"].section('\\', -1),
                      .queue = onlyQueue,
                      .nativeState = row.value("State", row["Status"]),
                      .submitted = parseTimestamp(row["SubmitTime"]),
                      .timeLimit = row["RuntimeSeconds"].toUInt(),
                      .cpus = row["MinCores"].toInt(),
                      .nodes = row["AllocatedNodes"]};
        // A localized Windows prints other labels.
        if (job.id.isEmpty() || job.nativeState.isEmpty())
            return listing.skipUnparsedLines({QStringList(row.keys() + row.values()).join(' ')});
        setState(job, row);
        job.started =
            job.state == State::Queued || job.state == State::Held ? 0 : parseTimestamp(row["StartTime"]);
        job.ended = isTerminalState(job.state) ? parseTimestamp(row["EndTime"]) : 0;
        const auto count = [&](const char* label) { return std::clamp(row[label].toInt(), 0, 10'000'000); };
        if (count("TaskCount") > 1) {
            job.array = {count("TaskCount"), count("FinishedTaskCount"), count("FailedTaskCount"),
                         count("RunningTaskCount")};
            job.array.total = std::max(job.array.total, job.array.total - job.array.waiting());
            job.array.held = job.state == State::Held ? job.array.waiting() : 0;
        }
        listing.add(std::move(job), {}, parsePriority(row));
    }));
    return getReplyClassifier().checkListing(listing.finishByPriority(), reply, "job");
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply)
{
    static const QRegularExpression core(R"(^(\S+) - \d+ +(\w+))", QRegularExpression::MultilineOption);
    const QByteArrayList parts = reply.out.split('\0');
    QMap<QString, Node> nodes;
    for (const auto& match : core.globalMatch(QString::fromUtf8(parts.first()))) {
        Node& node = nodes[match.captured(1)];
        ++node.cpus.total;
        node.cpus.used += match.captured(2).startsWith("Task") || match.captured(2).startsWith("Job") ? 1 : 0;
        node.state = match.captured(2) == "Offline" || match.captured(2) == "Draining"
                         ? Node::Drained
                         : Node::getState(node.cpus);
    }
    readBlocks(parts.value(1), [&](const Attributes& row) {
        const QString name = row.value("Node Name", row["Name"]);
        if (name.isEmpty())
            return;
        Node& node = nodes[name];
        node.nativeState = row["State"];
        if (QStringList(row.values()).contains("Unreachable") || row["Reachable"] == "False")
            node.state = Node::Unreachable;
        else if (node.nativeState == "Offline" || node.nativeState == "Draining")
            node.state = Node::Drained;
    });
    ClusterInfo clusterInfo{.queues = {{onlyQueue, true}}, .countsGpus = false};
    for (const auto& [name, node] : nodes.asKeyValueRange())
        clusterInfo.nodes.emplace_back(node).name = name;
    clusterInfo.fillQueues();
    return getReplyClassifier().check(reply, "node", !clusterInfo.nodes.empty()).transform([&] {
        return clusterInfo;
    });
}

} // namespace bd::hpcpack
