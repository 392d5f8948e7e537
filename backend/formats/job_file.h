#pragma once

#include "backend/model/job.h"
#include "backend/model/job_request.h"

namespace bd {

inline constexpr int jobFileFormat = 1;

// Reads the job file at `path`; fails if it is unreadable or invalid. Relative paths in it are resolved
// against its directory, or against its key "folder".
[[nodiscard]] Result<JobRequest> readJobFile(const QString& path);
// Parses the text of a job file. `directory` is the file's directory, or empty if there is no file.
[[nodiscard]] Result<JobRequest> jobFromYaml(const QByteArray& bytes, const QString& directory = {});
QByteArray jobToYaml(const JobRequest& request, const QString& directory = {});

// Returns the request that `job` was submitted with. Fails for a job that Batchdeck did not submit.
[[nodiscard]] Result<JobRequest> parseStoredRequest(const Job& job);

} // namespace bd
