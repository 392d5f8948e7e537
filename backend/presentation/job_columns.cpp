#include "backend/presentation/job_columns.h"

#include "backend/presentation/job_formatting.h"
#include "core/csv.h"
#include "core/result.h"

namespace bd {
namespace {

using ContextRef = const ListContext&;

// In a cancelled job, failed tasks do not count as progress.
int countCompletedTasks(const JobStatus& status)
{
    return status.array.finished + (status.state == State::Cancelled ? 0 : status.array.failed);
}

template <QString JobStatus::*Member>
QString getStatusField(const Job& job, ContextRef)
{
    return job.status.*Member;
}

template <qint64 JobStatus::*Member>
JobColumn makeTimeColumn(const QString& name, const QString& title)
{
    return {name, title,
            [](const Job& job, ContextRef context) {
                return formatTimestamp(job.status.*Member, context.fullDates ? 0 : context.now);
            },
            [](const Job& job, ContextRef) { return job.status.*Member; }};
}

QString formatProgress(const Job& job, ContextRef context)
{
    const TaskCounts& tasks = job.status.array;
    if (job.status.isArray())
        return tr("%L1 of %L2").arg(countCompletedTasks(job.status)).arg(tasks.total);
    const auto done = getJobProgress(job, context);
    return done ? tr("%1%").arg(int(*done * 100)) : QString();
}

QString formatTimeCell(const Job& job, ContextRef context)
{
    if (context.isStale(job))
        return tr("as of %1")
            .arg(formatTimestamp(std::max(context.staleSince[job.site], job.status.submitted), context.now));
    return formatElapsedTime(job.status, context.now);
}

qint64 getIdSortKey(const Job& job, ContextRef)
{
    const QString& id = job.status.id;
    return QStringView(id.begin(), std::ranges::find_if_not(id, [](QChar c) { return c.isDigit(); }))
        .toLongLong();
}

} // namespace

const std::vector<JobColumn>& getJobColumns()
{
    // clang-format off
    static const std::vector<JobColumn> columns{
        {"job", tr("Job"), [](const Job& job, ContextRef) { return job.label(); },
         [](const Job&, ContextRef) { return qint64(0); }},
        {"id", tr("Id"), getStatusField<&JobStatus::id>, getIdSortKey},
        {"name", tr("Name"), getStatusField<&JobStatus::name>},
        {"user", tr("User"), getStatusField<&JobStatus::user>},
        {"profile", tr("Cluster"), [](const Job& job, ContextRef) { return job.profile; }},
        {"queue", tr("Queue"), getStatusField<&JobStatus::queue>},
        {"state", tr("State"),
         [](const Job& job, ContextRef context) -> QString { return stateName(job.status.state) + (context.isStale(job) ? " (stale)" : ""); },
         [](const Job& job, ContextRef) { return qint64(job.status.state); }},
        {"progress", tr("Progress"), formatProgress,
         [](const Job& job, ContextRef context) { return qint64(1e6 * getJobProgress(job, context).value_or(-1)); }},
        {"cpus", tr("CPUs"),
         [](const Job& job, ContextRef) { return job.status.cpus > 0 ? QString::number(job.status.cpus) : QString(); },
         [](const Job& job, ContextRef) { return qint64(job.status.cpus); }},
        {"nodes", tr("Nodes"), getStatusField<&JobStatus::nodes>},
        {"time", tr("Time"), formatTimeCell,
         [](const Job& job, ContextRef context) { return getElapsedSeconds(job.status, context.now).value_or(-1); }},
        makeTimeColumn<&JobStatus::submitted>("submitted", tr("Submitted")),
        makeTimeColumn<&JobStatus::started>("started", tr("Started")),
        makeTimeColumn<&JobStatus::ended>("ended", tr("Ended")),
        {"exit", tr("Exit"),
         [](const Job& job, ContextRef) { return job.status.exitCode ? QString::number(*job.status.exitCode) : QString(); },
         [](const Job& job, ContextRef) { return qint64(job.status.exitCode.value_or(-1)); }},
        {"note", tr("Note"), [](const Job& job, ContextRef context) { return formatStatusReason(job, context.isStale(job) ? context.staleSince[job.site] : context.now); }},
    };
    // clang-format on
    return columns;
}

Result<std::vector<int>> findColumnsByName(const QStringList& names)
{
    QStringList knownNames;
    std::ranges::transform(getJobColumns(), std::back_inserter(knownNames), &JobColumn::name);
    std::vector<int> columns;
    for (const QString& name : names) {
        columns.push_back(int(knownNames.indexOf(name.trimmed().toLower())));
        if (columns.back() < 0)
            return fail(Error::BadInput, tr("“%1” is not a column.").arg(name),
                        tr("The columns are: %1.").arg(knownNames.join(", ")));
    }
    return columns;
}

std::optional<double> getJobProgress(const Job& job, const ListContext& context)
{
    const JobStatus& status = job.status;
    if (status.isArray())
        return double(countCompletedTasks(status)) / status.array.total;
    if (status.state != State::Running || status.timeLimit == 0 || status.started == 0 ||
        context.isStale(job))
        return {};
    return std::min(double(getElapsedSeconds(status, context.now).value_or(0)) / double(status.timeLimit),
                    1.0);
}

bool matchesSearchText(const Job& job, const QString& text)
{
    const JobStatus& status = job.status;
    const auto matches = [&text](const QString& field) { return field.contains(text, Qt::CaseInsensitive); };
    return text.isEmpty() || matches(status.name) || matches(status.id) || matches(status.nodes) ||
           matches(status.queue) || matches(status.user) || matches(job.profile) ||
           (job.isManaged() && matches(job.label()));
}

void sortJobs(JobList& jobs, int column, Qt::SortOrder order, const ListContext& context)
{
    // The sort keys are computed once and stored contiguously.
    struct SortEntry {
        qint64 number = 0;
        QString text;
        std::array<qint64, 4> tieBreaker;
        JobRef job;
    };
    const JobColumn& sortColumn = getJobColumns().at(column);
    std::vector<SortEntry> entries;
    entries.reserve(jobs.size());
    for (JobRef& job : jobs) {
        entries.push_back({sortColumn.order ? sortColumn.order(*job, context) : 0,
                           sortColumn.order ? QString() : sortColumn.text(*job, context).toCaseFolded(),
                           {job->status.submitted, job->number, getIdSortKey(*job, context), job->key},
                           std::move(job)});
    }
    std::ranges::sort(entries, [](const SortEntry& a, const SortEntry& b) {
        const qint64 order = a.number != b.number ? a.number - b.number : a.text.compare(b.text);
        return order != 0 ? order < 0 : a.tieBreaker < b.tieBreaker;
    });
    std::ranges::transform(entries, jobs.begin(), [](SortEntry& item) { return std::move(item.job); });
    if (order == Qt::DescendingOrder)
        std::ranges::reverse(jobs);
}

QString formatJobsAsCsv(const JobList& jobs, const std::vector<int>& columns, ListContext context,
                        QChar separator)
{
    context.fullDates = true;
    QString csv;
    const auto addRow = [&](const auto& cell) {
        QStringList cells;
        for (const int column : columns)
            cells << cell(getJobColumns().at(column));
        csv += formatCsvLine(cells, separator);
    };
    addRow([](const JobColumn& column) { return column.title; });
    for (const JobRef& job : jobs)
        addRow([&](const JobColumn& column) { return column.text(*job, context); });
    return csv;
}

} // namespace bd
