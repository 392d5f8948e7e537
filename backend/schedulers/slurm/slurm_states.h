#pragma once

#include "backend/model/job_status.h"
#include "backend/model/status_reasons.h"

// Maps Slurm's states and reasons to Batchdeck's.
namespace bd {

State mapSlurmState(const QString& nativeState, const QString& reason);
StatusReason makeSlurmStatusReason(const JobStatus& job, const QString& reason);

} // namespace bd
