#pragma once

#include "backend/launch/job_spec.h"
#include "backend/store/backend.h"

namespace bd {

// Like buildJobSpec(), but also looks up the unresolved paths on the cluster. Connects only if there are any.
[[nodiscard]] Result<JobSpec> buildJobSpecWithRemoteFiles(Backend& backend, const Profile& profile,
                                                          const JobRequest& request,
                                                          const OperationContext& context,
                                                          RemoteLookupResults lookups = {});

// Builds the job's spec and fits it to the cluster: resolves its remote files and dependencies, and applies
// the idle CPU count and the site's array size limit. Connects only if necessary.
[[nodiscard]] Result<JobSpec> prepareJob(Backend& backend, const Profile& profile, const JobRequest& request,
                                         const OperationContext& context, RemoteLookupResults lookups = {});

} // namespace bd
