#include "backend/schedulers/gridengine/gridengine_replies.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/records.h"

namespace bd::gridengine {
namespace {

// Error reasons and user holds, from the text after the XML.
struct QueueDetails {
    QHash<QString, QString> errors; // by id
    QSet<QString> heldByUser;

    explicit QueueDetails(const QString& text)
    {
        static const QRegularExpression beforeReason(R"(^[^:]*:\s*(\S+ \S+ \[[\d:]+\]: )?(error: )?)");
        QString id;
        for (QString line : text.split('\n')) {
            if (line.startsWith("job_number"))
                id = line.section(':', 1).trimmed();
            else if (line.startsWith("error reason"))
                errors.insert(id, line.remove(beforeReason));
            else if (line.startsWith("held "))
                heldByUser << line.mid(5);
        }
    }
};

void setState(JobStatus& job, bool hasPredecessors, const QueueDetails& details)
{
    const auto has = [&](const char* letters) {
        return std::ranges::any_of(job.nativeState,
                                   [=](QChar c) { return QLatin1String(letters).contains(c); });
    };
    if (has("d")) {
        job.state = State::Finishing;
    } else if (has("E")) {
        job.state = State::Held;
        job.reason = {details.errors.contains(job.id)
                          ? tr("Could not start: %1").arg(details.errors[job.id])
                          : tr("Could not start, and is in Grid Engine’s error state"),
                      tr("Fix the cause and release the job, or cancel it.")};
    } else if (has("sSTN")) {
        job.state = State::Suspended;
    } else if (has("rt")) {
        job.state = State::Running;
    } else if (has("h") && (!hasPredecessors || details.heldByUser.contains(job.id))) {
        job.state = State::Held;
        job.reason = {tr("Held by you or an administrator"), makeUserHoldReason().hint};
    } else if (has("qw")) {
        job.state = State::Queued;
        job.reason = has("h")
                         ? makeDependencyWaitReason()
                         : StatusReason{tr("Waiting for free slots"),
                                        tr("If it never starts, “qalter -w p %1” shows why.").arg(job.id)};
    } else {
        job.reason = makeUnknownStateReason("Grid Engine", job.nativeState);
    }
}

QStringList readEntries(const Reply& reply, const RecordHandler& handleRecord)
{
    static const QRegularExpression pair(R"(^([a-z]\w*)\s+(.*)$)");
    static const QRegularExpression divider("^=*$");
    return readPairRecords(reply.out, pair, divider, handleRecord);
}

// "failed" is Grid Engine's failure code; "exit_status" is the script's only if that is 0.
void setOutcome(JobStatus& job, const Attributes& entry)
{
    const int failure = entry["failed"].section(' ', 0, 0).toInt();
    const int exitCode = entry["exit_status"].section(' ', 0, 0).toInt();
    const bool wasKilled = failure == 37 || failure == 44 || failure == 100;
    job.state = State::Failed;
    job.nativeState = failure == 0 ? "done" : QString("failed %1").arg(failure);
    if (failure == 0)
        setExitStatus(job, exitCode);
    else if (entry.value("deleted_by", "NONE") != "NONE")
        job.state = State::Cancelled;
    else if (wasKilled && job.timeLimit > 0 && parseSeconds(entry["ru_wallclock"]) >= job.timeLimit)
        job.reason = makeTimeLimitReason(job.timeLimit);
    else if (wasKilled && failure != 100)
        job.reason = {tr("Stopped at its time or memory limit"), tr("Request more time or memory.")};
    else if (wasKilled)
        job.reason = {tr("Killed: deleted with qdel, or over its time or memory limit")};
    else
        job.reason = {tr("Grid Engine could not run it: %1").arg(entry["failed"].section(':', 1).trimmed())};
}

Node::State mapNodeState(const QString& letters, ResourceCount cpus)
{
    if (letters.contains('u'))
        return Node::Unreachable;
    if (letters.contains('E') || letters.contains('c') || letters.contains('o'))
        return Node::Down;
    return letters.contains(QRegularExpression("[dDsSC]")) ? Node::Drained : Node::getState(cpus);
}

} // namespace

const ReplyClassifier& getReplyClassifier()
{
    static const ReplyClassifier instance(
        "Grid Engine", R"(^(?:Your job(?:-array)? )?(\d+)(?:\.\d+-\d+:\d+)?(?: \(.*submitted)?\s*$)",
        "commlib error|unable to (contact|send message to) qmaster|failed receiving gdi",
        "does not exist|is already in deletion|job id .* not found|no jobs running since startup");
    return instance;
}

Result<Listing> parseQueue(const Reply& reply)
{
    const qsizetype end = reply.out.lastIndexOf("</job_info>");
    if (auto checkResult = getReplyClassifier().check(reply, "qstat", end >= 0); !checkResult)
        return fail(checkResult);
    // implements buildScriptDirectives() and buildScriptSubmitCommand()
    if (end < 0 ||
        reply.out.count("</job_info>") + reply.out.count("<job_info/>") < reply.out.count("<job_info"))
        return fail(Error::Failed, tr("The output of qstat is incomplete."), tr("Try again."),
                    reply.combinedOutput());
    const QueueDetails details(QString::fromUtf8(reply.out.mid(end)));
    ListingBuilder listing;
    listing.skipUnparsedLines(readXmlRecords(reply.out, "job_list", [&](const Attributes& row) {
        // A site's defaults may add a row for each further slot of a parallel job.
        if (row["master"] == "SLAVE")
            return;
        const QString instance = row["queue_name"];
        JobStatus job{.id = row["JB_job_number"],
                      .name = row.value("full_job_name", row["JB_name"]),
                      .user = row["JB_owner"],
                      .queue = instance.isEmpty() ? row["hard_req_queue"] : instance.section('@', 0, 0),
                      .nativeState = row["state"],
                      .submitted = parseTimestamp(row["JB_submission_time"]),
                      .started = parseTimestamp(row["JAT_start_time"]),
                      .timeLimit = parseSeconds(row["hard_request.h_rt"]),
                      .cpus = row["slots"].toInt(),
                      .nodes = instance.section('@', 1)};
        setState(job, row.contains("predecessor_jobs"), details);
        listing.add(std::move(job), row["tasks"], row["JB_priority"].toInt());
    }));
    return listing.finishByPriority();
}

Result<Listing> parseHistory(const Reply& reply)
{
    static const QRegularExpression timeLimit(R"(h_rt=([\d:]+))");
    static const QRegularExpression code(R"(^\d{1,9}( |$))");
    if (reply.status == 127 || reply.err.contains("Permission denied") ||
        (reply.err.contains("No such file") && !reply.err.contains("no jobs running since")))
        return Listing{.hasAccounting = false};
    // A rerun or multi-node task has several entries; the last one applies.
    std::vector<std::pair<JobStatus, QString>> rows;
    QHash<QString, size_t> indexByKey;
    readEntries(reply, [&](const Attributes& entry) {
        if (!entry["exit_status"].contains(code) || !entry["failed"].contains(code) ||
            entry.value("pe_taskid", "NONE") != "NONE")
            return;
        JobStatus job{.id = entry["jobnumber"],
                      .name = entry["jobname"],
                      .user = entry["owner"],
                      .queue = entry["qname"],
                      .submitted = parseTimestamp(entry["qsub_time"]),
                      .started = parseTimestamp(entry["start_time"]),
                      .ended = parseTimestamp(entry["end_time"]),
                      .timeLimit = parseSeconds(timeLimit.match(entry["category"]).captured(1)),
                      .cpus = entry["slots"].toInt(),
                      .nodes = entry["hostname"]};
        setOutcome(job, entry);
        const QString task = entry["taskid"].toInt() > 0 ? entry["taskid"] : QString();
        const QString key = job.id + '.' + task;
        if (!indexByKey.contains(key)) {
            indexByKey.insert(key, rows.size());
            rows.emplace_back();
        }
        rows[indexByKey[key]] = {std::move(job), task};
    });
    ListingBuilder listing;
    for (auto& [job, task] : rows)
        listing.add(std::move(job), task);
    Listing result = listing.finish();
    result.listsOnlyCompletedTasks = true;
    return getReplyClassifier().checkListing(std::move(result), reply, "qacct");
}

Result<Usage> parseUsage(const Reply& reply)
{
    Usage usage;
    readEntries(reply, [&](const Attributes& entry) {
        usage.add(entry["slots"].toInt(), parseSeconds(entry["ru_wallclock"]),
                  QString(entry["cpu"]).remove('s').toDouble(), parseSizeField(entry["maxvmem"]));
    });
    return usage;
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply)
{
    ClusterInfo clusterInfo{.countsGpus = false};
    if (!reply.out.startsWith('<'))
        clusterInfo.version = QString::fromUtf8(reply.out.left(reply.out.indexOf('\n'))).section(' ', 1, 1);
    QHash<QString, size_t> nodeIndexByName;
    QHash<QString, qint64> limits;
    readXmlRecords(reply.out, "Queue-List", [&](const Attributes& instance) {
        const QString queue = instance["name"].section('@', 0, 0);
        const QString host = instance["name"].section('@', 1);
        limits[queue] = parseSeconds(instance["resource.h_rt"]);
        if (!nodeIndexByName.contains(host)) {
            nodeIndexByName.insert(host, clusterInfo.nodes.size());
            clusterInfo.nodes.push_back({.name = host,
                                         .state = Node::StateCount,
                                         .memory = parseSizeField(instance["resource.mem_total"])});
        }
        // A host's queues share its CPUs, and it accepts jobs if any of them does.
        Node& node = clusterInfo.nodes[nodeIndexByName[host]];
        node.queues << queue;
        node.cpus.total = std::max(node.cpus.total, instance["slots_total"].toInt());
        node.cpus.used = int(
            std::min<qint64>(qint64(node.cpus.used) + instance["slots_used"].toUShort(), node.cpus.total));
        const Node::State state = mapNodeState(instance["state"], node.cpus);
        if (state < Node::Drained || !node.acceptsJobs()) {
            node.state = state;
            node.nativeState = instance["state"];
        }
    });
    for (const auto& [name, limit] : limits.asKeyValueRange())
        clusterInfo.queues.push_back({name, limits.size() == 1, limit});
    clusterInfo.fillQueues();
    return getReplyClassifier().check(reply, "qstat", !clusterInfo.nodes.empty()).transform([&] {
        return clusterInfo;
    });
}

LogPaths parseLogPaths(const Reply& reply, const JobStatus& job, int task)
{
    static const QRegularExpression pair(R"(^(\w+):\s+(.*)$)");
    Attributes details;
    readPairRecords(reply.out, pair, QRegularExpression("^="),
                    [&](const Attributes& read) { details = read; });
    const auto resolveLogPath = [&](const char* key, const char* letter) {
        const QString defaultName =
            job.name + '.' + letter + job.id + (job.isArray() ? '.' + QString::number(task) : QString());
        // The host list precedes the path.
        QString path = details.value(key).section(':', -1);
        path.replace("$JOB_ID", job.id)
            .replace("$JOB_NAME", job.name)
            .replace("$TASK_ID", QString::number(task));
        path.replace("$HOME", details["sge_o_home"]);
        path += path.isEmpty() || path.endsWith('/') ? defaultName : QString();
        return path.startsWith('/') ? path
                                    : QString(details.value("cwd", details["sge_o_home"]) + '/' + path);
    };
    if (details.isEmpty())
        return {};
    return {resolveLogPath("stdout_path_list", "o"),
            details["merge"] == "y" ? QString() : resolveLogPath("stderr_path_list", "e")};
}

} // namespace bd::gridengine
