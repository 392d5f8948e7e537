#include "ui/detection_cache.h"
#include "backend/profiles/fields.h"

namespace bd {

DetectionCache::DetectionCache(Backend& backend, const Monitor& monitor, Background& background)
    : m_backend(backend), m_monitor(monitor), m_background(background)
{
    // A form may be waiting for its cluster to connect.
    connect(&monitor, &Monitor::sitesChanged, this, &DetectionCache::changed);
}

const DetectedEnvironment* DetectionCache::getEnvironment(const Profile& profile)
{
    if (const auto entry = find(profile); entry != m_entries.end())
        return entry->detected && entry->detected->scheduler == profile.scheduler.type ? &*entry->detected
                                                                                       : nullptr;
    const auto isConnected = [&, connection = withDefaults(profile).connection](const SiteStatus& status) {
        return !status.isStale() && status.site.settings.connection == connection &&
               status.site.settings.scheduler.type == profile.scheduler.type &&
               !status.site.descriptor().runsOnHost;
    };
    if (std::ranges::any_of(m_monitor.sites(), isConnected))
        detect(profile, nullptr);
    return nullptr;
}

std::list<DetectionCache::Entry>::iterator DetectionCache::find(const Profile& profile)
{
    return std::ranges::find_if(m_entries, [&](const Entry& entry) {
        return entry.connection == profile.connection &&
               (entry.type == profile.scheduler.type ||
                (entry.detected && entry.detected->scheduler == profile.scheduler.type));
    });
}

void DetectionCache::detect(const Profile& profile, Prompter* prompter,
                            const std::function<void(const Result<DetectedEnvironment>&)>& done)
{
    auto entry = find(profile);
    if (entry == m_entries.end())
        entry = m_entries.insert(entry, {profile.connection, profile.scheduler.type});
    m_background.run(
        this,
        [&backend = m_backend, profile, prompter](const std::stop_token& stop) {
            return detectCluster(backend, profile, {prompter, stop});
        },
        [this, entry, done](const Result<DetectedEnvironment>& detected) {
            if (detected)
                entry->detected = *detected;
            if (done)
                done(detected);
            Q_EMIT changed();
        });
}

} // namespace bd
