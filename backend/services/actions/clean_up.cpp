#include "backend/services/actions/clean_up.h"

#include "backend/results/result_files.h"
#include "backend/tracking/poll/profile_changes.h"
#include "core/logging.h"

#include <QSet>

namespace bd {

CleanUp::Selection CleanUp::selectJobs(bool includesUnfetched) const
{
    Selection selection;
    for (const Item& item : items) {
        if (item.hasUnfetchedResults && !includesUnfetched) {
            ++selection.skippedCount;
        } else {
            selection.jobs.push_back(item.job);
            selection.size.kibibytes += item.size.kibibytes;
        }
    }
    return selection;
}

CleanUp CleanUp::excludeUndestroyed(const std::vector<ActionOutcome>& outcomes) const
{
    QSet<qint64> remainingKeys;
    for (const ActionOutcome& outcome : outcomes) {
        if (outcome.status != ActionOutcome::Done)
            remainingKeys << outcome.job->key;
    }
    CleanUp rest = *this;
    std::erase_if(rest.items, [&](const Item& item) { return remainingKeys.contains(item.job->key); });
    return rest;
}

Result<CleanUp> planCleanUp(Backend& backend, Seconds olderThan, const QString& site,
                            const OperationContext& context)
{
    // An unreachable site is reported below, if it has jobs to clean up.
    for (const Site& current : getValueOr(backend.getWatchedSites())) {
        if (site.isEmpty() || current.key == site)
            logIfFailed(moveEndedJobsToSite(backend, current, context));
    }
    const auto stored = backend.jobs.findChangedSince(0);
    if (!stored)
        return fail(stored);
    std::map<QString, JobList> bySite;
    for (const JobRef& job : stored->list) {
        const qint64 ended = std::max({job->status.ended, job->status.started, job->status.submitted});
        if (isTerminalState(job->status.state) && job->destroyedAt == 0 &&
            ended <= backend.now() - olderThan.count() && (site.isEmpty() || job->site == site))
            bySite[job->site].push_back(job);
    }
    CleanUp plan;
    for (const auto& [key, jobs] : bySite) {
        JobList managedJobs;
        std::ranges::copy_if(jobs, std::back_inserter(managedJobs), &Job::isManaged);
        auto contents = backend.findSite(*jobs.front()).and_then([&](const Site& jobSite) {
            return measureDirectories(backend, jobSite, managedJobs, context);
        });
        if (!contents) {
            contents.error().message.prepend(jobs.front()->profile + ": ");
            plan.problems.push_back(contents.error());
            continue;
        }
        for (const JobRef& job : jobs) {
            const DirectoryContents directory = contents->value(job->token);
            plan.items.push_back({job, directory.size, directory.hasUnfetchedResults});
        }
    }
    return plan;
}

} // namespace bd
