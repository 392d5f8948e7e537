#pragma once

#include "backend/formats/journal.h"
#include "backend/tracking/rules/state_reconciliation.h"

namespace bd {

// State rules for managed jobs with tasks. The journal gives the task counts, and the scheduler shows whether
// more tasks will run.

// Applies the entries of `chunk`, which must start at job.journalSize, to `job`.
void applyJournalEntries(Job& job, const JournalChunk& chunk);
bool allTasksHaveEnded(const Job& job);
// Returns the row that describes the whole job. Either argument may be null.
const JobStatus* selectTaskJobRow(const JobStatus* inQueue, const JobStatus* inHistory);
// Updates the state of `job` from `observations`. Call it only after the queue was read without error.
void reconcileTaskJob(Job& job, const JobObservations& observations);

} // namespace bd
