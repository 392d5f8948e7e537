#pragma once

#include "backend/store/backend.h"

// Discovery of jobs that no poll has seen.
namespace bd {

struct RecentJobs {
    std::vector<JobStatus> ended; // from history
    QStringList directories;      // in the job storage
    bool historyQuerySucceeded = false;
};
// Returns the jobs that ended and the job directories that changed since the last history scan of `site`.
// Uses a separate shell, and never prompts for a login.
RecentJobs findRecentJobs(Backend& backend, const Site& site, const std::stop_token& stop);

// Returns the jobs that another computer submitted into `directories`. Their site is unset: several clusters
// may share a storage, so the scheduler must first confirm each job.
[[nodiscard]] Result<std::vector<Job>> readJobDirectories(Backend& backend, const Site& site,
                                                          const QStringList& directories,
                                                          const OperationContext& context);

} // namespace bd
