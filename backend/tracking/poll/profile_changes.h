#pragma once

#include "backend/store/backend.h"

// Changing a profile's connection gives it a new site, which may or may not be the cluster of its earlier
// jobs. A job's directory has its token in its name, so finding that directory proves that it is.
namespace bd {

// Moves the ended jobs of the profiles of `site` to that site, if a sample of them is found there. Connects
// only if there are such jobs.
[[nodiscard]] Result<> moveEndedJobsToSite(Backend& backend, const Site& site,
                                           const OperationContext& context);

// Returns the job, on its profile's current site if it is found there.
Job followProfileChange(Backend& backend, const Job& job, const OperationContext& context);

} // namespace bd
