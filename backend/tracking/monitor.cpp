#include "backend/tracking/monitor.h"

#include "backend/tracking/callbacks.h"
#include "core/logging.h"
#include <array>

namespace bd {

Monitor::Monitor(Backend& backend, Prompter* backgroundPrompter)
    : m_backend(backend), m_backgroundPrompter(backgroundPrompter)
{
    const auto changed = [this](const QString& path) {
        if (path == m_backend.jobs.path())
            m_waker.wake();
        else
            reloadProfiles();
    };
    connect(&m_fileWatcher, &QFileSystemWatcher::fileChanged, this, changed);
    connect(&m_fileWatcher, &QFileSystemWatcher::directoryChanged, this, changed);
    m_reader = std::jthread([this](const std::stop_token& stop) { readChanges(stop); });
}

Monitor::~Monitor()
{
    m_reader = {};
    for (auto& [key, watcher] : m_watchers)
        watcher->requestStop();
    m_watchers.clear();
}

const SiteStatus* Monitor::site(const QString& key) const
{
    const auto found =
        std::ranges::find(m_sites, key, [](const SiteStatus& status) { return status.site.key; });
    return found == m_sites.end() ? nullptr : &*found;
}

void Monitor::setPollingOptions(const PollingOptions& options)
{
    const PollingOptions previous = std::exchange(m_pollingOptions, options);
    for (auto& [key, watcher] : m_watchers)
        watcher->setPollingOptions(options);
    for (SiteStatus& status : m_sites) {
        // After a pause, the displayed data is stale until the cluster replies.
        status.connecting |= previous.paused && !options.paused;
        status.paused = options.paused;
        if (!options.includesOtherUsers)
            status.ofOtherUsers.reset();
    }
    if (previous.paused != options.paused || previous.includesOtherUsers != options.includesOtherUsers)
        Q_EMIT sitesChanged();
}

void Monitor::pollNow(const QString& site)
{
    if (const auto watcher = m_watchers.find(site); watcher != m_watchers.end())
        watcher->second->pollNow();
}

void Monitor::logIn(const Site& site, Prompter& prompter)
{
    m_pendingLogins[site.key] = &prompter;
    const std::lock_guard lock(m_mutex);
    m_preferredProfile = site.settings.name;
    reloadProfiles();
}

void Monitor::reloadProfiles()
{
    m_profilesChanged = true;
    m_waker.wake();
}

void Monitor::loadOlderJobs()
{
    m_olderJobsRequested = true;
    m_waker.wake();
}

void Monitor::readChanges(const std::stop_token& stop)
{
    std::optional<qint64> revision;
    QSet<QString> siteKeys;
    bool hasOrphans = false;
    std::array<pollfd, 1> watched{{{m_waker.fd(), POLLIN, 0}}};
    do {
        m_waker.clear();
        const bool profilesChanged = m_profilesChanged.exchange(false);
        if (profilesChanged) {
            QDir().mkpath(m_backend.profiles.directory());
            post([this, profiles = m_backend.profiles.list(), name = m_backend.profiles.defaultName()] {
                applyProfiles(profiles, name);
            });
        }
        const bool readsAll = m_olderJobsRequested && (m_hasOlderJobs || !revision);
        auto jobs = revision || readsAll ? m_backend.jobs.findChangedSince(readsAll ? 0 : *revision)
                                         : m_backend.jobs.findRecentJobs(JobStore::defaultHistorySize);
        if (!jobs) {
            post([this, error = jobs.error()] { Q_EMIT storeFailed(error); });
            continue;
        }
        if (readsAll || !revision)
            m_hasOlderJobs = jobs->hasOlder;
        // A site without a profile is watched only while it has jobs.
        const bool sitesMayDiffer = std::ranges::any_of(jobs->list, [&](const JobRef& job) {
            return job->isManaged() && (hasOrphans || !siteKeys.contains(job->site));
        });
        if (profilesChanged || sitesMayDiffer || !revision) {
            std::unique_lock lock(m_mutex);
            const QString preferred = m_preferredProfile;
            lock.unlock();
            const std::vector<Site> sites = getValueOr(m_backend.getWatchedSites(preferred));
            siteKeys.clear();
            for (const Site& site : sites) {
                if (!site.profiles.isEmpty())
                    siteKeys << site.key;
            }
            hasOrphans = size_t(siteKeys.size()) < sites.size();
            post([this, sites] { applySites(sites); });
        }
        if (std::ranges::any_of(jobs->list, [](const JobRef& job) { return !job->callbacks.isEmpty(); }))
            startDueCallbacks(m_backend.jobs);
        if (!jobs->list.empty() || !revision)
            post([this, list = std::move(jobs->list)] { applyJobChanges(list); });
        revision = jobs->revision;
        // The timeout covers a store that another computer writes over NFS, which sends no notification.
    } while (waitFor(watched, makeDeadline(Seconds(10)), stop) != WaitResult::Stopped);
}

void Monitor::watchFiles()
{
    QStringList paths{m_backend.jobs.path(), m_backend.profiles.directory(),
                      QFileInfo(m_backend.profiles.directory()).path()};
    for (const StoredProfile& profile : m_profiles) {
        if (profile.bytes)
            paths << profile.path;
    }
    m_fileWatcher.addPaths(paths);
}

void Monitor::applyProfiles(const std::vector<StoredProfile>& profiles, const QString& defaultName)
{
    const bool changed = profiles != m_profiles || defaultName != m_defaultProfile;
    m_profiles = profiles;
    m_defaultProfile = defaultName;
    if (changed)
        Q_EMIT profilesChanged();
}

void Monitor::applyJobChanges(const JobList& jobs)
{
    QSet<QString> changedSites;
    for (const JobRef& job : jobs) {
        if (!job->isManaged() || !isActive(job->status.state)) {
            m_trackedJobKeys.remove(job->key);
        } else if (!m_trackedJobKeys.contains(job->key)) {
            // bdeck may have submitted it. It counts as new until its submission ends.
            changedSites << job->site;
            if (job->status.state != State::Submitting)
                m_trackedJobKeys << job->key;
        }
    }
    for (const QString& key : changedSites) {
        if (const SiteStatus* status = site(key); status && !status->connecting && !status->paused)
            m_watchers.at(key)->pollNow();
    }
    Q_EMIT jobsChanged(jobs);
}

void Monitor::applySiteStatus(const SiteStatus& update)
{
    for (SiteStatus& status : m_sites) {
        if (status.site.key != update.site.key || status.site.settings != update.site.settings)
            continue;
        const QStringList profiles = status.site.profiles;
        status = update;
        status.site.profiles = profiles;
        status.paused = m_pollingOptions.paused;
        if (!m_pollingOptions.includesOtherUsers)
            status.ofOtherUsers.reset();
    }
    Q_EMIT sitesChanged();
}

void Monitor::applySites(const std::vector<Site>& sites)
{
    watchFiles();
    std::vector<SiteStatus> statuses;
    decltype(m_watchers) watchers;
    for (const Site& current : sites) {
        if (const SiteStatus* old = site(current.key);
            old && old->site.settings == current.settings && old->site.storages == current.storages) {
            statuses.push_back(*old);
            statuses.back().site.profiles = current.profiles;
            watchers.insert(m_watchers.extract(current.key));
            continue;
        }
        statuses.push_back({.site = current, .paused = m_pollingOptions.paused});
        watchers[current.key] = std::make_unique<SiteWatcher>(
            m_backend, current, m_pollingOptions, m_backgroundPrompter,
            [this](const SiteStatus& update) { post([this, update] { applySiteStatus(update); }); });
    }
    m_sites = std::move(statuses);
    m_watchers = std::move(watchers);
    for (const auto& [key, prompter] : std::exchange(m_pendingLogins, {})) {
        if (const auto watcher = m_watchers.find(key); watcher != m_watchers.end())
            watcher->second->pollNow(prompter);
    }
    Q_EMIT sitesChanged();
}

} // namespace bd
