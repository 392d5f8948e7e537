#pragma once

#include "backend/store/backend.h"

namespace bd {

struct ActionOutcome {
    enum Status {
        Done,
        NoOp, // the job was already in the requested state
        NotDone,
    };
    JobRef job; // the job after the action
    Status status = Done;
    Error error; // set unless the status is Done; does not name the job
};

// Returns whether `action` applies to `job` in its last known state.
bool isActionApplicable(Action::Type action, const Job& job);

// Fails if `changes` is empty, or has an invalid name.
[[nodiscard]] Result<> checkJobChanges(const JobChanges& changes);
// Returns whether `changes` would lower the time limit of a running job among `jobs`, which cannot be undone.
bool shortensRunningJob(const JobChanges& changes, const JobList& jobs);

// Applies `action` to `jobs`, which may be on several clusters, and returns one outcome per job. Done means
// that the scheduler's listing confirms the change.
std::vector<ActionOutcome> applyJobAction(Backend& backend, const Action& action, const JobList& jobs,
                                          const OperationContext& context);
// Deletes only the local records of `jobs`, and connects to no cluster. A job that is still queued reappears
// at the next poll.
std::vector<ActionOutcome> forgetJobs(Backend& backend, const JobList& jobs);
// Cancels `job`. A job that has already ended is not an error.
[[nodiscard]] Result<> cancelJob(Backend& backend, const Job& job, const OperationContext& context);

// Returns one error for each cause in `outcomes`, such as "job3, job4: not held. It has started."
std::vector<Error> collectActionErrors(Action::Type action, const std::vector<ActionOutcome>& outcomes);
// Returns the past participle of `action`, such as "held" or "cancelled".
QString formatActionPastTense(Action::Type action);

} // namespace bd
