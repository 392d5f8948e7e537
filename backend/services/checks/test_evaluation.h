#pragma once

#include "backend/services/checks/test_jobs.h"
#include "backend/services/checks/validation.h"

// Evaluates the results of validation's test jobs. These functions do no I/O.
namespace bd {

struct Finding {
    Stage::Status status = Stage::Passed;
    Error text;
    QString workingLauncher; // as in Stage

    static Finding passed(const QString& detail) { return {Stage::Passed, {.message = detail}}; }
    static Finding warning(const QString& detail, const QString& hint, const QString& raw = {})
    {
        return {Stage::Warning, {Error::Failed, detail, hint, raw}};
    }
};

// Returns an error if a node started one of `tests` but could not write to its directory in `storage`.
std::optional<Error> findStorageAccessError(const std::vector<TestJobs::Test>& tests, const QString& storage);
Finding makeQueueTimeoutFinding(const TestJobs::Test& test, Seconds timeout);
// Evaluates the batch jobs `tests`, of which at least one must have ended. `profile` has no defaults applied.
[[nodiscard]] Result<Finding> evaluateBatchCheck(const std::vector<TestJobs::Test>& tests,
                                                 const Profile& profile);
// Evaluates the MPI job `test`. `nodes` is its allocated node count, and `modules` are those available on the
// cluster.
[[nodiscard]] Result<Finding> evaluateMpiCheck(const TestJobs::Test& test, int ranks, int nodes,
                                               const QStringList& modules);

// Evaluates a job whose ranks only print their host name, for nodes on which no MPI program can be built.
[[nodiscard]] Result<Finding> evaluateLauncherCheck(const TestJobs::Test& test, int ranks);
[[nodiscard]] Result<Finding> evaluatePoolCheck(const TestJobs::Test& test, int workers);

} // namespace bd
