#include "backend/tracking/rules/pooled_job_state.h"

namespace bd {
namespace {

void applyEndedPool(JobStatus& row, const Job& pool)
{
    const JobStatus& status = pool.status;
    const QString reason = status.reason.text.isEmpty() ? stateName(status.state) : status.reason.text;
    row.state = status.state == State::Cancelled ? State::Cancelled : State::Failed;
    row.ended = std::max(status.ended, row.submitted);
    row.reason = {!isTerminalState(status.state) ? tr("Its pool %1 was interrupted").arg(pool.label())
                  : row.started > 0              ? tr("Its pool %1 ended: %2").arg(pool.label(), reason)
                                    : tr("Its pool %1 ended before it started: %2").arg(pool.label(), reason),
                  tr("Rerun it; it gets a new pool if this one has ended.")};
}

void applyActivePool(JobStatus& row, const Job& pooledJob, const Job& pool,
                     const jobDirectory::JobEventLog& record)
{
    const bool hasPoolStarted = pool.status.started > 0;
    if (pooledJob.cancelRequested)
        row.state = hasPoolStarted ? State::Finishing : State::Cancelled;
    else
        row.state = record.signalled ? State::Finishing : row.started > 0 ? State::Running : State::Queued;
    if (row.state == State::Queued)
        row.reason = {(hasPoolStarted ? tr("Waiting for earlier jobs on the pool %1")
                                      : tr("Waiting for the pool %1 to start"))
                          .arg(pool.label())};
}

} // namespace

bool hasEndedIndependently(const Job& pooledJob, const jobDirectory::JobEventLog& record)
{
    return record.exitCode && (!record.signalled || pooledJob.cancelRequested);
}

void reconcilePooledJob(Job& job, const Job* pool, const jobDirectory::JobEventLog& record, qint64 now)
{
    JobStatus row{.id = job.status.id,
                  .user = pool ? pool->status.user : job.status.user,
                  .queue = pool ? pool->status.queue : job.status.queue,
                  .submitted = job.status.submitted,
                  .started = record.started,
                  .ended = record.ended,
                  .nodes = pool ? pool->status.nodes : job.status.nodes};
    if (hasEndedIndependently(job, record)) {
        // A cancel may arrive too late, and a cancel before the start records only an exit.
        const bool wasCancelled =
            record.signalled || record.started == 0 || (job.cancelRequested && record.exitCode != 0);
        row.state = wasCancelled ? State::Cancelled : record.exitCode == 0 ? State::Finished : State::Failed;
        row.exitCode = wasCancelled ? std::nullopt : record.exitCode;
    } else if (!pool || pool->status.state == State::Unknown || job.status.id.isEmpty()) {
        return reconcileJobState(job, {.hasAccounting = false, .record = record, .now = now});
    } else if (record.signalled && record.exitCode &&
               (pool->status.state == State::Finished ||
                (pool->status.state == State::Running && now - record.ended > outcomeGraceSeconds))) {
        // Cancelled from another computer, or killed manually.
        row.state = State::Cancelled;
    } else if (const qint64 startTime = job.status.started; // as known before the pool's state was read
               isTerminalState(pool->status.state) ||
               (startTime > 0 && (pool->status.state == State::Queued || pool->status.state == State::Held ||
                                  pool->status.started > startTime + 5))) {
        applyEndedPool(row, *pool);
    } else {
        applyActivePool(row, job, *pool, record);
    }
    reconcileJobState(job, {.inQueue = &row, .record = record, .now = now});
}

} // namespace bd
