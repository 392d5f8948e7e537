#pragma once

#include "backend/formats/job_directory.h"
#include "backend/launch/job_spec.h"
#include "backend/remote/remote_executor.h"

// Commands that upload a job to its directory on the cluster and submit it.
namespace bd::jobDirectory {

// Uploads the files of `spec` to a staging location beside the future job directory. Fails if they cannot be
// written, or if a rerun's copy of a file is no longer available.
[[nodiscard]] Result<> stageFiles(ShellLease shell, Milliseconds timeout, const JobSpec& spec,
                                  const QString& token, const OperationContext& context);
// Returns one command that creates the job directory, fills it and submits `job`.
Command buildUploadAndSubmitCommand(const Job& job, const JobSpec& spec);
struct SubmitReply {
    QString directory; // absolute path
    SubmitRecord submitRecord;
};
// Parses the reply to buildUploadAndSubmitCommand(). An error of kind Failed means that nothing was
// submitted.
[[nodiscard]] Result<SubmitReply> parseSubmitReply(const Reply& reply, const Job& job);

// Returns a job for `spec` that is ready to submit and appears in no job list.
Job makeTestJob(const JobSpec& spec);

} // namespace bd::jobDirectory
