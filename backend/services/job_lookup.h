#pragma once

#include "backend/store/backend.h"

namespace bd {

// Returns the jobs that `references` name, in order: "job7", or a scheduler's id on the site of
// `profileName`. It polls that site for an id, unless `isOffline`. Fails with BadInput for a reference that
// names no job.
[[nodiscard]] Result<JobList> resolveJobs(Backend& backend, const QStringList& references,
                                          const QString& profileName, const OperationContext& context,
                                          bool isOffline = false);

} // namespace bd
