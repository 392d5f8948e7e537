#include "backend/services/actions/site_action.h"

#include "backend/formats/job_directory.h"
#include "backend/formats/pool_inbox.h"
#include "backend/formats/row_matching.h"
#include "backend/services/actions/directory_users.h"
#include "backend/services/actions/element_action.h"
#include "backend/tracking/poll/poll.h"
#include "backend/tracking/pool_lookup.h"
#include "backend/tracking/rules/state_reconciliation.h"
#include "core/logging.h"

#include <QSet>
#include <ranges>

namespace bd {
namespace {

constexpr size_t jobsPerCommand = 1000;
constexpr size_t directoriesPerCommand = 100;
constexpr Seconds cancelTimeout(90);

bool isInQueue(const Job& job)
{
    return !isTerminalState(job.status.state) && !job.status.id.isEmpty() && job.missingSince == 0;
}

void rejectTarget(ActionOutcome& target, const QString& reason, const QString& hint = {})
{
    target.status = ActionOutcome::NotDone;
    target.error = {Error::Failed, reason, hint};
}

void markNoOp(ActionOutcome& target, const QString& reason)
{
    target.status = ActionOutcome::NoOp;
    target.error = {Error::Failed, reason};
}

// Applies one action to the jobs of one site. A target's status stays Done until a check fails.
class SiteAction {
public:
    SiteAction(Backend& backend, const Site& site, const Action& action, std::span<ActionOutcome> targets,
               const OperationContext& context)
        : m_backend(backend), m_site(site), m_action(action), m_targets(targets), m_context(context)
    {
    }

    Result<> run()
    {
        // A fresh poll verifies, by the token, that each ID still refers to the same job.
        return refresh().and_then([this] {
            forEachRemainingTarget([this](ActionOutcome& target) { checkPreconditions(target); });
            if (m_action.type == Action::Update || !m_action.tasks.isEmpty())
                return applyToElements();
            return m_action.type == Action::Destroy  ? destroy()
                   : m_action.type == Action::Cancel ? cancel()
                                                     : applyQueueAction();
        });
    }

private:
    template <typename Function>
    void forEachRemainingTarget(Function function)
    {
        for (ActionOutcome& target : m_targets) {
            if (target.status == ActionOutcome::Done)
                function(target);
        }
    }

    JobList listRemainingJobs(bool (*predicate)(const Job&) = nullptr)
    {
        JobList jobs;
        forEachRemainingTarget([&](const ActionOutcome& target) {
            if (!predicate || predicate(*target.job))
                jobs.push_back(target.job);
        });
        return jobs;
    }

    Result<> refresh()
    {
        return pollSite(m_backend, m_site, {}, m_context)
            .and_then([this](const PollReport&) { return m_backend.jobs.reloadJob(listRemainingJobs()); })
            .transform([this](const JobList& current) {
                forEachRemainingTarget([this, next = current.begin()](ActionOutcome& target) mutable {
                    const JobRef before = std::exchange(target.job, *next++);
                    if (!before->isManaged() && !isRowOf(*before, target.job->status))
                        rejectTarget(target, tr("The id now belongs to another job."));
                    else if (m_action.type == Action::Destroy && isTerminalState(before->status.state) &&
                             isActive(target.job->status.state))
                        rejectTarget(target, tr("It had ended, but has been requeued."));
                });
            });
    }

    void checkPreconditions(ActionOutcome& target) const
    {
        const Job& job = *target.job;
        if (job.isAnotherUsers()) {
            rejectTarget(target, tr("It is another user’s job."));
        } else if (job.status.id.isEmpty() && !isTerminalState(job.status.state) &&
                   (isActive(job.status.state) || m_action.type != Action::Destroy)) {
            rejectTarget(target, tr("It has not been found in the queue yet."),
                         tr("Try again once it shows as queued."));
            target.error.kind = Error::Unreachable;
        } else if (!m_site.getCapabilities().supportsAction(m_action.type)) {
            rejectTarget(
                target, tr("%1 does not support this action for users.").arg(m_site.descriptor().title),
                m_action.type == Action::Promote && m_site.getCapabilities().supportsAction(Action::Demote)
                    ? tr("Demote your other jobs instead.")
                    : QString());
        } else if (m_action.type == Action::Destroy) {
            if (!isActionApplicable(m_action.type, job))
                rejectTarget(target, tr("It is active, and was not submitted with Batchdeck."),
                             tr("Cancel it first."));
        } else if (job.runsOnPool() && m_action.type != Action::Cancel) {
            rejectTarget(target, tr("It is on an open pool, which runs its jobs in submission order."));
        } else if (!isInQueue(job)) {
            const QString reason =
                isTerminalState(job.status.state)
                    ? tr("It had already ended: it is %1.").arg(stateName(job.status.state))
                    : tr("It has already left the queue.");
            m_action.type == Action::Cancel ? markNoOp(target, reason) : rejectTarget(target, reason);
        }
    }

