#include "backend/schedulers/pbs/pbs_replies.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/options.h"
#include "backend/schedulers/shared/records.h"

namespace bd::pbs {
namespace {

// Parses blocks of a heading, such as "Job Id: 7.server" or a node name, and indented "NAME = VALUE" lines. A
// long value continues after a tab, even in mid-word. The heading is stored under the key "heading".
QStringList readBlocks(const QByteArray& bytes, const QRegularExpression& heading,
                       const RecordHandler& handleRecord)
{
    QStringList unparsed;
    Attributes block;
    QString name;
    QByteArray value;
    const auto endValue = [&] {
        if (!name.isEmpty() && !block.contains(name))
            block.insert(name, QString::fromUtf8(value));
        else if (name == "job_state")
            unparsed << tr("A duplicate job_state after %1").arg(block["heading"]);
        name.clear();
    };
    const auto endBlock = [&] {
        if (!block.isEmpty())
            handleRecord(std::exchange(block, {}));
    };
    for (qsizetype offset = 0, end = 0; offset < bytes.size(); offset = end + 1) {
        end = bytes.indexOf('\n', offset);
        end = end < 0 ? bytes.size() : end;
        QByteArrayView line(bytes.constData() + offset, end - offset);
        line.chop(line.endsWith('\r') ? 1 : 0);
        const qsizetype equals =
            line.startsWith("    ") && !line.startsWith("      ") ? line.indexOf(" = ") : -1;
        if (equals > 0 && !block.isEmpty()) {
            endValue();
            name = QString::fromLatin1(line.first(equals).trimmed());
            value = line.sliced(equals + 3).toByteArray();
        } else if (!name.isEmpty() && (line.startsWith('\t') || line.startsWith("        "))) {
            value += line.sliced(line.startsWith('\t') ? 1 : 8);
        } else if (const QString text = QString::fromUtf8(line); text.contains(heading)) {
            endValue();
            endBlock();
            block.insert("heading", text.trimmed());
        } else if (name != "Variable_List" && !text.trimmed().isEmpty()) {
            unparsed << text; // only Variable_List may contain newlines
        }
    }
    endValue();
    endBlock();
    return unparsed;
}

QStringList readJobs(const Reply& reply, Flavour flavour, const RecordHandler& handleRecord)
{
    static const QRegularExpression heading(R"(^Job Id: \S+$)");
    if (flavour == Flavour::Pro)
        return readBlocks(reply.out, heading, handleRecord);
    if (!reply.out.contains("<Data"))
        return QString::fromUtf8(reply.out).split('\n');
    // Removes Variable_List, which can corrupt the XML; init_work_dir makes it unnecessary.
    QByteArray sanitized;
    qsizetype offset = 0;
    for (qsizetype start = 0, end = 0; (start = reply.out.indexOf("<Variable_List>", offset)) >= 0 &&
                                       (end = reply.out.indexOf("</Variable_List>", start)) >= 0;
         offset = end + qsizetype(std::strlen("</Variable_List>")))
        sanitized += QByteArrayView(reply.out).sliced(offset, start - offset);
    sanitized += QByteArrayView(reply.out).sliced(offset);
    QStringList unparsed = readXmlRecords(sanitized, "Job", handleRecord);
    if (sanitized.count("<Job_Id>") < reply.out.count("<Job_Id>"))
        unparsed << "<Variable_List> " + tr("has no end tag");
    if (!sanitized.trimmed().endsWith("</Data>") && !sanitized.contains("<Data/>"))
        unparsed << "<Data> " + tr("has no end tag");
    return unparsed;
}

StatusReason makeTerminationReason(int code, const JobStatus& job, Flavour flavour)
{
    const bool isTorque = flavour == Flavour::Torque;
    if (code == (isTorque ? -11 : -29))
        return makeTimeLimitReason(job.timeLimit);
    if (isTorque ? code == -10 : code == -26 || code == -27)
        return makeOutOfMemoryReason();
    if (code == (isTorque ? -12 : -28))
        return {tr("Stopped at its CPU time limit"), tr("Request more CPU time.")};
    return {tr("Failed to start or run on its node (code %1)").arg(code),
            tr("Submit it again, or ask the help desk.")};
}

// The server's own exit codes are negative, and a signal is reported as 256 plus its number.
void setOutcome(JobStatus& job, const Attributes& row, Flavour flavour)
{
    constexpr int terminated = 256 + 15;
    bool hasCode = false;
    const int code = row.value("Exit_status", row["exit_status"]).toInt(&hasCode);
    const bool reachedTimeLimit =
        job.timeLimit > 0 && parseSeconds(row["resources_used.walltime"]) >= job.timeLimit;
    job.state = State::Failed;
    if (row["comment"] == "Subjob finished")
        job.state = State::Finished;
    else if (row["comment"] == "Subjob failed")
        job.exitCode = 1;
    else if (hasCode && code < 0)
        job.reason = makeTerminationReason(code, job, flavour);
    else if (hasCode && code > 128 && reachedTimeLimit)
        job.reason = makeTimeLimitReason(job.timeLimit);
    else if (row["substate"] == "91" || row["comment"] == "Subjob terminated" ||
             (hasCode ? code == terminated : job.started == 0))
        job.state = State::Cancelled;
    else if (hasCode)
        setExitStatus(job, code > 256 ? code - 128 : code);
}

void setState(JobStatus& job, const Attributes& row, Flavour flavour)
{
    static const QHash<QString, State> states{
        {"Q", State::Queued},    {"W", State::Queued},   {"T", State::Queued},  {"M", State::Queued},
        {"H", State::Held},      {"R", State::Running},  {"B", State::Running}, {"E", State::Finishing},
        {"S", State::Suspended}, {"U", State::Suspended}};
    const QString& letter = job.nativeState;
    const QString comment = QString(row["comment"]).remove("Not Running: ");
    if (letter == "F" || letter == "C" || letter == "X")
        return setOutcome(job, row, flavour);
    job.state = states.value(letter, State::Unknown);
    if (job.state == State::Unknown) {
        job.reason = makeUnknownStateReason(flavour == Flavour::Torque ? "Torque" : "PBS", letter);
    } else if (letter == "H" && row["Hold_Types"].contains('u')) {
        job.reason = makeUserHoldReason();
    } else if (letter == "H" && (row["depend"].contains("after") || row["Hold_Types"] == "a")) {
        job.state = State::Queued;
        job.reason = row["Hold_Types"] == "a" ? StatusReason{tr("Waiting: array task limit reached")}
                                              : makeDependencyWaitReason();
    } else if (letter == "H") {
        job.reason = {comment.isEmpty() ? tr("Held by an administrator")
                                        : tr("Held by the server: %1").arg(comment),
                      tr("Cancel it, or ask the help desk.")};
    } else if (letter == "W") {
        job.reason = {tr("Waiting for its start time")};
    } else if (comment.startsWith("Can Never Run")) {
        job.reason = {tr("Will not start: %1").arg(comment.section(": ", 1)),
                      tr("Cancel it, and change the request.")};
    } else if (job.state == State::Queued && !comment.isEmpty() && !comment.startsWith("Job Array Began")) {
        job.reason = comment.startsWith("Insufficient amount")
                         ? StatusReason{tr("Waiting for free nodes: insufficient %1")
                                            .arg(comment.section(": ", 1).section(" (", 0, 0)),
                                        tr("A smaller request would start sooner.")}
                         : StatusReason{tr("Waiting: %1").arg(comment)};
    }
}

// Parses a list such as n1/0*8+n1/1+n2/0-3.
QString parseHosts(const QString& hostList)
{
    QStringList hosts;
    for (const QString& entry : hostList.split('+', Qt::SkipEmptyParts))
        hosts << entry.section('/', 0, 0);
    hosts.removeDuplicates();
    return hosts.join(',');
}

int parseCpuCount(const Attributes& row)
{
    static const QRegularExpression nodes(R"(^(\d{1,5}):ppn=(\d{1,4}))");
    const auto match = nodes.match(row["Resource_List.nodes"]);
    return std::max({row["Resource_List.ncpus"].toInt(), row["Resource_List.procs"].toInt(),
                     match.capturedView(1).toInt() * match.capturedView(2).toInt(), 1});
}

JobStatus parseJobStatus(const Attributes& row, Flavour flavour)
{
    static const QRegularExpression submittedFrom(R"((?:^|,)PBS_O_WORKDIR=((?:\\.|[^,])*))");
    JobStatus job{.id = row.value("Job_Id", row["heading"].section(' ', -1)),
                  .name = row["Job_Name"],
                  .user = row["Job_Owner"].section('@', 0, 0),
                  .queue = row["queue"],
                  .nativeState = row["job_state"],
                  .submitted = parseTimestamp(row["ctime"]),
                  .started = parseTimestamp(row.value("stime", row["start_time"])),
                  .timeLimit = parseSeconds(row["Resource_List.walltime"]),
                  .cpus = parseCpuCount(row),
                  .nodes = parseHosts(row["exec_host"]),
                  .workdir = row.contains("init_work_dir")
                                 ? row["init_work_dir"]
                                 : submittedFrom.match(row["Variable_List"]).captured(1).remove('\\'),
                  .outputPath = row["Output_Path"].section(':', 1)};
    job.errorPath = row["Join_Path"] == "oe" ? job.outputPath : row["Error_Path"].section(':', 1);
    if (job.outputPath.endsWith(QString("/") + Scheduler::logFile))
        job.workdir = job.outputPath.section('/', 0, -2);
    job.jobDirectory = extractJobDirectory(row.value("Submit_arguments", row["submit_args"]));
    setState(job, row, flavour);
    if (isTerminalState(job.state))
        job.ended = parseTimestamp(row.value("obittime", row.value("comp_time", row["mtime"])));
    if (job.state == State::Queued || job.state == State::Held) {
        job.started = 0;
        job.expectedStart = parseTimestamp(row["estimated.start_time"]);
    }
    return job;
}

// PBS Pro holds an array but not its tasks, and reports a task as finished if it has no record of it.
void inheritFromArray(JobStatus& task, const JobStatus& array)
{
    const bool isUnrecorded = task.state == State::Finished && !task.exitCode;
    if ((array.nativeState == "H" && task.state == State::Queued) ||
        (isUnrecorded && array.state == State::Cancelled)) {
        task.state = array.state;
        task.reason = array.reason;
    }
}

Node parseNode(const Attributes& row)
{
    static const QRegularExpression cpuRange(R"((?:^|, ?)(?:(\d{1,4})(?:-(\d{1,4}))?)(?=[/,]))");
    static const QRegularExpression physical(R"(physmem=(\w+))");
    const QString state = row["state"];
    Node node{.name = row.value("name", row["heading"]),
              .queues = row.value("queue", row["resources_available.Qlist"]).split(',', Qt::SkipEmptyParts),
              .nativeState = state,
              .reason = row.value("comment", row["note"]),
              .cpus = {row["resources_assigned.ncpus"].toUShort(),
                       row.value("np", row["resources_available.ncpus"]).toUShort()},
              .gpus = {row["resources_assigned.ngpus"].toUShort(),
                       row.value("gpus", row["resources_available.ngpus"]).toUShort()},
              .memory = parseSizeField(
                  row.value("resources_available.mem", physical.match(row["status"]).captured(1)))};
    // Torque lists the CPUs in use, as in 0-3/12.server,4/13.server.
    for (const auto& match : cpuRange.globalMatch(row.contains("np") ? row["jobs"] : QString()))
        node.cpus.used =
            std::min(node.cpus.used + std::max(match.captured(2).toInt() - match.captured(1).toInt(), 0) + 1,
                     node.cpus.total);
    node.state = state.contains("unknown") || state.contains("stale") || state.contains("unresolvable")
                     ? Node::Unreachable
                 : state.contains("down")                                     ? Node::Down
                 : state.contains("offline") || state.contains("maintenance") ? Node::Drained
                 : state.contains("resv")                                     ? Node::Reserved
                 : state.contains("job-")                                     ? Node::Full
                                                                              : Node::getState(node.cpus);
    return node;
}

} // namespace

const ReplyClassifier& getReplyClassifier(Flavour flavour)
{
    const auto makeClassifier = [](const char* title) {
        return ReplyClassifier(
            title, R"(^(\d+(?:\[\])?\.[\w.-]+|\d+(?:\[\])?)\s*$)",
            "cannot connect to (default )?server|Connection refused|Unable to communicate|could not "
            "connect to trqauthd",
            "Unknown Job Id|Job has finished|invalid for state of job|nonexistent job id");
    };
    static const std::array classifiers{makeClassifier("PBS"), makeClassifier("Torque")};
    return classifiers.at(size_t(flavour));
}

Result<Listing> parseJobs(const Reply& reply, Flavour flavour)
{
    static const QRegularExpression index(R"(\[(\d*)\])");
    if (reply.err.contains("not configured to maintain job history"))
        return Listing{.hasAccounting = false};
    ListingBuilder listing;
    QSet<QString> seen;
    QMap<QString, JobStatus> arrays; // parent rows, used only if none of their tasks is listed
    QSet<QString> withTasks;
    listing.skipUnparsedLines(readJobs(reply, flavour, [&](const Attributes& row) {
        JobStatus job = parseJobStatus(row, flavour);
        if (job.nativeState.isEmpty())
            return listing.skip(job.id);
        if (seen.contains(job.id))
            return;
        seen << job.id;
        const auto match = index.match(job.id);
        const QString task = match.captured(1);
        if (match.hasMatch() && task.isEmpty())
            return void(arrays.insert(job.id, job));
        if (match.hasMatch()) {
            withTasks << job.id.replace(index, "[]");
            job.name.chop(flavour == Flavour::Torque && job.name.endsWith('-' + task) ? task.size() + 1 : 0);
            for (QString* path : {&job.outputPath, &job.errorPath}) {
                if (path->endsWith('-' + task) || path->endsWith('.' + task))
                    *path = path->chopped(task.size()) + "^array_index^";
            }
            inheritFromArray(job, arrays.value(job.id));
        }
        listing.add(std::move(job), task);
    }));
    for (const JobStatus& arrayRow : std::as_const(arrays)) {
        if (!withTasks.contains(arrayRow.id))
            listing.add(arrayRow);
    }
    Listing result = listing.finish();
    for (JobStatus& job : result.jobs) {
        if (job.state == State::Finished && arrays.value(job.id).state == State::Failed) {
            job.state = State::Failed;
            job.exitCode = arrays[job.id].exitCode;
            job.reason = {tr("PBS reports that a task failed, but not which one")};
        }
    }
    return getReplyClassifier(flavour).checkListing(std::move(result), reply, "qstat");
}

Result<Usage> parseUsage(const Reply& reply, Flavour flavour)
{
    Usage usage;
    readJobs(reply, flavour, [&](const Attributes& row) {
        usage.add(parseCpuCount(row), parseSeconds(row["resources_used.walltime"]),
                  double(parseSeconds(row["resources_used.cput"])),
                  parseSizeField(row["resources_used.mem"]));
        usage.allocatedMemory = parseSizeField(row["Resource_List.mem"]);
    });
    return usage;
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply, Flavour flavour)
{
    static const QRegularExpression heading(R"(^((Server|Queue): )?[\w.\[\]-]+$)");
    ClusterInfo clusterInfo;
    QString defaultQueue;
    readBlocks(reply.out, heading, [&](const Attributes& block) {
        const QString name = block["heading"].section(' ', -1);
        if (block["heading"].startsWith("Server: ")) {
            defaultQueue = block["default_queue"];
            clusterInfo.version = block["pbs_version"];
        } else if (block["heading"].startsWith("Queue: ")) {
            clusterInfo.queues.push_back(
                {name, name == defaultQueue, parseSeconds(block["resources_max.walltime"])});
        } else if (block.contains("state")) {
            clusterInfo.nodes.push_back(parseNode(block));
        }
    });
    if (flavour == Flavour::Torque)
        readXmlRecords(reply.out, "Node",
                       [&](const Attributes& row) { clusterInfo.nodes.push_back(parseNode(row)); });
    clusterInfo.fillQueues();
    return getReplyClassifier(flavour)
        .check(reply, clusterInfo.queues.empty() ? "qstat" : "pbsnodes", !clusterInfo.nodes.empty())
        .transform([&] { return clusterInfo; });
}

} // namespace bd::pbs
