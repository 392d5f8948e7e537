#pragma once

#include "backend/tracking/poll/poll.h"

namespace bd {

// Which stored jobs a list shows. An empty member selects all.
struct JobFilter {
    QString profile;
    QList<State> states;
    QString searchText;
    bool includesOldJobs = false; // those before the last JobStore::defaultHistorySize that have ended
};

// Returns the watched sites, or only that of `profile` if it is not empty.
[[nodiscard]] Result<std::vector<Site>> selectSites(const Backend& backend, const QString& profile);
// Polls `sites` concurrently, so that the slowest sets the duration, and returns their results in order.
std::vector<Result<PollReport>> pollSites(Backend& backend, const std::vector<Site>& sites,
                                          bool includesOtherUsers, const OperationContext& context);
// Reads a superset of the jobs that `filter` selects. A search or an ended state covers the whole history.
[[nodiscard]] Result<JobStore::Jobs> loadCandidateJobs(const JobStore& store, const std::vector<Site>& sites,
                                                       const JobFilter& filter);

} // namespace bd
