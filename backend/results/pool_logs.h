#pragma once

#include "backend/results/logs.h"

namespace bd {

// Passes the logs of a pool's ended tasks to `handleChunk` in task order; with `task`, only that task's.
// Fails if the results exceed the reply limit.
[[nodiscard]] Result<> readPoolLogs(Backend& backend, const Site& site, const Job& job,
                                    std::optional<int> task,
                                    const std::function<void(LogKind, const QByteArray&)>& handleChunk,
                                    const OperationContext& context);

} // namespace bd
