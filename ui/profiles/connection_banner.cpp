#include "ui/profiles/connection_banner.h"

#include "backend/profiles/fields.h"
#include "ui/site_formatting.h"

#include <QDesktopServices>
#include <QUrl>

namespace bd {

ConnectionBanner::ConnectionBanner(Services& services)
    : Banner("connectionBanner", {16, 6, 16, 4}, false), m_services(services)
{
    connect(&services.monitor, &Monitor::sitesChanged, this, &ConnectionBanner::refresh);
    connect(this, &Banner::actionClicked, this, &ConnectionBanner::triggerAction);
}

void ConnectionBanner::setProfile(const std::optional<StoredProfile>& stored)
{
    m_stored = stored;
    refresh();
}

void ConnectionBanner::refresh()
{
    if (m_stored && !m_stored->profile)
        return showMessage(Banner::Bad, m_stored->profile.error(), tr("Open the file"));
    const SiteStatus* status = m_stored ? m_services.monitor.site(Site::of(*m_stored->profile).key) : nullptr;
    if (!status || (!status->problem && status->site.settings.connection.isLocal()))
        return hide();
    const QString host = formatHostLabel(status->site.settings.connection);
    if (status->site.settings.connection != withDefaults(*m_stored->profile).connection &&
        status->site.settings.name != m_stored->name)
        showMessage(Banner::Neutral,
                    {.message = tr("The connection to this cluster uses the settings of the profile %1.")
                                    .arg(status->site.settings.name)},
                    tr("Use this profile"));
    else if (status->connecting)
        showMessage(Banner::Neutral, {.message = tr("Connecting to %1…").arg(host)});
    else if (status->problem)
        showProblem(*status->problem);
    else
        showMessage(Banner::Good, {.message = tr("Connected to %1, and its scheduler responds.").arg(host)});
}

void ConnectionBanner::triggerAction()
{
    if (m_stored && m_stored->profile)
        m_services.monitor.logIn(Site::of(*m_stored->profile), m_services.prompter);
    else if (m_stored)
        QDesktopServices::openUrl(QUrl::fromLocalFile(m_stored->path));
}

} // namespace bd
