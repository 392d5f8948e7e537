#pragma once

#include "backend/results/logs.h"

namespace bd {

struct LogOptions {
    std::vector<LogKind> kinds{OutputLog, ErrorLog};
    std::optional<int> task; // as the user names it: a number from 1, or an array index
    std::optional<int> lastLineCount;
    bool follows = false; // until the job has ended
    std::function<void(const Error&)> onOutage;
};
// Receives log data. Returning an error stops the stream.
using LogConsumer = std::function<Result<>(LogKind, const QByteArray&)>;

// Passes the logs of `job` to `consume` in order. Without a task, the first task is followed live, and the
// logs of the others come after it. Fails if the task does not exist, or if a job that has started has no
// log.
[[nodiscard]] Result<> streamJobLogs(Backend& backend, const Job& job, const LogOptions& options,
                                     const LogConsumer& consume, const OperationContext& context);

} // namespace bd
