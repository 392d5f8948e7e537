#pragma once

#include "backend/launch/job_spec.h"
#include "backend/store/backend.h"

// Rewrites the files that contain parfor or spmd, for a pool whose driver is a .m file. Both functions fail
// for an unsupported block in the driver's file. One in another file becomes a run-time error, since it may
// never run.
namespace bd {

// Replaces the attached .m files of `spec` with their rewritten copies.
[[nodiscard]] Result<> rewriteAttached(JobSpec& spec);
// Adds rewritten copies of the .m files on the job's search path to .batchdeck/staged.
[[nodiscard]] Result<> stageUnattached(Backend& backend, JobSpec& spec, const OperationContext& context);

} // namespace bd
