#include "backend/store/job_rows.h"

namespace bd::jobRows {
namespace {

// Visits every column except the key. Used for both reading and writing.
template <typename AnyJob, typename Visit>
void forEachColumn(AnyJob& job, Visit visit)
{
    visit("revision", job.revision);
    visit("number", job.number);
    visit("site", job.site);
    visit("profile", job.profile);
    visit("id", job.status.id);
    visit("name", job.status.name);
    visit("user", job.status.user);
    visit("queue", job.status.queue);
    visit("state", job.status.state);
    visit("native_state", job.status.nativeState);
    visit("note", job.status.reason.text);
    visit("remedy", job.status.reason.hint);
    visit("reason", job.status.reason.code);
    visit("exit_code", job.status.exitCode);
    visit("submitted", job.status.submitted);
    visit("expected_start", job.status.expectedStart);
    visit("started", job.status.started);
    visit("ended", job.status.ended);
    visit("time_limit", job.status.timeLimit);
    visit("cpus", job.status.cpus);
    visit("nodes", job.status.nodes);
    visit("workdir", job.status.workdir);
    visit("output_path", job.status.outputPath);
    visit("error_path", job.status.errorPath);
    visit("array_total", job.status.array.total);
    visit("array_finished", job.status.array.finished);
    visit("array_failed", job.status.array.failed);
    visit("array_running", job.status.array.running);
    visit("array_held", job.status.array.held);
    visit("first_task", job.status.firstTask);
    visit("missing_since", job.missingSince);
    visit("token", job.token);
    visit("folder", job.directory);
    visit("command", job.command);
    visit("script", job.script);
    visit("record_lines", job.eventLogLineCount);
    visit("cancel_requested", job.cancelRequested);
    visit("destroyed_at", job.destroyedAt);
    visit("callbacks", job.callbacks);
    visit("request", job.request);
    visit("own_workdir", job.workdir);
    visit("ranks", job.ranks);
    visit("host", job.poolToken);
    visit("kept_tasks", job.reusedTaskCount);
    visit("gives_values", job.hasReturnValues);
    visit("journal_size", job.journalSize);
    visit("first_failure", job.firstFailure);
    visit("directory_format", job.directoryFormat);
    visit("first_started", job.firstStarted);
    visit("earlier_runs", job.previousRuns);
    visit("stopped_elements_hash", job.stoppedElementsHash);
    visit("native_script", job.isNativeScript);
    visit("element_count", job.elementCount);
    visit("array_indices", job.arrayIndices);
    visit("kind", job.kind); // last, since parseJobKind() reads other members
}

// Returns `pattern` for each column, with NAME replaced by the column name, joined by commas.
std::string formatColumnList(const QString& pattern)
{
    QStringList columns;
    const Job job;
    forEachColumn(job,
                  [&](const char* name, const auto&) { columns << QString(pattern).replace("NAME", name); });
    return columns.join(", ").toStdString();
}

Statement& bindJob(Statement& statement, const Job& job)
{
    forEachColumn(job, [&]<typename T>(const char*, const T& value) {
        if constexpr (std::is_same_v<T, State>)
            statement.bind(stateName(value));
        else if constexpr (std::is_same_v<T, JobKind>)
            statement.bind(getKindName(value));
        else
            statement.bind(value);
    });
    return statement;
}

} // namespace

const std::string& isActive()
{
    static const std::string condition = [] {
        QStringList active;
        for (int state = 0; state <= int(State::Unknown); ++state) {
            if (bd::isActive(State(state)))
                active << '\'' + stateName(State(state)) + '\'';
        }
        return "state IN (" + active.join(", ").toStdString() + ')';
    }();
    return condition;
}

Job read(Transaction& transaction, qint64 key)
{
    static const std::string sql = "SELECT " + formatColumnList("NAME") + " FROM jobs WHERE key = ?";
    Job job{.key = key};
    Statement& row = transaction.query(sql, key);
    if (!row.next())
        return job;
    int column = 0;
    forEachColumn(job, [&]<typename T>(const char*, T& value) {
        if constexpr (std::is_same_v<T, State>)
            value = stateFromName(row.text(column)).value_or(State::Unknown);
        else if constexpr (std::is_same_v<T, JobKind>)
            value = parseJobKind(row.text(column), job);
        else if constexpr (std::is_same_v<T, QString>)
            value = row.text(column);
        else if constexpr (std::is_same_v<T, std::optional<int>>)
            value = row.isNull(column) ? T() : T(row.number(column));
        else
            value = T(row.number(column));
        ++column;
    });
    job.origin = job.number > 0 ? JobOrigin::Managed : JobOrigin::External;
    if (job.status.errorPath == job.status.outputPath)
        job.status.errorPath = job.status.outputPath; // share one string buffer
    return job;
}

void insert(Transaction& transaction, const Job& job)
{
    static const std::string sql = "INSERT INTO jobs (" + formatColumnList("NAME") + ") VALUES (" +
                                   formatColumnList("?") + ") ON CONFLICT DO NOTHING";
    bindJob(transaction.query(sql), job).next();
}

bool update(Transaction& transaction, const Job& job, qint64 revision)
{
    static const std::string sql =
        "UPDATE jobs SET " + formatColumnList("NAME = ?") + " WHERE key = ? AND revision <= ?";
    Statement& statement = bindJob(transaction.query(sql), job);
    statement.bind(job.key);
    statement.bind(revision);
    statement.next();
    return transaction.changedRows() > 0;
}

std::string getEndedJobCondition()
{
    return "number > 0 AND destroyed_at = 0 AND profile = ?1 AND site = ?2 AND folder <> '' AND NOT " +
           isActive();
}

} // namespace bd::jobRows
