#pragma once

#include "backend/launch/job_spec.h"
#include "backend/store/backend.h"

namespace bd {

struct Submission {
    Job job;
    // The reason for a rejection, or a lost reply. In the latter case polling finds the job, if it exists.
    std::optional<Error> problem;
    bool wasRejected = false;
    QStringList notes;
};

// Submits `spec` exactly once. The new job replaces `draft`, if given. An error means that no job was
// created.
[[nodiscard]] Result<Submission> submitJob(Backend& backend, const JobSpec& spec,
                                           const OperationContext& context, const Job* draft = nullptr);
// Loads the profile of `request`, then calls prepareJob() and submitJob().
[[nodiscard]] Result<Submission> submitRequest(Backend& backend, const JobRequest& request,
                                               const OperationContext& context, const Job* draft = nullptr);

// Stores `spec` as a draft, in place of `replaced` if given. Its files are read when the draft is released.
[[nodiscard]] Result<Job> saveDraft(Backend& backend, const JobSpec& spec, const Job* replaced = nullptr);

} // namespace bd
