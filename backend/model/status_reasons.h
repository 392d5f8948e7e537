#pragma once

#include "backend/model/job_status.h"

// Scheduler-independent reasons why a job is pending or has ended.
namespace bd {

// Returns a reason such as "Exited with code 3", with the conventional meaning of `exitCode` if it has one.
StatusReason makeExitReason(int exitCode);
StatusReason makeTimeLimitReason(qint64 seconds);
StatusReason makeDependencyFailureReason();
StatusReason makeSetupFailureReason();
StatusReason makeUserHoldReason();
StatusReason makeDependencyWaitReason();
StatusReason makeLaunchFailureReason();
StatusReason makeOutOfMemoryReason();
StatusReason makeUnknownStateReason(const QString& scheduler, const QString& nativeState);
// Sets the state, exit code and reason of a job that exited with `exitCode`.
void setExitStatus(JobStatus& status, int exitCode);

} // namespace bd
