#pragma once

#include "backend/formats/job_directory.h"
#include "backend/model/job.h"

// Rules that derive a job's state from observations. They do no I/O.
namespace bd {

// How long a shared file system or accounting may lag before a job's outcome counts as unknown.
inline constexpr qint64 outcomeGraceSeconds = 120;

struct JobObservations {
    const JobStatus* inQueue = nullptr;
    const JobStatus* inHistory = nullptr;
    bool hasAccounting = true;
    jobDirectory::JobEventLog record;
    qint64 now = 0;
    bool historyListsOnlyCompletedTasks = false;
};

// Updates the state of `job` from `observations`. Call it only after the queue was read without error.
void reconcileJobState(Job& job, const JobObservations& observations);
// Applies a start or an end in `record` to `job` between queue reads, and leaves the outcome to
// reconcileJobState().
void applyJobRecord(Job& job, const jobDirectory::JobEventLog& record);
// Sets the state of a `job` that is not in the queue and has no known outcome: Unknown after the grace
// period, and Submitting or Finishing before.
void awaitOutcome(Job& job, bool gracePeriodExpired);
// Records when `job` was first missing from the queue. Returns true once the grace period has expired.
bool updateGracePeriod(Job& job, qint64 now);
// Applies `result` to a `job` that has no ID yet. An indeterminate result changes nothing.
void applySubmitResult(Job& job, const SubmitResult& result, qint64 now);

} // namespace bd
