#include "backend/tracking/rules/partial_listing.h"

#include "backend/schedulers/shared/options.h"
#include "backend/tracking/rules/task_job_state.h"

namespace bd {

namespace {

// A listing may truncate a name and mark the truncation.
bool mayBeNameOf(const Job& job, QString name)
{
    return makeTaggedJobName(job.status.name, job.directory)
        .contains(name.remove('*').remove('+').remove(".."));
}

} // namespace

void claimRowsById(std::vector<JobStatus>& rows, const JobList& activeJobs, bool namesJobs)
{
    QHash<QString, const Job*> byId;
    bool isSubmitting = false;
    for (const JobRef& job : activeJobs) {
        isSubmitting |= job->status.state == State::Submitting;
        if (!job->runsOnPool() && (job->isManaged() || !byId.contains(job->status.id)))
            byId.insert(job->status.id, job.get());
    }
    for (JobStatus& row : rows) {
        if (const Job* job = byId.value(row.id);
            job && job->isManaged() && row.workdir.isEmpty() && (!namesJobs || mayBeNameOf(*job, row.name)))
            row.workdir = job->directory;
    }
    std::erase_if(rows, [&](const JobStatus& row) {
        return row.workdir.isEmpty() && !byId.contains(row.id) &&
               (isSubmitting || isTerminalState(row.state));
    });
}

bool mayBeUnlisted(const Job& job, const jobDirectory::JobEventLog& record, bool hasEndedInHistory,
                   bool hasUnparsedLines, qint64 listedAt)
{
    const bool hasEnded =
        record.exitCode || record.dependencyFailed ||
        (job.hasTasks() ? allTasksHaveEnded(job) : hasEndedInHistory && !job.status.isArray());
    return !hasEnded &&
           (hasUnparsedLines || (job.isManaged() && job.status.submitted > listedAt && !job.cancelRequested));
}

bool isOfEarlierAttempt(const Job& job, const JobStatus& row, const jobDirectory::JobEventLog& record)
{
    return !job.hasTasks() && row.state == State::Failed && !row.exitCode && record.exitCode &&
           row.ended < record.started;
}

bool needsGracePeriod(const Job& job, const jobDirectory::JobEventLog& record,
                      const Capabilities& capabilities, bool hasAccounting)
{
    // A listing command defined in a profile may omit a job whose tasks are still running.
    if (!capabilities.showsTokens && job.status.array.running > 0 && !job.cancelRequested &&
        !record.signalled)
        return true;
    return hasAccounting && !(capabilities.killsWithoutWarning && record.exitCode && record.exitCode < 128);
}

void applyDelayedRow(Job& job, JobObservations observations)
{
    if (isTerminalState(job.status.state))
        return;
    JobStatus row = *observations.inQueue;
    if (row.state == State::Queued && (observations.record.started > 0 || job.status.started > 0))
        row.state = State::Running;
    const bool hasEnded = job.hasTasks() ? allTasksHaveEnded(job) : observations.record.exitCode.has_value();
    observations.inQueue = hasEnded ? nullptr : &row;
    reconcileJobState(job, observations);
    if (job.cancelRequested && isActive(job.status.state))
        job.status.reason = {tr("Cancel requested; waiting for the queue listing to update")};
}

Error makeUnparsedLinesError(const QStringList& lines)
{
    return {Error::Failed,
            tr("A line of the queue listing cannot be parsed: “%1”.").arg(lines.first().left(100)),
            tr("Meanwhile, an unlisted job keeps its state until its exit is recorded."), lines.join('\n')};
}

} // namespace bd
