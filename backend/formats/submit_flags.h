#pragma once

#include "backend/model/job_request.h"

namespace bd {

// Returns the request `file` with the command-line `flags` applied on top.
JobRequest applyOverrides(JobRequest file, const JobRequest& flags);
// Returns the `bdeck submit` command line that is equivalent to `request`.
QString formatCommandLine(const JobRequest& request);

} // namespace bd
