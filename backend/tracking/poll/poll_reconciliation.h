#pragma once

#include "backend/tracking/poll/poll_state.h"

namespace bd {

// Corrects the journals of the jobs whose tasks the scheduler has stopped. Fails only if the whole site does.
[[nodiscard]] Result<> reconcileJournals(PollState& poll);
// Applies the state rules to each entry, and returns the jobs that differ from the stored ones. Empties the
// entries.
std::vector<Job> collectChangedJobs(PollState& poll);

} // namespace bd
