#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// A scheduler and the connection to it. Profiles that differ only in their job defaults share a site, and a
// job keeps its site when its profile is later changed or deleted.
struct Site {
    QString key;
    Profile settings;     // with defaults; only the name, connection and scheduler are set
    QStringList profiles; // names of the profiles that currently use this site
    qint64 polledAt = 0;
    QStringList storages; // job storage directories of those profiles

    static Site of(const Profile& profile);
    [[nodiscard]] const Scheduler& scheduler() const { return getScheduler(settings.scheduler.type); }
    [[nodiscard]] const SchedulerDescriptor& descriptor() const { return scheduler().descriptor; }
    [[nodiscard]] Capabilities getCapabilities() const { return getProfileCapabilities(settings); }
};

} // namespace bd
