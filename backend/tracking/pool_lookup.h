#pragma once

#include "backend/store/backend.h"

namespace bd {

// Polls and returns the open pool that `jobReference` names, even if it has ended. Fails for any other job.
[[nodiscard]] Result<Job> findOpenPool(Backend& backend, const QString& jobReference,
                                       const OperationContext& context);
// Whether `pool` is an open pool that still accepts jobs.
bool acceptsJobs(const Job& pool);
// Returns the open pool that a job runs on; null if the store does not have it.
JobRef findParentPool(const JobStore& store, const Job& pooledJob);

} // namespace bd
