#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Returns the minimum and maximum rank or worker count for "auto". The maximum is 0 if `profile` does not
// determine one.
std::pair<int, int> getDefaultWorkerRange(const Profile& profile, bool isPool);
// Sets the node count and rank count of `spec`. Fails if a count is invalid or exceeds the profile's
// limit.
[[nodiscard]] Result<> resolveWorkerCount(JobSpec& spec);

} // namespace bd
