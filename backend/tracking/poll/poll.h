#pragma once

#include "backend/store/backend.h"

#include <QSet>

namespace bd {

struct PollReport {
    bool hasActiveManagedJobs = false;
    bool hasStartedManagedJobs = false; // an active managed job is neither queued nor held
    bool outcomeIsDue = false;          // a job is being submitted or is finishing
    bool hasChanges = false;            // a job has just exited, or the poll's result could not be stored
    int workerLimit = 0;
    JobList ofOtherUsers;
    std::optional<Error> warning; // about lines that could not be parsed

    void add(const Job& job)
    {
        const State state = job.status.state;
        hasActiveManagedJobs |= job.isManaged() && isActive(state);
        hasStartedManagedJobs |=
            job.isManaged() && isActive(state) && state != State::Queued && state != State::Held;
        outcomeIsDue |= state == State::Submitting || state == State::Finishing;
    }
};

struct PollOptions {
    bool recheck = false;            // also look for late information about jobs whose outcome is unknown
    bool scanHistory = false;        // also search history and job directories for jobs that no poll has seen
    bool includesOtherUsers = false; // also report the other users' jobs
};

// Queries the scheduler of `site` once, and updates the store. A failure changes nothing.
[[nodiscard]] Result<PollReport> pollSite(Backend& backend, const Site& site, const PollOptions& options,
                                          const OperationContext& context);

// Polls the site of `job` and returns the updated job. Returns an ended job, a draft or another user's job
// unchanged.
[[nodiscard]] Result<Job> refreshJob(Backend& backend, const Job& job, const OperationContext& context);

// Returns the keys of the waiting jobs whose files need not be read until the scheduler shows their start:
// all but the few oldest and newest. `jobs` are the active jobs of `site`.
QSet<qint64> selectDormantJobs(const Site& site, const JobList& jobs);

// Reads only the records of the active managed jobs of `site`, without querying the scheduler.
[[nodiscard]] Result<PollReport> pollRecords(Backend& backend, const Site& site,
                                             const OperationContext& context);

} // namespace bd
