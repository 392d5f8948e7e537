#include "backend/tracking/poll/poll_reconciliation.h"

#include "backend/formats/row_matching.h"
#include "backend/tracking/poll/journal_reconciliation.h"
#include "backend/tracking/pool_lookup.h"
#include "backend/tracking/rules/partial_listing.h"
#include "backend/tracking/rules/pooled_job_state.h"

namespace bd {
namespace {

const JobStatus* findHistoryRow(const PollState& poll, const PollEntry& entry)
{
    Job job = entry.job;
    if (entry.inQueue && !job.isManaged() && !isRowOf(job, *entry.inQueue))
        job.status = *entry.inQueue;
    const auto [first, last] = poll.history.equal_range(job.status.id.isEmpty() ? job.token : job.status.id);
    // An array's earliest tasks may be older than any that the queue still has.
    const auto found = std::find_if(first, last, [&](const JobStatus& row) {
        return isRowOf(job, row) || (entry.inQueue && row.isArray() && row.workdir == entry.inQueue->workdir);
    });
    return found == last ? nullptr : &*found;
}

// Call it after the pools have been reconciled.
void reconcilePooledJobs(PollState& poll)
{
    for (PollEntry& entry : poll.entries) {
        if (!entry.job.runsOnPool() || isTerminalState(entry.job.status.state))
            continue;
        const auto pool = std::ranges::find(poll.entries, entry.job.poolToken,
                                            [](const PollEntry& other) { return other.job.token; });
        const JobRef stored =
            pool == poll.entries.end() ? findParentPool(poll.backend.jobs, entry.job) : nullptr;
        entry.job.site = pool == poll.entries.end() ? poll.site.key : pool->job.site;
        reconcilePooledJob(entry.job, pool == poll.entries.end() ? stored.get() : &pool->job,
                           poll.records.value(entry.job.token), poll.now);
    }
}

void reconcileScheduledJobs(PollState& poll)
{
    const qint64 listedAt =
        poll.capabilities.listDelay.count() > 0 ? poll.now - poll.capabilities.listDelay.count() : LLONG_MAX;
    for (PollEntry& entry : poll.entries) {
        const jobDirectory::JobEventLog record = poll.records.value(entry.job.token);
        const bool hasEnded = record.exitCode || (entry.job.hasTasks() && allTasksHaveEnded(entry.job));
        if (entry.job.runsOnPool() || (entry.job.site != poll.site.key && !entry.inQueue &&
                                       !findHistoryRow(poll, entry) && (poll.hasAccounting || !hasEnded)))
            continue;
        entry.job.site = poll.site.key;
        entry.job.destroyedAt = 0;
        if (entry.inQueue && !entry.job.isManaged() && !isRowOf(entry.job, *entry.inQueue))
            entry.job.status = {}; // the ID was reused by another job
        const JobStatus* historyRow = entry.queriesHistory ? findHistoryRow(poll, entry) : nullptr;
        if (historyRow && isOfEarlierAttempt(entry.job, *historyRow, record))
            historyRow = nullptr;
        const bool awaitsHistory = needsGracePeriod(entry.job, record, poll.capabilities, poll.hasAccounting);
        if (!entry.inQueue &&
            mayBeUnlisted(entry.job, record, historyRow && isTerminalState(historyRow->state),
                          poll.report.warning.has_value(), listedAt))
            applyJobRecord(entry.job, record);
        else if (entry.inQueue && poll.capabilities.listDelay.count() > 0 && entry.job.isManaged() &&
                 !isTerminalState(entry.inQueue->state))
            applyDelayedRow(entry.job, {entry.inQueue, nullptr, false, record, poll.now});
        else if (entry.inQueue || !isTerminalState(entry.job.status.state))
            reconcileJobState(entry.job, {entry.inQueue, historyRow, awaitsHistory, record, poll.now,
                                          poll.historyListsOnlyCompletedTasks});
    }
}

} // namespace

Result<> reconcileJournals(PollState& poll)
{
    // A job that such a listing omits may still be running.
    const bool isListingComplete = !poll.report.warning && poll.capabilities.listDelay.count() == 0;
    for (PollEntry& entry : poll.entries) {
        Job& job = entry.job;
        const JobStatus* historyRow =
            entry.queriesHistory && job.hasTasks() ? findHistoryRow(poll, entry) : nullptr;
        if (!job.hasTasks() || job.runsOnPool() || isTerminalState(job.status.state) ||
            job.status.id.isEmpty() ||
            !(entry.inQueue || historyRow ||
              (job.site == poll.site.key && (isListingComplete || job.missingSince > 0))))
            continue;
        if (auto result =
                reconcileJournal(poll.backend, poll.site, job, entry.inQueue, historyRow, poll.context);
            isSiteFailure(result))
            return result;
    }
    return {};
}

std::vector<Job> collectChangedJobs(PollState& poll)
{
    reconcileScheduledJobs(poll);
    reconcilePooledJobs(poll);
    std::vector<Job> changed;
    changed.reserve(poll.entries.size());
    for (PollEntry& entry : poll.entries) {
        if (entry.job.site != poll.site.key)
            continue;
        poll.report.add(entry.job);
        if (!entry.stored || entry.job != *entry.stored)
            changed.push_back(std::move(entry.job));
    }
    poll.entries.clear();
    poll.entries.shrink_to_fit();
    // Sort discovered jobs so that they are numbered in submission order.
    const auto discovered =
        std::ranges::stable_partition(changed, [](const Job& job) { return !job.isNewlyDiscovered(); });
    std::ranges::sort(discovered, {}, [](const Job& job) {
        return std::tuple(job.status.submitted, job.status.id.size(), job.status.id);
    });
    return changed;
}

} // namespace bd
