#pragma once

#include "backend/tracking/rules/state_reconciliation.h"

// Rules for incomplete or delayed queue listings. They do no I/O.
namespace bd {

// For a scheduler whose rows may have no token: sets the directory of each row that has the ID of a managed
// job in `activeJobs`, unless its name shows that the ID was reused. Removes unknown rows if they have ended
// or a submission is in progress, since they may be managed jobs too.
void claimRowsById(std::vector<JobStatus>& rows, const JobList& activeJobs, bool namesJobs);

// Returns whether an unlisted `job` may still be in the queue, because a line could not be parsed or the
// listing lags. `hasEndedInHistory` means that history shows its end.
bool mayBeUnlisted(const Job& job, const jobDirectory::JobEventLog& record, bool hasEndedInHistory,
                   bool hasUnparsedLines, qint64 listedAt);

// Returns whether the history `row` describes an earlier attempt that could not start or was requeued.
// History lags, so it may not have the last attempt yet.
bool isOfEarlierAttempt(const Job& job, const JobStatus& row, const jobDirectory::JobEventLog& record);

// Returns whether a `job` that has left the queue waits for more observations before its `record` determines
// the outcome.
bool needsGracePeriod(const Job& job, const jobDirectory::JobEventLog& record,
                      const Capabilities& capabilities, bool hasAccounting);

// Reconciles `job` with a queue row that may be minutes old. The job's record takes precedence on whether it
// has started or ended.
void applyDelayedRow(Job& job, JobObservations observations);

Error makeUnparsedLinesError(const QStringList& lines);

} // namespace bd
