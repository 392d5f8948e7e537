#pragma once

#include "backend/formats/job_directory.h"
#include "backend/store/backend.h"

// An open pool schedules the jobs that are submitted --on it, and reports their states in their event logs.
namespace bd {

// Requests that `pool` close after its active jobs have ended, and returns those jobs. A pool that has not
// started and has no jobs is cancelled.
[[nodiscard]] Result<JobList> closePool(Backend& backend, const Job& pool, const OperationContext& context);
QString formatPoolClosing(const Job& pool, const JobList& pooledJobs);

} // namespace bd
