#include "backend/tracking/rules/state_reconciliation.h"
#include "backend/tracking/rules/task_job_state.h"

namespace bd {
namespace {

void applyRow(Job& job, JobStatus row)
{
    // The scheduler has only a sanitized form of a managed job's name, and one log for everything.
    if (job.isManaged()) {
        row.name = job.status.name;
        row.outputPath.clear();
        row.errorPath.clear();
        if (job.cancelRequested && row.state == State::Cancelled)
            row.reason = {};
    } else if (row.outputPath.isEmpty()) {
        row.outputPath = job.status.outputPath;
        row.errorPath = job.status.errorPath;
    }
    // Grid Engine reports the submission time only while a job is pending.
    if (row.submitted == 0)
        row.submitted = job.status.submitted;
    if (row.timeLimit == 0 && isTerminalState(row.state))
        row.timeLimit = job.status.timeLimit;
    if (job.status.isArray())
        row.firstTask = std::min(row.firstTask, job.status.firstTask);
    row.stoppedElements.clear();
    row.jobDirectory.clear();
    job.status = std::move(row);
    job.missingSince = 0;
}

void applyExitCode(JobStatus& status, const jobDirectory::JobEventLog& record, int exitCode)
{
    status.exitCode = exitCode;
    status.state = exitCode == 0 && record.ran && !record.signalled ? State::Finished : State::Failed;
    if (record.signalled)
        status.reason = {tr("Received SIGTERM, and then exited with code %1").arg(exitCode)};
    else if (!record.ran)
        status.reason = makeSetupFailureReason();
    else if (record.timedOutAfter > 0)
        status.reason = {
            tr("Stopped at its timeout of %1").arg(formatDuration(Seconds(record.timedOutAfter))),
            tr("Give it a longer timeout."), StatusReason::Timeout};
    else if (exitCode == 0 && record.closedAfter)
        status.reason = {
            record.closedAfter == 0
                ? tr("Closed")
                : tr("Closed after being idle for %1").arg(formatDuration(Seconds(*record.closedAfter)))};
    else if (exitCode != 0 && !record.error.isEmpty())
        status.reason = {record.error, tr("See its error log for details."), StatusReason::ExitCode};
    else
        status.reason = exitCode == 0 ? StatusReason() : makeExitReason(exitCode);
    if (record.retries > 0)
        status.reason.text = tr("%1, on attempt %2")
                                 .arg(status.reason.text.isEmpty() ? tr("Succeeded") : status.reason.text,
                                      QString::number(record.retries + 1));
}

void applyActiveRow(Job& job, const JobStatus& row, const jobDirectory::JobEventLog& record)
{
    const bool requeued = row.state == State::Queued || row.state == State::Held;
    applyRow(job, row);
    if (requeued && record.started > 0)
        job.status.reason.text = tr("Requeued. %1").arg(row.reason.text).trimmed();
    // The scheduler notices an exit with a delay. An exit before this start belongs to an earlier attempt.
    if (row.state == State::Running && record.exitCode && record.started >= row.started)
        job.status.state = State::Finishing;
    if (job.status.started == 0 && !requeued)
        job.status.started = record.started;
}

void finalizeFromRecord(Job& job, const jobDirectory::JobEventLog& record, qint64 now)
{
    JobStatus& status = job.status;
    status.nativeState.clear();
    status.reason.hint.clear();
    status.started = job.isManaged() ? record.started : status.started;
    status.ended = record.ended;
    if (job.cancelRequested) {
        status.state = State::Cancelled;
        status.reason = {};
        status.ended = record.ended == 0 ? now : record.ended;
    } else if (record.signalled && status.timeLimit > 0 &&
               record.ended - record.started >= status.timeLimit - 1) {
        status.state = State::Failed;
        status.reason = makeTimeLimitReason(status.timeLimit);
    } else if (record.signalled) {
        status.state = State::Failed;
        status.reason = {tr(
            "Stopped externally: cancelled, timed out or preempted. The scheduler no longer reports which")};
    } else {
        applyExitCode(status, record, record.exitCode.value_or(0));
    }
    job.missingSince = 0;
}

void reconcileMissingJob(Job& job, const JobObservations& observations)
{
    const jobDirectory::JobEventLog& record = observations.record;
    JobStatus& status = job.status;
    const bool gracePeriodExpired = updateGracePeriod(job, observations.now);
    status.array.running = 0;
    status.expectedStart = 0;
    status.reason.hint.clear();
    const bool recordHasOutcome = record.exitCode || record.signalled || job.cancelRequested;

    // Some schedulers' history omits jobs that never started.
    const bool wasCancelledBeforeStart = job.cancelRequested && status.started == 0 && record.started == 0;
    if (recordHasOutcome && (gracePeriodExpired || !observations.hasAccounting || wasCancelledBeforeStart)) {
        finalizeFromRecord(job, record, observations.now);
    } else {
        awaitOutcome(job, gracePeriodExpired);
    }
}

void applyTerminalRow(Job& job, const JobStatus& row, const JobObservations& observations)
{
    jobDirectory::JobEventLog record = observations.record;
    // A script may handle a signal and exit with 0, which its scheduler counts as success.
    record.signalled &= !job.isNativeScript || row.state != State::Finished || job.cancelRequested;
    if (job.isManaged() && row.state == State::Finished && !record.exitCode &&
        (!record.ran || !row.exitCode)) {
        // A login file that starts another shell ends the script, successfully, before its first line.
        job.status.id = row.id;
        reconcileMissingJob(job, observations);
        if (!record.ran)
            job.status.reason = {
                tr("The scheduler reports it as complete, but its event log does not show that it ran")};
        return;
    }
    applyRow(job, row);
    // Slurm 26.11 reports a launch failure as exit code 1.
    if (record.submitRecord && record.lines == 0 && row.state == State::Failed && row.exitCode == 1) {
        job.status.exitCode.reset();
        job.status.reason = makeLaunchFailureReason();
    }
    // A cancel or a timeout takes precedence over the record.
    const bool wasStopped = wasStoppedByScheduler(row);
    const bool recordShowsFailure = record.exitCode > 0 || record.signalled;
    if (record.exitCode && !wasStopped && (recordShowsFailure || row.state == State::Finished))
        applyExitCode(job.status, record, *record.exitCode);
    else if (record.signalled && row.state == State::Finished)
        applyExitCode(job.status, record, 0);
    // Not every scheduler distinguishes a cancel from another kill.
    if (job.cancelRequested && job.status.state == State::Failed &&
        (record.signalled || !record.exitCode || record.exitCode > 128)) {
        job.status.state = State::Cancelled;
        job.status.exitCode.reset();
        job.status.reason = {};
    }
}

// The queue drops an array's tasks one by one, so it alone gives neither their count nor their outcome.
void reconcileArray(Job& job, const JobStatus& inQueue, const JobObservations& observations)
{
    const TaskCounts previousCounts = job.status.array;
    const JobStatus* history = observations.inHistory;
    const bool isHistoryComplete =
        history && history->array.total >= std::max(previousCounts.total, inQueue.array.total);
    if (isTerminalState(inQueue.state) && isHistoryComplete && isTerminalState(history->state))
        return applyRow(job, *history);

    const bool shrank = inQueue.array.total < previousCounts.total;
    if (isTerminalState(inQueue.state) && shrank && previousCounts.failed == 0 &&
        inQueue.state == State::Finished)
        return reconcileMissingJob(job, observations);
    // An array first seen at its end may have had earlier tasks that failed.
    const qint64 unconfirmedSince = previousCounts.total == 0 ? observations.now : job.missingSince;
    applyRow(job, inQueue);
    if (inQueue.state == State::Finished && !history && observations.hasAccounting && unconfirmedSince > 0 &&
        observations.now - unconfirmedSince < outcomeGraceSeconds) {
        job.status.state = State::Finishing;
        job.missingSince = unconfirmedSince;
    }
    TaskCounts& counts = job.status.array;
    if (history && observations.historyListsOnlyCompletedTasks && !isTerminalState(inQueue.state))
        counts = {std::max(previousCounts.total, counts.total + history->array.total),
                  history->array.finished, history->array.failed, counts.running, counts.held};
    else if (isHistoryComplete && history->array.total > counts.total)
        counts = {history->array.total, history->array.finished, history->array.failed, counts.running,
                  counts.held};
    else if (shrank)
        counts = {previousCounts.total, std::max(previousCounts.finished, counts.finished),
                  std::max(previousCounts.failed, counts.failed), counts.running, counts.held};
    if (job.status.state == State::Finished && counts.finished < counts.total)
        job.status.state = counts.failed > 0 ? State::Failed : State::Finishing;
}

} // namespace

bool updateGracePeriod(Job& job, qint64 now)
{
    if (job.missingSince == 0)
        job.missingSince = now;
    return job.status.state == State::Unknown || now - job.missingSince >= outcomeGraceSeconds;
}

void awaitOutcome(Job& job, bool gracePeriodExpired)
{
    JobStatus& status = job.status;
    if (status.id.isEmpty()) {
        status.state = gracePeriodExpired ? State::Unknown : State::Submitting;
        status.reason = {gracePeriodExpired ? tr("The scheduler has no record of it. It was not resubmitted")
                                            : tr("The submit reply was lost; searching for the job")};
    } else {
        status.state = gracePeriodExpired ? State::Unknown : State::Finishing;
        status.reason = {gracePeriodExpired ? tr("It left the queue, and no exit status was recorded")
                                            : tr("It has left the queue; waiting for its outcome")};
        status.nativeState.clear();
    }
}

void reconcileJobState(Job& job, const JobObservations& observations)
{
    job.eventLogLineCount = std::max(job.eventLogLineCount, observations.record.lines);
    if (observations.record.firstStarted > 0)
        job.firstStarted = observations.record.firstStarted;
    if (observations.record.dependencyFailed) {
        job.status.state = State::Cancelled;
        job.status.started = 0;
        job.status.ended = job.status.ended > 0 ? job.status.ended : observations.now;
        job.missingSince = 0;
        job.status.reason = makeDependencyFailureReason();
        return;
    }
    if (job.hasTasks())
        return reconcileTaskJob(job, observations);
    const JobStatus* inQueue = observations.inQueue;
    const JobStatus* inHistory = observations.inHistory;
    if (inQueue && inQueue->isArray())
        reconcileArray(job, *inQueue, observations);
    else if (inQueue && !isTerminalState(inQueue->state))
        applyActiveRow(job, *inQueue, observations.record);
    else if (inQueue)
        applyTerminalRow(job, *inQueue, observations);
    else if (inHistory && isTerminalState(inHistory->state) &&
             (inHistory->state != State::Finished || inHistory->array.total >= job.status.array.total))
        applyTerminalRow(job, *inHistory, observations);
    else
        reconcileMissingJob(job, observations);
}

void applyJobRecord(Job& job, const jobDirectory::JobEventLog& record)
{
    if (record.lines <= job.eventLogLineCount || job.status.id.isEmpty() || job.missingSince != 0)
        return;
    job.eventLogLineCount = record.lines;
    job.firstStarted = record.firstStarted;
    JobStatus& status = job.status;
    if (status.state == State::Finishing && !record.exitCode && record.started <= status.started)
        return;
    const State state =
        record.exitCode || record.signalled || record.dependencyFailed ? State::Finishing : State::Running;
    if (state != status.state) {
        status.state = state;
        status.nativeState.clear();
        status.expectedStart = 0;
        status.reason = {};
    }
    if (status.started == 0)
        status.started = record.started;
    status.ended = record.ended;
}

void applySubmitResult(Job& job, const SubmitResult& result, qint64 now)
{
    JobStatus& status = job.status;
    if (!status.id.isEmpty() || result.outcome == SubmitResult::Indeterminate)
        return;
    const bool accepted = result.outcome == SubmitResult::Accepted;
    status.id = result.id;
    status.state = accepted ? State::Queued : State::Failed;
    status.reason = {result.error.message, result.error.hint};
    status.ended = accepted ? 0 : now;
    job.missingSince = 0;
}

} // namespace bd
