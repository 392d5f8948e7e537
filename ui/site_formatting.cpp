#include "ui/site_formatting.h"

namespace bd {
namespace {

bool needsLogin(const SiteStatus& status)
{
    return status.problem && status.problem->kind == Error::NeedsLogin;
}

} // namespace

QString formatAge(qint64 seconds)
{
    if (seconds < 2)
        return tr("just now");
    if (seconds < 120)
        return tr("%1 s ago").arg(seconds);
    if (seconds < 7200)
        return tr("%1 min ago").arg(seconds / 60);
    return seconds < 172800 ? tr("%1 h ago").arg(seconds / 3600) : tr("%1 days ago").arg(seconds / 86400);
}

QString formatSiteTitle(const SiteStatus& status)
{
    const Site& site = status.site;
    return site.profiles.isEmpty() ? tr("%1 (former profile)").arg(site.settings.name)
                                   : site.profiles.join(", ");
}

QString formatSiteDetail(const SiteStatus& status, int busyWorkers, qint64 now)
{
    const QString scheduler = status.site.descriptor().title;
    const qint64 polledAt = status.site.polledAt;
    if (status.paused)
        return polledAt > 0 ? tr("Paused · %1").arg(formatAge(now - polledAt)) : tr("Paused");
    if (status.connecting)
        return tr("%1 · connecting…").arg(scheduler);
    if (needsLogin(status))
        return tr("%1 · login required").arg(scheduler);
    if (status.problem && status.problem->kind == Error::Refused)
        return tr("%1 · key refused").arg(scheduler);
    if (status.problem) {
        const QString problemLabel =
            status.problem->kind == Error::Unreachable ? tr("No response") : tr("Error");
        return polledAt > 0 ? tr("%1 · %2").arg(problemLabel, formatAge(now - polledAt)) : problemLabel;
    }
    if (status.warning)
        return tr("Some lines not parsed");
    if (status.workerLimit > 0)
        return tr("%1 of %2 workers busy").arg(busyWorkers).arg(status.workerLimit);
    // The sidebar fits "updated" only next to a short scheduler name.
    return (scheduler.size() > 5 ? tr("%1 · %2") : tr("%1 · updated %2"))
        .arg(scheduler, formatAge(now - polledAt));
}

QString getSiteColour(const SiteStatus& status)
{
    if (status.connecting || status.paused)
        return "faint";
    return needsLogin(status) ? "amberDot"
           : status.problem   ? "redDot"
           : status.warning   ? "amberDot"
                              : "greenDot";
}

} // namespace bd
