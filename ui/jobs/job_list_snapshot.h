#pragma once

#include "backend/presentation/job_columns.h"
#include <QSet>
#include <array>

namespace bd {

// An immutable, filtered and sorted job list for the Jobs table. It can be built on a worker thread.
struct JobListSnapshot {
    enum Group { All, Running, Queued, Failed, Finished, Cancelled, GroupCount };
    struct Filter {
        QString site;
        Group group = All;
        QString text;
    };
    struct Totals {
        // These count only the current user's jobs.
        int jobs = 0;
        int running = 0;
        int queued = 0;
        QHash<QString, int> busyCpus;   // by site
        QHash<QString, int> activeJobs; // managed jobs, by profile

        std::array<int, GroupCount> countByGroup{}; // jobs that match the filter's site and text
    };
    struct Request {
        Filter filter;
        int sortColumn = JobColumn::JobKey;
        Qt::SortOrder sortOrder = Qt::DescendingOrder;
        ListContext moment;
        QSet<QString> sites;
        std::vector<std::shared_ptr<const JobList>> ofOtherUsers;
        JobList changes; // since the previous snapshot
    };

    JobList stored; // sorted by key
    JobList rows;
    Totals totals;
    // The new index of each row of the previous snapshot, or -1 if it was removed.
    std::vector<int> movedTo;
    bool isRearranged = false;

    // Returns the snapshot that results from applying `request` to this one.
    [[nodiscard]] JobListSnapshot applyRequest(const Request& request) const;
};

} // namespace bd
