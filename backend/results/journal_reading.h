#pragma once

#include "backend/formats/journal.h"
#include "backend/results/logs.h"

namespace bd {

// Builds the query for the chunk of the journal of `job` that starts at byte `offset`.
QueryFor<JournalChunk> buildJournalQuery(const Job& job, qint64 offset);
// Reads the journal of `job` from byte `offset` to its end, and passes each chunk to `handleChunk`.
[[nodiscard]] Result<> readJournal(Backend& backend, const Site& site, const Job& job, qint64 offset,
                                   const std::function<void(const JournalChunk&)>& handleChunk,
                                   const OperationContext& context);
// Reads the journal of `job`, and returns the states of its first `maxTasks` tasks.
[[nodiscard]] Result<TaskTable> readTaskTable(Backend& backend, const Job& job,
                                              const OperationContext& context, int maxTasks = INT_MAX);

} // namespace bd
