#include "backend/tracking/poll/poll.h"

#include "backend/formats/row_matching.h"
#include "backend/tracking/poll/poll_matching.h"
#include "backend/tracking/poll/poll_reconciliation.h"
#include "backend/tracking/poll/profile_changes.h"
#include "backend/tracking/rules/partial_listing.h"

#include <QLockFile>
#include <QRegularExpression>
#include <future>

namespace bd {
namespace {

constexpr qsizetype idsPerQuery = 2000;
constexpr qint64 clockSkewSeconds = 600;
// A lock that another computer left in a shared home directory never becomes stale by itself.
constexpr qint64 maxSubmitSeconds = 300;

JobRef makeOtherUserJob(const Site& site, const JobStatus& row)
{
    const qint64 key = -1 - qint64(qHashMulti(0, site.key, row.id) >> 2);
    return std::make_shared<const Job>(Job{.origin = JobOrigin::OtherUser,
                                           .key = key,
                                           .site = site.key,
                                           .profile = site.settings.name,
                                           .status = row});
}

bool isBeingSubmitted(const PollState& poll, const Job& job)
{
    if (job.status.state != State::Submitting || poll.now - job.status.submitted > maxSubmitSeconds)
        return false;
    QLockFile lock(poll.backend.jobs.getSubmitLockPath(job.token));
    lock.setStaleLockTime(0);
    return !lock.tryLock() && lock.error() == QLockFile::LockFailedError;
}

template <typename Predicate>
JobList selectManagedJobs(const PollState& poll, Predicate predicate)
{
    JobList jobs;
    for (const PollEntry& entry : poll.entries) {
        if (entry.job.isManaged() && predicate(entry))
            jobs.push_back(std::make_shared<const Job>(entry.job));
    }
    return jobs;
}

// A pooled job's journal is read after the record that finalizes the job.
void addJournals(PollState& poll, CommandBatch& batch, bool includesPooledJobs)
{
    for (PollEntry& entry : poll.entries) {
        if ((includesPooledJobs || !entry.job.runsOnPool()) && !poll.dormantKeys.contains(entry.job.key) &&
            !std::exchange(entry.hasJournal, true))
            poll.journals.add(batch, entry.job);
    }
}

Result<> runBatch(PollState& poll, const CommandBatch& batch)
{
    return batch.run(poll.backend.connections, poll.site.settings.connection, poll.context).and_then([&] {
        return poll.journals.readRemaining(poll.backend, poll.site, poll.context);
    });
}

void applyRecords(PollState& poll, const Reply& reply)
{
    poll.records.insert(jobDirectory::parseEventLogs(reply));
    for (PollEntry& entry : poll.entries) {
        if (!entry.job.isManaged() || !entry.job.status.id.isEmpty())
            continue;
        const jobDirectory::JobEventLog record = poll.records.value(entry.job.token);
        SubmitResult submitResult;
        if (!record.id.isEmpty())
            submitResult = {SubmitResult::Accepted, record.id};
        else if (record.submitRecord && record.submitRecord->aborted)
            submitResult = {SubmitResult::Rejected,
                            {},
                            {.message = tr("It never reached the scheduler; submit it again")}};
        else if (record.submitRecord)
            submitResult = record.submitRecord->parseResult(poll.site.settings.scheduler);
        applySubmitResult(entry.job, submitResult, poll.now);
    }
}

Result<> readQueue(PollState& poll)
{
    const SchedulerSettings& settings = poll.site.settings.scheduler;
    CommandBatch batch;
    if (const JobList unconfirmed =
            selectManagedJobs(poll, [](const PollEntry& entry) { return entry.job.status.id.isEmpty(); });
        !unconfirmed.empty())
        batch.add(jobDirectory::buildAbortSubmitCommand(unconfirmed));
    if (const JobList managed = selectManagedJobs(
            poll, [&](const PollEntry& entry) { return !poll.dormantKeys.contains(entry.job.key); });
        !managed.empty())
        batch.add(jobDirectory::buildEventLogsCommand(managed),
                  [&](const Reply& reply) { applyRecords(poll, reply); });
    Result<Listing> listing;
    batch.add(poll.options.includesOtherUsers ? poll.site.scheduler().buildAllUsersQueueQuery(settings)
                                              : poll.site.scheduler().buildQueueQuery(settings),
              listing);
    addJournals(poll, batch, false);
    QString user;
    if (poll.options.includesOtherUsers)
        batch.add({.script = loadShellScript("whoami")},
                  [&](const Reply& reply) { user = QString::fromUtf8(reply.out).section('\n', 0, 0); });
    if (auto loggedIn = poll.backend.connections.logIn(poll.site.settings.connection, poll.context);
        !loggedIn)
        return loggedIn;
    auto recent = std::async(poll.options.scanHistory ? std::launch::async : std::launch::deferred, [&] {
        return poll.options.scanHistory ? findRecentJobs(poll.backend, poll.site, poll.context.stop)
                                        : RecentJobs();
    });
    if (auto result = runBatch(poll, batch); !result || !listing)
        return result ? fail(listing) : result;

    poll.queue = std::move(listing->jobs);
    poll.report.workerLimit = listing->workerLimit;
    if (!listing->unparsedLines.isEmpty())
        poll.report.warning = makeUnparsedLinesError(listing->unparsedLines);
    poll.recent = recent.get();
    std::erase_if(poll.queue, [&](const JobStatus& row) {
        const bool belongsToOtherUser = !user.isEmpty() && row.user.compare(user, Qt::CaseInsensitive) != 0 &&
                                        !poll.site.scheduler().descriptor.runsOnHost;
        if (belongsToOtherUser)
            poll.report.ofOtherUsers.push_back(makeOtherUserJob(poll.site, row));
        return belongsToOtherUser || jobDirectory::isTestDirectory(row.workdir);
    });
    return {};
}

bool needsHistory(const PollState& poll, const PollEntry& entry)
{
    if (entry.job.runsOnPool())
        return false;
    if (entry.job.hasTasks() && entry.job.site == poll.site.key && !entry.job.status.id.isEmpty())
        return (!entry.inQueue || isTerminalState(entry.inQueue->state)) &&
               (usesPool(entry.job.kind) || poll.capabilities.failsElementsThatExitWithZero ||
                entry.job.status.array.finished < entry.job.status.array.total);
    if (!entry.inQueue)
        return !isTerminalState(entry.job.status.state);
    // While the queue lists all known tasks, history adds nothing.
    const JobStatus& row = *entry.inQueue;
    return row.isArray() && (isTerminalState(row.state) || row.array.total != entry.job.status.array.total);
}

void addHistoryRows(PollState& poll, const Listing& history)
{
    poll.hasAccounting = history.hasAccounting;
    poll.historyListsOnlyCompletedTasks = history.listsOnlyCompletedTasks;
    for (const JobStatus& row : history.jobs) {
        poll.history.insert(row.id, row);
        poll.history.insert(getRowToken(row), row);
    }
}

Result<> readOutcomes(PollState& poll)
{
    QStringList ids;
    qint64 oldestUnconfirmedAge = 0;
    for (PollEntry& entry : poll.entries) {
        entry.queriesHistory = needsHistory(poll, entry);
        if (!entry.queriesHistory)
            continue;
        if (const QString id = entry.inQueue ? entry.inQueue->id : entry.job.status.id; !id.isEmpty())
            ids << id;
        else
            oldestUnconfirmedAge =
                std::max(oldestUnconfirmedAge, poll.now - entry.job.status.submitted + clockSkewSeconds);
    }
    std::vector<Query> queries;
    for (qsizetype from = 0; from < ids.size(); from += idsPerQuery)
        queries.push_back(poll.site.scheduler().buildHistoryQuery(poll.site.settings.scheduler,
                                                                  ids.mid(from, idsPerQuery)));
    if (oldestUnconfirmedAge > 0)
        queries.push_back(poll.site.scheduler().buildRecentHistoryQuery(poll.site.settings.scheduler,
                                                                        Seconds(oldestUnconfirmedAge)));
    QSet<qint64> started;
    for (const PollEntry& entry : poll.entries) {
        const JobStatus* row = entry.inQueue;
        const bool isWaiting = row && row->started == 0 &&
                               (row->state == State::Queued || row->state == State::Held) &&
                               (!row->isArray() || row->array.total == entry.job.status.array.total);
        if (!isWaiting && poll.dormantKeys.remove(entry.job.key))
            started << entry.job.key;
    }
    const JobList ended = selectManagedJobs(poll, [&started](const PollEntry& entry) {
        return !entry.inQueue || isTerminalState(entry.inQueue->state) || !entry.stored ||
               started.contains(entry.job.key);
    });
    if (queries.empty() && ended.empty())
        return {};

    CommandBatch batch;
    batch.add(jobDirectory::buildEventLogsCommand(ended),
              [&](const Reply& reply) { applyRecords(poll, reply); });
    addJournals(poll, batch, true);
    for (const Query& query : queries) {
        // The grace period covers unavailable accounting as well as delayed accounting.
        batch.add(query.command,
                  [&](const Reply& reply) { addHistoryRows(poll, getValueOr(query.parse(reply))); });
    }
    return runBatch(poll, batch);
}

// Applies only to --after and --after-any. Dependencies in a script's directives are left to the
// scheduler.
Result<> repairDependencies(PollState& poll)
{
    static const QRegularExpression dependencyKey("(?m)^after(-any)?:");
    QStringList ids;
    for (const PollEntry& entry : poll.entries) {
        if (entry.job.isManaged() && entry.inQueue && entry.inQueue->state == State::Queued &&
            entry.inQueue->reason.code == StatusReason::DependencyWait &&
            entry.job.request.contains(dependencyKey))
            ids << entry.inQueue->id;
    }
    const auto command = ids.isEmpty() ? std::nullopt : poll.site.scheduler().repairDependencies(ids);
    return command ? poll.backend.connections.runOne(poll.site.settings.connection, *command, poll.context)
                         .transform([](const Reply&) {})
                   : Result<>();
}

// The order of the reads matters: a record read before the queue is never newer than the queue, and one read
// after it is complete for a job that has left the queue.
Result<PollReport> runPoll(PollState& poll)
{
    const auto managed =
        poll.backend.jobs.findActiveJobs(poll.site.key, JobOrigin::Managed, poll.options.recheck);
    if (!managed)
        return fail(managed);
    poll.dormantKeys = selectDormantJobs(poll.site, managed->list);
    for (const JobRef& job : managed->list) {
        if (job->isNativeScript && job->status.state == State::Submitting)
            poll.unconfirmedScriptNames << job->status.name;
        if (isBeingSubmitted(poll, *job))
            poll.report.outcomeIsDue = poll.report.hasActiveManagedJobs = true;
        else
            poll.entries.push_back({job, *job});
    }
    // A profile whose connection settings changed may or may not still reach the cluster of its earlier
    // jobs.
    const auto earlier = poll.options.recheck ? poll.backend.jobs.findActiveJobsOfProfiles(poll.site.profiles)
                                              : JobStore::Jobs();
    for (const JobRef& job : getValueOr(earlier).list) {
        if (job->site != poll.site.key && !job->status.id.isEmpty())
            poll.entries.push_back({job, *job});
    }
    // There may be many external jobs, so load them while the remote commands run.
    auto external = std::async(std::launch::async, [&] {
        return poll.backend.jobs.findActiveJobs(poll.site.key, JobOrigin::External, poll.options.recheck);
    });
    return readQueue(poll)
        .and_then([&] { return external.get(); })
        .transform([&](const JobStore::Jobs& activeJobs) { addExternalJobs(poll, activeJobs.list); })
        .and_then([&] { return poll.capabilities.showsTokens ? Result<>() : claimRows(poll); })
        .and_then([&] { return matchRows(poll); })
        .and_then([&] { return readOutcomes(poll); })
        .and_then([&] { return reconcileJournals(poll); })
        .and_then([&] { return repairDependencies(poll); })
        .and_then([&] {
            return poll.backend.jobs.save(poll.site, collectChangedJobs(poll),
                                          {managed->revision, poll.now, poll.recent.historyQuerySucceeded});
        })
        .transform([&](bool stored) {
            poll.report.hasChanges = !stored;
            return std::move(poll.report);
        });
}

} // namespace

Result<PollReport> pollSite(Backend& backend, const Site& site, const PollOptions& options,
                            const OperationContext& context)
{
    const Deadline startTime = steadyNow();
    PollState poll{backend, site, options, context};
    auto report = runPoll(poll);
    qCInfo(pollLog).noquote() << QString("%1 (%2), %3 ms: %4")
                                     .arg(site.settings.name, site.settings.scheduler.type,
                                          QString::number(getTimeSince(startTime).count()),
                                          !report           ? formatForLog(report.error())
                                          : report->warning ? report->warning->message
                                                            : "complete");
    // If this fails, the next recheck tries again.
    if (report && options.recheck)
        logIfFailed(moveEndedJobsToSite(backend, site, context));
    return report;
}

Result<Job> refreshJob(Backend& backend, const Job& job, const OperationContext& context)
{
    if (isTerminalState(job.status.state) || job.status.state == State::Draft || job.isAnotherUsers())
        return job;
    return backend.findSite(job)
        .and_then([&](const Site& site) { return pollSite(backend, site, {.recheck = true}, context); })
        .and_then([&](const PollReport&) { return backend.jobs.reloadJob(job); });
}

} // namespace bd
