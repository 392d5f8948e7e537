#pragma once

#include "backend/model/job.h"
#include "core/result.h"
#include <QHash>

namespace bd {

// The time at which a job list is shown, and the sites whose data is stale.
struct ListContext {
    qint64 now = 0;
    QHash<QString, qint64> staleSince; // by site
    bool fullDates = false;
    bool isIncomplete = false; // a listing had lines that could not be parsed

    // Returns whether `job` was active at the last successful poll of a site that is now stale.
    [[nodiscard]] bool isStale(const Job& job) const
    {
        return isActive(job.status.state) && staleSince.contains(job.site);
    }
};

// One column of a list of jobs, in the window, in bdeck and in a CSV file.
struct JobColumn {
    enum Key {
        JobKey,
        Id,
        Name,
        User,
        ProfileKey,
        QueueKey,
        StateKey,
        Progress,
        Cpus,
        Nodes,
        Time,
        Submitted,
        Started,
        Ended,
        Exit,
        Note,
        Count
    };

    QString name; // for bdeck and the settings
    QString title;
    QString (*text)(const Job&, const ListContext&);
    qint64 (*order)(const Job&, const ListContext&) = nullptr; // sort key; if null, the column sorts by text
};

// Returns all columns, indexed by JobColumn::Key.
const std::vector<JobColumn>& getJobColumns();
// Returns the indices of the columns called `names`. Fails with BadInput for an unknown name.
[[nodiscard]] Result<std::vector<int>> findColumnsByName(const QStringList& names);

// Returns the completed fraction of an array's tasks, or else the used fraction of a running job's time
// limit; nullopt if neither applies.
std::optional<double> getJobProgress(const Job& job, const ListContext& context);
// Returns whether `text` occurs in the job's name, label, ID, user, profile, queue or nodes, ignoring case.
bool matchesSearchText(const Job& job, const QString& text);
// Sorts `jobs` by `column`. Ties are ordered by submission time.
void sortJobs(JobList& jobs, int column, Qt::SortOrder order, const ListContext& context);

// Returns the `columns` of `jobs` as CSV, with a header row.
QString formatJobsAsCsv(const JobList& jobs, const std::vector<int>& columns, ListContext context,
                        QChar separator = ',');

} // namespace bd
