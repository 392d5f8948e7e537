#pragma once

#include "backend/launch/submit.h"

namespace bd {

// Submits a new job with the request of `stored` and the current local files; deleted files are copied from
// its job directory. With `failedOnly`, the new job reuses the successful results and the files that were
// written. `overrides` replace the job's field overrides.
[[nodiscard]] Result<Submission> rerunJob(Backend& backend, const Job& stored, bool failedOnly,
                                          const OperationContext& context,
                                          const QMap<QString, QStringList>& overrides = {});

} // namespace bd
