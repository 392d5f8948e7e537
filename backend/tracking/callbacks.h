#pragma once

#include "backend/store/job_store.h"

namespace bd {

// Returns the callback commands of `profile` as JSON, for Job::callbacks; empty if it has none.
QString encodeCallbacks(const Profile& profile);

// Starts the callback runner as a detached process if any job has a callback due. Returns whether it started.
bool startDueCallbacks(const JobStore& store);
[[nodiscard]] bool areCallbacksRunning(const JobStore& store);
// Waits up to `timeout` for due and running callbacks to finish, so that a script's next command can rely on
// them.
void awaitCallbacks(const JobStore& store, Milliseconds timeout);

// Runs due callbacks until none is left. A lock file allows one runner at a time, so each callback runs once.
void runCallbacks(const JobStore& store);

} // namespace bd
