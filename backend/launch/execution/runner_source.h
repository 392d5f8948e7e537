#pragma once

#include "backend/store/backend.h"

// The source of backend/runner is embedded in the program, and is built once for each cluster and MPI.
namespace bd {

// Returns the runner's directory, relative to the job storage. Its name is a hash of the source, so no job
// uses another version's runner.
QString getRunnerDirectory();
// Returns resources/shell/pool_runner.sh, preceded by the shell function that it calls.
QString loadRunnerBuildScript();

// Uploads the runner's source if the cluster lacks it, and builds it there with the job's modules. Nodes
// often have no compiler, and a missing compiler should be reported before the job is queued.
[[nodiscard]] Result<> installRunner(Backend& backend, const Profile& settings,
                                     const OperationContext& context);

} // namespace bd