    Result<> applyToElements()
    {
        forEachRemainingTarget([this](ActionOutcome& target) {
            if (const auto applied = applyElementAction(m_backend, m_site, m_action, *target.job, m_context);
                !applied)
                target = {target.job, ActionOutcome::NotDone, applied.error()};
        });
        logIfFailed(refresh());
        return {};
    }

    // Returns the queries that apply `action` to `jobs`, each paired with the jobs that it affects.
    [[nodiscard]] std::vector<std::pair<JobList, QueryFor<void>>>
    buildRequests(Action::Type action, JobList jobs, const PendingQueue& pendingQueue) const
    {
        std::vector<std::pair<JobList, QueryFor<void>>> requests;
        for (const JobRef& job : jobs) {
            if (const JobRef pool = job->runsOnPool() ? findParentPool(m_backend.jobs, *job) : nullptr)
                requests.emplace_back(JobList{job}, buildPooledJobCancelQuery(*job, *pool));
        }
        // A pooled job has its pool's ID, which must not be passed to the scheduler.
        std::erase_if(jobs, [](const JobRef& job) { return job->runsOnPool(); });
        for (const JobList& batch : splitIntoBatches(jobs, jobsPerCommand)) {
            QStringList ids;
            for (const JobRef& job : batch)
                ids << job->status.id;
            requests.emplace_back(batch, m_site.scheduler().buildActionQuery(m_site.settings.scheduler,
                                                                             action, ids, pendingQueue));
        }
        return requests;
    }

    // Returns the scheduler's rejection, if any. An error means that the query could not be run.
    Result<std::optional<Error>> sendAction(Action::Type action, const JobList& jobs,
                                            const PendingQueue& pendingQueue)
    {
        std::optional<Error> rejection;
        for (const auto& [batch, query] : buildRequests(action, jobs, pendingQueue)) {
            auto sent = m_backend.runQuery(m_site, query, m_context);
            if (sent && action == Action::Cancel)
                sent = m_backend.jobs.updateJobs(batch, [](Job& job) { job.cancelRequested = true; });
            if (!sent && sent.error().kind != Error::Failed)
                return fail(sent);
            if (!sent)
                rejection = sent.error();
        }
        return rejection;
    }

    Result<> cancel()
    {
        const JobList active = listRemainingJobs(isInQueue);
        const auto rejection = sendAction(Action::Cancel, active, {});
        if (!rejection || active.empty())
            return rejection.transform([](const auto&) {});
        // The scheduler has accepted the request, so a failed poll here does not mean that the cancel failed.
        if (!*rejection && m_site.getCapabilities().listDelay.count() > 0)
            return refresh();
        const auto isStillActive = [](const Job& job) {
            return isInQueue(job) && job.status.state != State::Finishing;
        };
        Result<> refreshed = refresh();
        for (int attempt = 0;
             refreshed && !*rejection && !listRemainingJobs(isStillActive).empty() && attempt < 6; ++attempt)
            refreshed =
                sleepFor(Milliseconds(100) * (1 << attempt), m_context.stop) ? refresh() : makeStoppedError();
        JobList uncancelledJobs;
        forEachRemainingTarget([&](ActionOutcome& target) {
            const Job& job = *target.job;
            if (isStillActive(job) && (refreshed || *rejection))
                target = {target.job, ActionOutcome::NotDone, rejection->value_or(makeUnconfirmedError())};
            else if (m_action.type == Action::Cancel && job.status.state == State::Finished)
                markNoOp(target, tr("It had just finished."));
            if (target.status != ActionOutcome::Done)
                uncancelledJobs.push_back(target.job);
        });
        return uncancelledJobs.empty() ? Result<>()
                                       : m_backend.jobs.updateJobs(
                                             uncancelledJobs, [](Job& job) { job.cancelRequested = false; });
    }

