#include "backend/schedulers/lsf/lsf_replies.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/records.h"

namespace bd::lsf {
namespace {

// EXIT_REASON is a keyword such as TERM_RUNLIMIT and its description. It is empty if the job exited by
// itself.
void setFailure(JobStatus& job, const Attributes& row)
{
    const QString reason = row["EXIT_REASON"];
    const auto reasonMatches = [&](const char* pattern) {
        return reason.contains(QRegularExpression(pattern));
    };
    job.state = State::Failed;
    if (reason.isEmpty() || reason.contains("TERM_UNKNOWN")) {
        if (const int code = row["EXIT_CODE"].toInt(); code > 0)
            setExitStatus(job, code);
    } else if (reasonMatches("TERM_(FORCE_)?(OWNER|ADMIN)|TERM_BUCKET_KILL|killed by (owner|root)")) {
        job.state = State::Cancelled;
    } else if (reasonMatches("TERM_ORPHAN")) {
        job.state = State::Cancelled;
        job.reason = makeDependencyFailureReason();
    } else {
        job.reason = reasonMatches("TERM_RUNLIMIT|run time limit") ? makeTimeLimitReason(job.timeLimit)
                     : reasonMatches("TERM_MEMLIMIT|memory usage limit")
                         ? makeOutOfMemoryReason()
                         : StatusReason{tr("Stopped by LSF: %1").arg(reason.section(": ", -1))};
    }
}

StatusReason makePendingReason(const QString& reasons)
{
    const QString first = reasons.section(';', 0, 0).trimmed();
    if (first.startsWith("Dependency condition invalid"))
        return {tr("Will never start: its dependency failed"), tr("Cancel it.")};
    if (first.contains("dependency condition", Qt::CaseInsensitive))
        return makeDependencyWaitReason();
    if (first.contains("no suitable hosts"))
        return {tr("Waiting: no host has the requested resources"),
                tr("Request less, or choose another queue.")};
    if (first.contains("job array has reached"))
        return {tr("Waiting: array task limit reached")};
    return {first.isEmpty() || first.startsWith("New job") ? QString() : tr("Waiting: %1").arg(first)};
}

void setState(JobStatus& job, const Attributes& row)
{
    static const QHash<QString, State> states{
        {"PEND", State::Queued},     {"PROV", State::Queued},     {"WAIT", State::Queued},
        {"PSUSP", State::Held},      {"RUN", State::Running},     {"UNKWN", State::Running},
        {"USUSP", State::Suspended}, {"SSUSP", State::Suspended}, {"ZOMBI", State::Finishing},
        {"DONE", State::Finished},   {"PDONE", State::Finished},  {"EXIT", State::Failed}};
    job.state = states.value(job.nativeState, State::Unknown);
    if (job.state == State::Finished)
        job.exitCode = 0;
    else if (job.state == State::Failed)
        setFailure(job, row);
    else if (job.state == State::Queued)
        job.reason = makePendingReason(row["PEND_REASON"]);
    else if (job.state == State::Held)
        job.reason = makeUserHoldReason();
    else if (job.state == State::Unknown)
        job.reason = makeUnknownStateReason("LSF", job.nativeState);
    else if (job.nativeState == "UNKWN")
        job.reason = {tr("LSF has lost contact with its host"),
                      tr("Wait for the host to recover, or cancel the job.")};
}

// The limit is in clock format with -hms, or else in minutes, as in 10.0 or 10.0/host.
qint64 parseTimeLimit(const QString& text)
{
    return parseSeconds(text) * (text.contains(':') ? 1 : 60);
}

// Parses a list such as 4*n1:n2:n2.
QString parseHosts(const QString& hostList)
{
    QStringList hosts;
    for (const QString& entry : hostList.split(':', Qt::SkipEmptyParts))
        hosts << entry.section('*', -1);
    hosts.removeDuplicates();
    return hosts.join(',');
}

Node::State mapNodeState(const QString& status, ResourceCount cpus)
{
    if (status == "unreach" || status == "closed_LIM")
        return Node::Unreachable;
    if (status == "unavail" || status == "unlicensed")
        return Node::Down;
    if (status == "closed_Adm" || status == "closed_Lock" || status == "closed_Wind")
        return Node::Drained;
    return status.startsWith("closed") ? Node::Full : Node::getState(cpus);
}

} // namespace

const ReplyClassifier& getReplyClassifier()
{
    static const ReplyClassifier instance(
        "LSF", R"(^Job <(\d+)> is submitted)",
        "LSF is down|Cannot connect to LSF|batch system daemon not responding|LIM is down|"
        "LSF daemon .* not responding",
        "No (\\w+ )?job found|is not found|has already finished|is being terminated|No matching job");
    return instance;
}

Result<Listing> parseJobs(const Reply& reply)
{
    ListingBuilder listing;
    listing.skipUnparsedLines(readJsonRecords(reply.out, "RECORDS", [&](const Attributes& row) {
        if (row.contains("ERROR"))
            return row["ERROR"].contains("found") ? void() : listing.skip(row["ERROR"]);
        const QString task = row["JOBINDEX"].toInt() > 0 ? row["JOBINDEX"] : QString();
        JobStatus job{.id = row["JOBID"],
                      .name = task.isEmpty() ? row["JOB_NAME"] : row["JOB_NAME"].section('[', 0, 0),
                      .user = row["USER"],
                      .queue = row["QUEUE"],
                      .nativeState = row["STAT"],
                      .submitted = parseTimestamp(row["SUBMIT_TIME"]),
                      .timeLimit = parseTimeLimit(row["RUNTIMELIMIT"]),
                      .cpus = row["NREQ_SLOT"].toInt(),
                      .nodes = parseHosts(row["EXEC_HOST"]),
                      .workdir =
                          row["SUB_CWD"].startsWith("$HOME") ? '~' + row["SUB_CWD"].mid(5) : row["SUB_CWD"]};
        const auto resolvePath = [&](const QString& path) -> QString {
            return path.startsWith('/') || path.isEmpty() ? path : job.workdir + '/' + path;
        };
        job.outputPath = resolvePath(row["OUTPUT_FILE"]);
        job.errorPath = resolvePath(row["ERROR_FILE"]);
        setState(job, row);
        // These times are estimates until the job starts or ends.
        if (job.state != State::Queued && job.state != State::Held)
            job.started = parseTimestamp(row["START_TIME"]);
        if (isTerminalState(job.state))
            job.ended = parseTimestamp(row["FINISH_TIME"]);
        listing.add(std::move(job), task);
    }));
    return getReplyClassifier().checkListing(listing.finish(), reply, "bjobs");
}

Result<Usage> parseUsage(const Reply& reply)
{
    Usage usage;
    readJsonRecords(reply.out, "RECORDS", [&](const Attributes& row) {
        usage.add(std::max(row["NREQ_SLOT"].toInt(), 1), parseSeconds(row["RUN_TIME"]),
                  double(parseSeconds(row["CPU_USED"])), parseSizeField(row["MAX_MEM"]));
    });
    return usage;
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply)
{
    static const QRegularExpression version(R"(LSF\D*(\d[\d.]*))");
    static const QRegularExpression defaultQueuePattern(R"(Default Queues:\s*(\S+))");
    const QByteArrayList parts = reply.out.split('\0');
    const QString site = QString::fromUtf8(parts.value(2));
    const QString defaultQueue = defaultQueuePattern.match(site).captured(1);
    ClusterInfo clusterInfo{.version = version.match(site).captured(1), .countsGpus = false};
    readJsonRecords(parts.first(), "RECORDS", [&](const Attributes& host) {
        const ResourceCount cpus{host["NJOBS"].toUShort(), host["MAX"].toUShort()};
        clusterInfo.nodes.push_back({.name = host["HOST_NAME"],
                                     .state = mapNodeState(host["STATUS"], cpus),
                                     .nativeState = host["STATUS"],
                                     .cpus = cpus});
    });
    readJsonRecords(parts.value(1), "RECORDS", [&](const Attributes& queue) {
        clusterInfo.queues.push_back({queue["QUEUE_NAME"], queue["QUEUE_NAME"] == defaultQueue,
                                      parseTimeLimit(queue["MAX_RUNLIMIT"])});
    });
    clusterInfo.fillQueues();
    return getReplyClassifier().check(reply, "bhosts", !clusterInfo.nodes.empty()).transform([&] {
        return clusterInfo;
    });
}

} // namespace bd::lsf
