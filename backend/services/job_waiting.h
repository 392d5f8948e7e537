#pragma once

#include "backend/store/backend.h"

namespace bd {

// Each member is optional, and is called on the waiting thread.
struct WaitObserver {
    // Called after each poll, and finally with the job's outcome. A returned error is handled like a poll
    // error.
    std::function<Result<>(const Job&, const Site&)> onUpdate;
    // Called at least once a second.
    std::function<void(const Job&)> onProgress;
    // Called once for each period in which the site is unreachable.
    std::function<void(const Error&)> onOutage;
};

// Blocks until `job` is no longer active, and returns it. It starts the job's callbacks as they become due.
// Fails if the first poll fails, or if the site then stays unreachable for ten minutes.
[[nodiscard]] Result<Job> waitForJob(Backend& backend, Job job, OperationContext context,
                                     const WaitObserver& observer = {});

} // namespace bd
