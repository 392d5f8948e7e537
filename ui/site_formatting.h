#pragma once

#include "backend/tracking/site_watcher.h"

// Formats a cluster's connection status for the sidebar and banners.
namespace bd {

QString formatAge(qint64 seconds);
QString formatSiteTitle(const SiteStatus& status);
QString formatSiteDetail(const SiteStatus& status, int busyWorkers, qint64 now);
QString getSiteColour(const SiteStatus& status);

} // namespace bd
