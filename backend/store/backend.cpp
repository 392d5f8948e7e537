#include "backend/store/backend.h"
#include "backend/remote/connections.h"

#include <QStandardPaths>

namespace bd {
namespace {

std::vector<Site> getProfileSites(const ProfileStore& profiles, const QString& preferred)
{
    std::vector<Site> sites;
    for (const StoredProfile& stored : profiles.list()) {
        if (!stored.profile)
            continue;
        const Site site = Site::of(*stored.profile);
        const auto existing = std::ranges::find(sites, site.key, &Site::key);
        if (existing == sites.end()) {
            sites.push_back(site);
            continue;
        }
        if (!existing->storages.contains(site.storages.first()))
            existing->storages << site.storages;
        if (stored.name == preferred) {
            existing->settings = site.settings;
            existing->profiles.prepend(stored.name);
        } else {
            existing->profiles << stored.name;
        }
    }
    return sites;
}

Result<std::vector<Site>> collectSites(const Backend& backend, const QString& preferred,
                                       const std::function<bool(const JobStore::StoredSite&)>& predicate)
{
    return backend.jobs.sites().transform([&](const std::vector<JobStore::StoredSite>& storedSites) {
        std::vector<Site> sites = getProfileSites(backend.profiles, preferred);
        for (const JobStore::StoredSite& stored : storedSites) {
            if (const auto existing = std::ranges::find(sites, stored.site.key, &Site::key);
                existing != sites.end())
                existing->polledAt = stored.site.polledAt;
            else if (predicate(stored))
                sites.push_back(stored.site);
        }
        return sites;
    });
}

} // namespace

Backend::Backend()
    : Backend(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/batchdeck",
              QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/batchdeck")
{
}

std::unique_ptr<RemoteExecutor> Backend::makeConnections()
{
    return std::make_unique<Connections>();
}

Result<std::vector<Site>> Backend::getWatchedSites(const QString& preferred) const
{
    return collectSites(*this, preferred.isEmpty() ? profiles.defaultName() : preferred,
                        [](const JobStore::StoredSite& stored) { return stored.hasActiveJobs; });
}

Result<Backend::Saved> Backend::saveProfile(const std::optional<StoredProfile>& original,
                                            const Profile& profile) const
{
    auto notice = original ? profiles.update(*original, profile)
                           : profiles.create(profile).transform([] { return QString(); });
    if (notice && original && original->name != profile.name)
        notice = jobs.renameProfile(original->name, profile.name).and_then([&] { return notice; });
    if (!notice)
        return fail(notice);
    return profiles.find(profile.name).transform([&](const StoredProfile& stored) {
        return Saved{stored, *notice};
    });
}

Result<Site> Backend::findSite(const Job& job) const
{
    const auto sites = collectSites(
        *this, job.profile, [&](const JobStore::StoredSite& stored) { return stored.site.key == job.site; });
    if (!sites)
        return fail(sites);
    if (const auto site = std::ranges::find(*sites, job.site, &Site::key); site != sites->end())
        return *site;
    return fail(Error::Failed,
                tr("The cluster that %1 was submitted to is no longer known.").arg(job.label()));
}

} // namespace bd
