#pragma once

#include "backend/results/result_files.h"

namespace bd {

// Refreshes `stored` and the jobs that may share its working directory, then downloads its results to
// `destination`.
[[nodiscard]] Result<FetchReport> fetchJob(Backend& backend, const Job& stored, const QString& destination,
                                           bool overwrite, const OperationContext& context);

} // namespace bd