    [[nodiscard]] Error makeUnconfirmedError() const
    {
        const bool reorders = m_action.type == Action::Promote || m_action.type == Action::Demote;
        return {
            Error::Failed, tr("The scheduler accepted the request, but its queue does not show the change."),
            reorders
                ? tr("It may reorder only jobs of one account and QOS, or rank them by the site’s own rules.")
                : QString()};
    }

    // Calls `evaluate` for each remaining target with its entry in `pendingQueue` and whether the action's
    // postcondition holds. It runs before the action to find no-ops, and after it to verify the effect.
    template <typename Evaluator>
    void evaluateTargets(const PendingQueue& pendingQueue, Evaluator evaluate)
    {
        QSet<QString> targetIds;
        forEachRemainingTarget([&](const ActionOutcome& target) { targetIds << target.job->status.id; });
        // The first and last index of the other pending jobs in each queue.
        QHash<QString, std::pair<size_t, size_t>> firstAndLast;
        QMultiHash<QString, size_t> indicesById;
        for (size_t index = 0; index < pendingQueue.size(); ++index) {
            if (targetIds.contains(pendingQueue[index].id))
                indicesById.insert(pendingQueue[index].id, index);
            else if (!pendingQueue[index].isHeld)
                firstAndLast[pendingQueue[index].queue] = {
                    firstAndLast.value(pendingQueue[index].queue, {index, index}).first, index};
        }
        forEachRemainingTarget([&](ActionOutcome& target) {
            const QList<size_t> indices = indicesById.values(target.job->status.id);
            const bool isApplied = std::ranges::all_of(indices, [&](size_t index) {
                const auto [first, last] = firstAndLast.value(pendingQueue[index].queue, {index, index});
                if (m_action.type == Action::Hold || m_action.type == Action::Release)
                    return pendingQueue[index].isHeld == (m_action.type == Action::Hold);
                return m_action.type == Action::Promote ? index <= first : index >= last;
            });
            evaluate(target, indices.isEmpty() ? nullptr : &pendingQueue[indices.first()], isApplied);
        });
    }

    Result<> applyQueueAction()
    {
        const auto readPendingQueue = [this] {
            return m_backend.runQuery(
                m_site, m_site.scheduler().buildPendingQueueQuery(m_site.settings.scheduler), m_context);
        };
        const auto before = readPendingQueue();
        if (!before)
            return fail(before);
        const bool reorders = m_action.type == Action::Promote || m_action.type == Action::Demote;
        const QString started = tr("It has started.");
        evaluateTargets(*before, [&](ActionOutcome& target, const PendingJob* entry, bool isApplied) {
            const QMap<Action::Type, QString> noOpReasons{
                {Action::Hold, tr("It is already held.")},
                {Action::Release, tr("It is not held.")},
                {Action::Promote, tr("It is already the first of your waiting jobs.")},
                {Action::Demote, tr("It is already the last of your waiting jobs.")}};
            if (!entry && m_action.type != Action::Release)
                rejectTarget(target, started);
            else if (reorders && entry->isHeld)
                rejectTarget(target, tr("It is held."), tr("Release it first."));
            else if (isApplied && (!reorders || m_targets.size() == 1))
                markNoOp(target, noOpReasons[m_action.type]);
        });
        if (listRemainingJobs().empty())
            return {};

        const auto rejection = sendAction(m_action.type, listRemainingJobs(), *before);
        const auto after = rejection ? readPendingQueue() : fail(rejection);
        if (!after)
            return fail(after);
        evaluateTargets(*after, [&](ActionOutcome& target, const PendingJob* entry, bool isApplied) {
            if (!entry && (m_action.type == Action::Hold || m_action.type == Action::Demote))
                rejectTarget(target, started);
            else if (!isApplied && (*rejection || m_site.getCapabilities().listDelay.count() == 0))
                target = {target.job, ActionOutcome::NotDone, rejection->value_or(makeUnconfirmedError())};
        });
        logIfFailed(refresh());
        return {};
    }

