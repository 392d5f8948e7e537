#include "backend/services/job_listing.h"

#include "core/files.h"

#include <future>

namespace bd {
namespace {

// Only Batchdeck submits to the built-in scheduler, and each submission creates a directory.
bool canSkipPoll(const JobStore& store, const Site& site)
{
    if (!site.settings.connection.isLocal() || !site.descriptor().runsOnHost)
        return false;
    const auto isUnchanged = [since = store.getLastHistoryScanTime(site.key)](const QString& storage) {
        const QFileInfo directory(resolveLocalPath(storage));
        return !storage.contains('$') &&
               (!directory.exists() || directory.lastModified().toSecsSinceEpoch() < since);
    };
    const auto isEmpty = [&](JobOrigin origin) {
        const auto activeJobs = store.findActiveJobs(site.key, origin, true);
        return activeJobs && activeJobs->list.empty();
    };
    return std::ranges::all_of(site.storages, isUnchanged) && isEmpty(JobOrigin::Managed) &&
           isEmpty(JobOrigin::External);
}

} // namespace

Result<std::vector<Site>> selectSites(const Backend& backend, const QString& profile)
{
    auto sites = backend.getWatchedSites(profile);
    if (sites && !profile.isEmpty())
        std::erase_if(*sites, [&](const Site& site) { return site.settings.name != profile; });
    return sites;
}

std::vector<Result<PollReport>> pollSites(Backend& backend, const std::vector<Site>& sites,
                                          bool includesOtherUsers, const OperationContext& context)
{
    const PollOptions options{.recheck = true, .scanHistory = true, .includesOtherUsers = includesOtherUsers};
    std::vector<std::future<Result<PollReport>>> polls;
    polls.reserve(sites.size());
    for (const Site& site : sites)
        polls.push_back(std::async(std::launch::async, [&] {
            return canSkipPoll(backend.jobs, site) ? PollReport() : pollSite(backend, site, options, context);
        }));
    std::vector<Result<PollReport>> reports;
    reports.reserve(polls.size());
    for (auto& poll : polls)
        reports.push_back(poll.get());
    return reports;
}

Result<JobStore::Jobs> loadCandidateJobs(const JobStore& store, const std::vector<Site>& sites,
                                         const JobFilter& filter)
{
    if (!filter.states.isEmpty() && std::ranges::all_of(filter.states, isActive))
        return store.findAllActiveJobs();
    if (filter.includesOldJobs || !filter.searchText.isEmpty() || !filter.states.isEmpty())
        return store.findChangedSince(0);
    return store.findRecentJobs(JobStore::defaultHistorySize,
                                filter.profile.isEmpty() || sites.empty() ? QString() : sites.front().key,
                                filter.profile);
}

} // namespace bd
