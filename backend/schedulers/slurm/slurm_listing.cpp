#include "backend/schedulers/slurm/slurm_listing.h"

#include "backend/model/task_ranges.h"
#include "backend/schedulers/shared/options.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_states.h"

#include <QRegularExpression>
#include <array>

namespace bd {
namespace {

// Only squeue provides the last four.
enum Column {
    Id,
    Name,
    User,
    Partition,
    NativeState,
    Reason,
    Submit,
    Start,
    End,
    Limit,
    Cpus,
    Nodes,
    Exit,
    Workdir,
    RawId,
    Stdout,
    Stderr,
    ScriptPath,
    ColumnCount
};
using Row = std::array<QByteArrayView, ColumnCount>;

// Slurm reports this in place of a signal when it could not open the job's output or start its script.
constexpr int launchFailure = 53;

QString decodeField(QByteArrayView field)
{
    static constexpr std::array<QByteArrayView, 5> placeholders{"(null)", "N/A", "None", "None assigned",
                                                                "Unknown"};
    return !std::ranges::contains(placeholders, field) ? QString::fromUtf8(field) : QString();
}

void readExit(const QString& text, JobStatus& job)
{
    // sacct and newer squeue print CODE:SIGNAL; older squeue prints the raw wait status.
    const bool hasSignalField = text.contains(':');
    const int code = hasSignalField ? text.section(':', 0, 0).toInt() : (text.toInt() >> 8) & 0xff;
    const int signal = hasSignalField ? text.section(':', 1).toInt() : text.toInt() & 0x7f;
    if (job.nativeState == "FAILED" && signal == launchFailure) {
        job.reason = makeLaunchFailureReason();
    } else if (job.started > 0 &&
               (job.state == State::Finished || (job.nativeState == "FAILED" && code + signal > 0))) {
        // If Slurm ended the job itself, the code is not the program's.
        job.exitCode = signal > 0 ? 128 + signal : code;
        if (job.state == State::Failed)
            job.reason = makeExitReason(signal > 0 ? 128 + signal : code);
    }
}

// Most fields usually equal those of the previous row, so their converted values are reused.
class RowReader {
public:
    JobStatus read(const Row& row)
    {
        bool hasSameStatus = true;
        for (const Column column : {User, Partition, NativeState, Reason, Limit, Nodes, Workdir}) {
            if (row[column] != m_previousRow[column] || m_previousRow[Id].isNull()) {
                m_texts[column] = decodeField(row[column]);
                hasSameStatus &= column != NativeState && column != Reason && column != Limit;
            }
        }
        if (!hasSameStatus) {
            m_cachedStatus.nativeState = m_texts[NativeState].left(m_texts[NativeState].indexOf(' '));
            m_cachedStatus.timeLimit = parseSlurmDuration(m_texts[Limit]);
            m_cachedStatus.state = mapSlurmState(m_cachedStatus.nativeState, m_texts[Reason]);
            m_cachedStatus.reason = makeSlurmStatusReason(m_cachedStatus, m_texts[Reason]);
        }

        JobStatus job = m_cachedStatus;
        // Skips any output of a site's wrapper, which precedes an ID.
        job.id = QString::fromLatin1(row[Id].sliced(row[Id].lastIndexOf('\n') + 1).trimmed());
        job.name =
            row[Name] == m_previousRow[Name] ? m_texts[Name] : (m_texts[Name] = QString::fromUtf8(row[Name]));
        job.user = m_texts[User];
        job.queue = m_texts[Partition];
        job.submitted = row[Submit].toLongLong();
        job.cpus = row[Cpus].toInt();
        job.nodes = m_texts[Nodes];
        job.workdir = m_texts[Workdir];
        // For a job that has not started or ended, these fields hold estimates.
        if (job.state == State::Queued)
            job.expectedStart = row[Start].toLongLong();
        else if (!job.nodes.isEmpty() && job.state != State::Held)
            job.started = row[Start].toLongLong();
        if (isTerminalState(job.state)) {
            job.ended = row[End].toLongLong();
            readExit(decodeField(row[Exit]), job);
        }
        job.outputPath = resolveLogPath(row, Stdout, job);
        job.errorPath = row[Stderr] == row[Stdout] ? job.outputPath : resolveLogPath(row, Stderr, job);
        if (row[ScriptPath].contains("/origin/"))
            job.jobDirectory = extractJobDirectory(QString::fromUtf8(row[ScriptPath]));
        m_previousRow = row;
        return job;
    }

private:
    static QString resolveLogPath(const Row& row, Column column, const JobStatus& job)
    {
        QString path = decodeField(row[column]);
        if (!job.id.contains('_'))
            return path.isEmpty() || (path.startsWith('/') && !path.contains('%'))
                       ? path
                       : expandSlurmLogPath(path, job, {decodeField(row[RawId]), job.nodes});
        // For a task with the default log, squeue reports the name that a non-array job would have.
        return path.endsWith("/slurm-" + decodeField(row[RawId]) + ".out") ? QString() : path;
    }

