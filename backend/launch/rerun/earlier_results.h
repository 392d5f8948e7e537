#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Selects what a rerun copies from the earlier job: the attached files that no longer exist on this computer
// and, if `earlier.done` is set, the results of the finished tasks whose inputs have not changed.
[[nodiscard]] Result<> reuseEarlierRun(JobSpec& spec, const EarlierRun& earlier);

} // namespace bd
