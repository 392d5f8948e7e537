#include "backend/store/site.h"

#include "backend/profiles/fields.h"

#include <QCryptographicHash>

namespace bd {

Site Site::of(const Profile& profile)
{
    const Profile resolved = withDefaults(profile);
    Site site{.settings = {.name = resolved.name,
                           .connection = resolved.connection,
                           .scheduler = resolved.scheduler},
              .profiles = {resolved.name},
              .storages = {resolved.scheduler.storage}};
    // The identity includes the setup script, because at some sites a module selects the cluster. It excludes
    // the key file.
    const ConnectionSettings& connection = resolved.connection;
    QStringList identity{resolved.scheduler.type,
                         site.descriptor().runsOnHost ? resolved.scheduler.storage : "", connection.setup};
    if (!connection.isLocal())
        identity << connection.host << QString::number(connection.port.value_or(0)) << connection.user
                 << connection.sshConfig << connection.jump;
    // Profiles that read the queue in different ways cannot share a poll.
    if (const SchedulerTemplates& templates = resolved.scheduler.templates;
        !(templates.list + resolved.scheduler.headNode).isEmpty())
        identity << resolved.scheduler.headNode << templates.list << templates.idPattern
                 << templates.rowPattern << templates.ignorePattern << templates.states << templates.cancel
                 << templates.hold << templates.release;
    site.key = QCryptographicHash::hash(identity.join(QChar(0)).toUtf8(), QCryptographicHash::Sha256)
                   .toHex()
                   .left(16);
    return site;
}

} // namespace bd
