#pragma once

#include "backend/store/backend.h"

namespace bd {

// A job that needs the directories of other jobs, which therefore must not be destroyed without it.
struct DirectoryUser {
    JobRef job;
    QStringList tokens;             // of those directories
    bool isWorkingDirectory = true; // otherwise it reaches them through a symbolic link or an argument
};

// Returns the stored jobs whose working directory is inside a job directory. Connects to no cluster.
[[nodiscard]] Result<std::vector<DirectoryUser>> findWorkingDirectoryUsers(const JobStore& store);
// Returns the active jobs on the host of `site` whose working directory, symbolic links or arguments refer to
// another job's directory.
[[nodiscard]] Result<std::vector<DirectoryUser>> findActiveUsers(Backend& backend, const Site& site,
                                                                 const OperationContext& context);

} // namespace bd