    // Repeats until nothing changes, since a skipped job needs the directories that it uses too.
    Result<> skipUsedDirectories(const std::vector<DirectoryUser>& activeUsers)
    {
        return findWorkingDirectoryUsers(m_backend.jobs).transform([&](std::vector<DirectoryUser> users) {
            users.append_range(activeUsers);
            while (skipDirectoriesOf(users)) {
            }
        });
    }

    bool skipDirectoriesOf(const std::vector<DirectoryUser>& users)
    {
        QSet<qint64> keysToDelete;
        forEachRemainingTarget([&](const ActionOutcome& target) { keysToDelete << target.job->key; });
        QHash<QString, const DirectoryUser*> userByToken;
        for (const DirectoryUser& user : users | std::views::reverse) {
            for (const QString& token : keysToDelete.contains(user.job->key) ? QStringList() : user.tokens)
                userByToken.insert(token, &user);
        }
        forEachRemainingTarget([&](ActionOutcome& target) {
            const DirectoryUser* user =
                target.job->isManaged() ? userByToken.value(target.job->token) : nullptr;
            if (user && user->isWorkingDirectory)
                rejectTarget(target,
                             tr("Its directory is the working directory of %1.").arg(user->job->label()),
                             tr("Destroy that job first, or both together."));
            else if (user)
                rejectTarget(
                    target,
                    tr("The active job %1 uses its directory, through a symbolic link or an argument.")
                        .arg(user->job->label()),
                    tr("Wait until that job has ended."));
        });
        return std::ssize(listRemainingJobs()) < keysToDelete.size();
    }

    Result<> destroy()
    {
        const auto activeUsers = findActiveUsers(m_backend, m_site, m_context);
        if (!activeUsers)
            return fail(activeUsers);
        auto done = skipUsedDirectories(*activeUsers).and_then([this] { return cancel(); });
        // A job that is still stopping would write to its directory again.
        const auto isStopping = [](const Job& job) { return isActive(job.status.state); };
        Milliseconds pollInterval = m_site.descriptor().minPollInterval;
        for (const Deadline deadline = makeDeadline(cancelTimeout);
             done && !listRemainingJobs(isStopping).empty() && steadyNow() < deadline;
             pollInterval = std::min<Milliseconds>(pollInterval * 2, Seconds(8)))
            done = sleepFor(pollInterval, m_context.stop) ? refresh() : makeStoppedError();
        forEachRemainingTarget([&](ActionOutcome& target) {
            if (isStopping(*target.job))
                rejectTarget(target, tr("It was cancelled, but has not ended yet."),
                             tr("Destroy it again when it has ended."));
        });
        done = done.and_then([&] { return skipUsedDirectories(*activeUsers); });
        for (const JobList& batch : splitIntoBatches(listRemainingJobs(), directoriesPerCommand))
            done = done.and_then([&] { return removeDirectories(batch); });
        return done;
    }

    Result<> removeDirectories(const JobList& jobs)
    {
        const auto reply = m_backend.connections.runOne(
            m_site.settings.connection,
            jobDirectory::buildJobDirectoriesCommand(loadShellScript("destroy"), jobs), m_context);
        if (!reply)
            return fail(reply);
        JobList removedJobs;
        for (const JobRef& job : jobs) {
            if (!job->isManaged() || reply->out.contains("gone " + job->token.toLatin1())) {
                removedJobs.push_back(job);
                continue;
            }
            ActionOutcome& target = *std::ranges::find(m_targets, job, &ActionOutcome::job);
            rejectTarget(target, tr("Its directory could not be removed."),
                         tr("Check its permissions on the cluster."));
            target.error.raw = QString::fromUtf8(reply->err.left(4000));
        }
        return m_backend.jobs.destroy(removedJobs, m_backend.now());
    }

    Backend& m_backend;
    const Site& m_site;
    const Action& m_action;
    std::span<ActionOutcome> m_targets;
    const OperationContext& m_context;
};

} // namespace

Result<> applySiteAction(Backend& backend, const Site& site, const Action& action,
                         std::span<ActionOutcome> targets, const OperationContext& context)
{
    return SiteAction(backend, site, action, targets, context).run();
}

} // namespace bd
