#pragma once

#include "backend/store/backend.h"

namespace bd {

[[nodiscard]] Result<Usage> readUsage(Backend& backend, const Job& job, const OperationContext& context);

// Returns labels and values that compare used with requested CPU and memory; empty if nothing is known.
std::vector<std::pair<QString, QString>> formatUsage(const Usage& usage, const JobStatus& status);
// Returns advice on the resources to request next time; empty unless the job has ended and its usage is
// conclusive.
QString formatUsageAdvice(const Usage& usage, const JobStatus& status);

} // namespace bd
