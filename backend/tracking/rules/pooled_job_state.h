#pragma once

#include "backend/tracking/rules/state_reconciliation.h"

namespace bd {

// Derives the state of a pooled `job`, which no scheduler lists, from its `record` and the state of `pool`.
// The record must be no older than that state. `pool` may be null.
void reconcilePooledJob(Job& job, const Job* pool, const jobDirectory::JobEventLog& record, qint64 now);

// Returns whether `record` shows an exit that makes the job's outcome independent of its pool's.
bool hasEndedIndependently(const Job& pooledJob, const jobDirectory::JobEventLog& record);

} // namespace bd