    Row m_previousRow;
    std::array<QString, ColumnCount> m_texts;
    JobStatus m_cachedStatus;
};

// Counts the tasks in an ID such as 12_4 or 12_[1-9:2,20%4], excluding `tasksWithRows`: accounting keeps a
// task in its pending range for a while after it gets its own row.
int countSlurmTasks(const QString& id, const QList<int>& tasksWithRows)
{
    constexpr qint64 maxArraySize = 4'000'001;
    if (!id.contains('['))
        return 1;
    qint64 count = 0;
    for (const TaskRange& range : parseTaskRanges(id.section('_', 1))) {
        count += range.count();
        count -= std::count_if(std::ranges::lower_bound(tasksWithRows, range.first),
                               std::ranges::upper_bound(tasksWithRows, range.last),
                               [&](int task) { return (task - range.first) % range.step == 0; });
    }
    return int(std::clamp<qint64>(count, 0, maxArraySize));
}

// A heterogeneous job has the rows ID+0, ID+1 and so on. Its script runs in the first component.
void mergeComponents(std::vector<JobStatus>& rows)
{
    QHash<QString, int> otherCpus;
    std::erase_if(rows, [&](const JobStatus& row) {
        const bool isLaterComponent = row.id.contains('+') && !row.id.endsWith("+0");
        if (isLaterComponent)
            otherCpus[row.id.section('+', 0, 0)] += row.cpus;
        return isLaterComponent;
    });
    for (JobStatus& row : rows) {
        if (row.id.endsWith("+0")) {
            row.id.chop(2);
            row.cpus += otherCpus.value(row.id);
        }
    }
}

// In a federation, each cluster that did not start a job keeps a REVOKED row, which says nothing about its
// outcome.
void removeRevokedRows(std::vector<JobStatus>& rows, SlurmSource source)
{
    const auto isRevoked = [](const JobStatus& row) { return row.nativeState == "REVOKED"; };
    if (std::ranges::none_of(rows, isRevoked))
        return;
    QSet<QString> listedIds;
    for (const JobStatus& row : rows) {
        if (!isRevoked(row))
            listedIds << row.id;
    }
    std::erase_if(rows, [&](const JobStatus& row) {
        const qsizetype count = listedIds.size();
        return isRevoked(row) && (source == SlurmSource::Accounting || (listedIds << row.id).size() == count);
    });
}

std::vector<JobStatus> mergeArrayRows(std::vector<JobStatus> rows)
{
    if (std::ranges::none_of(rows, [](const JobStatus& row) { return row.id.contains('_'); }))
        return rows;
    QHash<QString, QList<int>> tasksWithRows;
    for (const JobStatus& row : rows) {
        if (row.id.contains('_') && !row.id.contains('['))
            tasksWithRows[row.id.section('_', 0, 0)] << row.id.section('_', 1).toInt();
    }
    for (QList<int>& tasks : tasksWithRows)
        std::ranges::sort(tasks);

    std::vector<JobStatus> jobs;
    jobs.reserve(rows.size());
    ArrayMerger arrays;
    for (JobStatus& row : rows) {
        if (!row.id.contains('_')) {
            jobs.push_back(std::move(row));
            continue;
        }
        const QString id = row.id.section('_', 0, 0);
        static const QRegularExpression firstIndex(R"(_\[?(\d+))");
        setFirstTask(row, firstIndex.match(row.id).captured(1).toInt());
        if (const int count = countSlurmTasks(std::exchange(row.id, id), tasksWithRows.value(id)); count > 0)
            arrays.add(jobs, std::move(row), count);
    }
    return jobs;
}

} // namespace

QStringList listSlurmFields(SlurmSource source)
{
    if (source == SlurmSource::Accounting) {
        return {"JobID", "JobName", "User",      "Partition", "State",    "Reason",   "Submit",
                "Start", "End",     "Timelimit", "ReqCPUS",   "NodeList", "ExitCode", "WorkDir"};
    }
    return {"JobArrayID", "Name",      "UserName", "Partition", "State",   "Reason",
            "SubmitTime", "StartTime", "EndTime",  "TimeLimit", "NumCPUs", "NodeList",
            "exit_code",  "WorkDir",   "JobID",    "STDOUT",    "STDERR",  "Command"};
}

Result<Listing> parseSlurmListing(const Reply& reply, const QByteArray& separator, SlurmSource source)
{
    const bool accounting = source == SlurmSource::Accounting;
    const QString program = accounting ? "sacct" : "squeue";
    const auto columns = size_t(listSlurmFields(source).size());
    const std::string_view text(reply.out.constData(), reply.out.size());
    const std::string_view delimiter(separator.constData(), separator.size());
    std::vector<JobStatus> rows;
    rows.reserve(
        std::min<size_t>(std::ranges::count(text, '\n'), text.size() / (columns * delimiter.size())));
    RowReader reader;
    Row row;
    size_t column = 0;
    size_t offset = 0;
    for (size_t end = 0; (end = text.find(delimiter, offset)) != std::string_view::npos;
         offset = end + delimiter.size()) {
        row.at(column) = QByteArrayView(text.data() + offset, end - offset);
        if (++column == columns) {
            if (row[Submit] != "SUBMIT_TIME")
                rows.push_back(reader.read(row));
            column = 0;
        }
    }

    // Slurm can report a failure and still exit with 0.
    const QString output = Reply{0, reply.out.mid(offset), reply.err}.combinedOutput();
    if (accounting && (reply.status == 127 || output.contains("accounting storage is disabled")))
        return Listing{.hasAccounting = false};
    if (reply.status == 127)
        return std::unexpected(makeSlurmNotFoundError(program, output));
    if (isSlurmDownMessage(output))
        return std::unexpected(makeSlurmDownError(output));
    // Some sites print harmless slurm.conf errors with every reply.
    static const QRegularExpression errorPattern(
        "error(?!.*(Pars|_parse_|Ignoring|defunct|obsolete|deprecated))");
    if (reply.status != 0 || (rows.empty() && output.contains(errorPattern)))
        return fail(Error::Failed, tr("%1 failed: %2").arg(program, output.section('\n', -1)),
                    tr("Contact the site’s help desk if the error persists."), output);
    if (column != 0)
        return fail(Error::Failed, tr("The output of %1 ends in the middle of a job record.").arg(program),
                    tr("Try again."), output);
    QStringList unparsed;
    if (!accounting && offset == 0 && !reply.out.trimmed().isEmpty())
        unparsed = QString::fromUtf8(reply.out.trimmed().left(8000)).split('\n');
    std::erase_if(rows, [&](const JobStatus& job) {
        const bool hasId = !job.id.isEmpty() && job.id.front().isDigit() &&
                           std::ranges::all_of(job.id, [](QChar c) { return c > ' ' && c <= '~'; });
        if (!hasId)
            unparsed << job.id + ' ' + job.name;
        return !hasId;
    });
    removeRevokedRows(rows, source);
    mergeComponents(rows);
    return Listing{.jobs = mergeArrayRows(std::move(rows)), .unparsedLines = unparsed};
}

QString expandSlurmLogPath(const QString& pattern, const JobStatus& job, const SlurmRun& run)
{
    static const QRegularExpression specifier(R"(%(\d{0,2})(.))");
    const QHash<QString, QString> values{{"%", "%"},
                                         {"j", run.rawId},
                                         {"J", run.rawId},
                                         {"A", job.isArray() ? job.id : run.rawId},
                                         {"a", job.isArray() ? QString::number(run.task) : "4294967294"},
                                         {"b", job.isArray() ? QString::number(run.task % 10) : "4"},
                                         {"r", run.restartCount.isEmpty() ? "%r" : run.restartCount},
                                         {"S", run.uniqueId.isEmpty() ? "%S" : run.uniqueId},
                                         {"x", job.name},
                                         {"u", job.user},
                                         {"N", run.node},
                                         {"n", "0"},
                                         {"t", "0"},
                                         {"s", "batch"}};
    QString path;
    qsizetype copied = 0;
    for (const auto& match : specifier.globalMatch(pattern)) {
        const int width = QString("jJAabnt").contains(match.captured(2)) ? match.captured(1).toInt() : 0;
        path += pattern.mid(copied, match.capturedStart() - copied) +
                values.value(match.captured(2), match.captured()).rightJustified(width, '0');
        copied = match.capturedEnd();
    }
    path += pattern.mid(copied);
    return path.startsWith('/') ? path : job.workdir + '/' + path;
}

} // namespace bd
