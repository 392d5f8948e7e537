#pragma once

#include "backend/tracking/poll/poll_state.h"

namespace bd {

// Adds an entry for each of `activeJobs`, which are external, unless its row is unchanged. Removes such rows.
void addExternalJobs(PollState& poll, const JobList& activeJobs);
// For a scheduler whose rows show no token: assigns rows to managed jobs by ID. Fails if the store does.
[[nodiscard]] Result<> claimRows(PollState& poll);
// Matches each row to its job, which may be an ended job that was requeued, or a new job. Fails if the store
// or the connection does.
[[nodiscard]] Result<> matchRows(PollState& poll);

} // namespace bd
