#include "backend/tracking/rules/task_job_state.h"

namespace bd {
namespace {

void applyTaskJobRow(Job& job, JobStatus row)
{
    const JobStatus& previous = job.status;
    row.name = previous.name;
    row.submitted = row.submitted > 0 ? row.submitted : previous.submitted;
    row.outputPath.clear();
    row.errorPath.clear();
    row.cpus *= usesPool(job.kind) ? 1 : std::max(row.array.running, 1);
    // An element may run several tasks.
    const int heldCount = row.array.held > 0 && row.array.held >= row.array.waiting() &&
                                  job.elementCount != previous.array.total
                              ? INT_MAX
                              : row.array.held;
    row.array = previous.array;
    row.array.held = std::min(heldCount, row.array.waiting());
    row.firstTask = 1;
    row.stoppedElements.clear();
    row.jobDirectory.clear();
    // The setup runs before the first task in the journal.
    if (row.started > 0 && (job.firstStarted == 0 || row.started < job.firstStarted))
        job.firstStarted = row.started;
    row.started = previous.started > 0 ? previous.started : row.started;
    job.status = std::move(row);
}

// Returns the error with which a pool exited before its tasks ended; empty if there is none.
QString getPoolError(const jobDirectory::JobEventLog& record)
{
    return record.exitCode && !record.ran && !record.signalled ? makeSetupFailureReason().text : record.error;
}

void finalizeTaskJob(Job& job, const JobStatus* row, const JobObservations& observations)
{
    JobStatus& status = job.status;
    TaskCounts& counts = status.array;
    const bool allFinished = counts.finished >= counts.total;
    const bool wasStopped = row && row->state != State::Finished && wasStoppedByScheduler(*row);
    const int notStartedCount = counts.waiting();
    counts.failed += std::exchange(counts.running, 0);
    job.missingSince = 0;
    status.ended = status.ended > 0 ? status.ended : observations.now;
    status.exitCode.reset();
    if (!row)
        status.nativeState.clear();
    if ((job.cancelRequested && !allFinished) || (row && row->state == State::Cancelled)) {
        status.state = State::Cancelled;
        status.reason =
            job.cancelRequested ? StatusReason() : StatusReason{status.reason.text, {}, status.reason.code};
    } else if (allFinished && !wasStopped) {
        status.state = State::Finished;
        status.exitCode = 0;
        status.reason = {};
    } else if (allFinished) {
        status.state = State::Failed;
        status.reason = {
            status.reason.text,
            (status.reason.hint + ' ' +
             tr("The scheduler does not report which task was affected, so a rerun runs all tasks."))
                .trimmed(),
            status.reason.code};
    } else if (const QString poolError = getPoolError(observations.record);
               !poolError.isEmpty() && !wasStopped) {
        status.state = State::Failed;
        status.exitCode = 1;
        status.reason = {poolError,
                         tr("See its error log for details.") +
                             (counts.finished > 0 ? ' ' + tr("You can rerun just the tasks without a result.")
                                                  : QString())};
    } else {
        const QString failed =
            counts.failed == 0
                ? tr("%L1 of %L2 tasks never ran").arg(notStartedCount).arg(counts.total)
                : tr("%L1 of %L2 tasks failed").arg(counts.failed).arg(counts.total) +
                      (notStartedCount > 0 ? tr(", and %L1 never ran").arg(notStartedCount) : QString());
        const bool failedToLaunch =
            notStartedCount == counts.total && row && row->state == State::Failed && row->exitCode == 1;
        const QString cause = wasStopped       ? status.reason.text
                              : failedToLaunch ? makeLaunchFailureReason().text
                                               : job.firstFailure;
        QStringList parts{counts.total > 1 || cause.isEmpty() ? failed : QString(), cause};
        parts.removeAll(QString());
        status.state = State::Failed;
        status.exitCode = wasStopped ? std::nullopt : std::optional(1);
        status.reason = {parts.join(". "),
                         (wasStopped ? status.reason.hint + ' ' : QString()) +
                             tr("You can rerun just the failed tasks."),
                         wasStopped ? status.reason.code : StatusReason::Other};
    }
}

} // namespace

void applyJournalEntries(Job& job, const JournalChunk& chunk)
{
    JobStatus& status = job.status;
    const bool hasStartCallback = job.callbacks.contains(R"("task_running":)");
    const bool hasEndCallback = job.callbacks.contains(R"("task_finished":)");
    job.journalSize += chunk.size;
    const ArrayIndices indices = chunk.entries.empty() ? ArrayIndices() : ArrayIndices(job.arrayIndices);
    for (const JournalEntry& entry : chunk.entries) {
        status.array.add(entry.was, -entry.count);
        status.array.add(entry.now, entry.count);
        if (entry.isReusedResult()) {
            job.reusedTaskCount += entry.count;
            continue;
        }
        if (status.started == 0 && (entry.was != State::Queued || !entry.hasSchedulerReason()))
            status.started = qint64(entry.time);
        if (entry.now == State::Failed && job.firstFailure.isEmpty() &&
            (entry.cause != JournalEntry::Signal || entry.hasSchedulerReason()))
            job.firstFailure =
                status.array.total == 1
                    ? entry.toDisplayString()
                    : tr("Task %1: %2").arg(indices.getIndex(entry.first)).arg(entry.toDisplayString());
        const bool triggersCallback = entry.now == State::Running
                                          ? hasStartCallback && entry.was == State::Queued
                                          : hasEndCallback && isTerminalState(entry.now) &&
                                                !(isTerminalState(entry.was) && entry.hasSchedulerReason());
        for (int task = entry.first; triggersCallback && entry.covers(task); ++task)
            job.newTaskEvents.push_back({indices.getIndex(task), entry.now, entry.exitCode});
        if (allTasksHaveEnded(job))
            status.ended = qint64(entry.time);
    }
    if (!chunk.entries.empty() && !status.id.isEmpty() && job.missingSince == 0 && isActive(status.state) &&
        status.started > 0) {
        status.state = allTasksHaveEnded(job)     ? State::Finishing
                       : status.array.running > 0 ? State::Running
                                                  : status.state;
        status.reason =
            status.state == State::Queued || status.state == State::Held ? status.reason : StatusReason();
    }
}

bool allTasksHaveEnded(const Job& job)
{
    return job.status.array.finished + job.status.array.failed >= job.status.array.total;
}

const JobStatus* selectTaskJobRow(const JobStatus* inQueue, const JobStatus* inHistory)
{
    // The queue drops elements one by one, whereas history has them all.
    return inHistory && isTerminalState(inHistory->state) && (!inQueue || inQueue->state == State::Finished)
               ? inHistory
               : inQueue;
}

void reconcileTaskJob(Job& job, const JobObservations& observations)
{
    const JobStatus* row = selectTaskJobRow(observations.inQueue, observations.inHistory);
    // finalizeTaskJob() counted running tasks as failed, so after a requeue the journal is reread from its
    // start.
    if (row && !isTerminalState(row->state) && isTerminalState(job.status.state)) {
        job.journalSize = job.reusedTaskCount = 0;
        job.status.array = {job.status.array.total};
        job.firstFailure.clear();
    }
    if (row)
        applyTaskJobRow(job, *row);
    if (row && !isTerminalState(row->state)) {
        job.missingSince = 0;
        if (allTasksHaveEnded(job) && row->state == State::Running)
            job.status.state = State::Finishing;
        return;
    }
    const bool gracePeriodExpired = updateGracePeriod(job, observations.now);
    const bool mustHaveFailed = job.cancelRequested || job.status.array.failed > 0 ||
                                job.status.array.running > 0 || observations.record.exitCode > 0;
    const bool isCancelledAndIdle = job.cancelRequested && job.status.array.running == 0;
    const bool awaitsReason = observations.record.signalled && job.status.array.failed > 0;
    if (row ? row->state != State::Finished || allTasksHaveEnded(job) || isCancelledAndIdle
            : (allTasksHaveEnded(job) && !job.status.id.isEmpty() && !awaitsReason) ||
                  (mustHaveFailed &&
                   (gracePeriodExpired || !observations.hasAccounting || isCancelledAndIdle)))
        finalizeTaskJob(job, row, observations);
    else
        awaitOutcome(job, gracePeriodExpired);
}

} // namespace bd
