#pragma once

#include "backend/formats/journal.h"
#include "backend/store/backend.h"

namespace bd {

// Appends `entries` to the journal of `job`. Fails only if the connection does.
[[nodiscard]] Result<> appendToJournal(Backend& backend, const Site& site, const Job& job,
                                       const std::vector<JournalEntry>& entries,
                                       const OperationContext& context);

// Corrects the remote journal and the task counts of `job` if the scheduler has stopped part of it, or if it
// has left the queue with tasks unaccounted for. Otherwise does no I/O. `inQueue` and `inHistory` may be
// null.
[[nodiscard]] Result<> reconcileJournal(Backend& backend, const Site& site, Job& job,
                                        const JobStatus* inQueue, const JobStatus* inHistory,
                                        const OperationContext& context);

} // namespace bd
