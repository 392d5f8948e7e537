#include "backend/remote/remote_directory.h"

namespace bd {

Result<RemoteDirectory> listRemoteDirectory(RemoteExecutor& connections, const ConnectionSettings& settings,
                                            const QString& path, const OperationContext& context)
{
    const Command command{{remotePath(path)}, loadShellScript("list_folder")};
    return connections.runOne(settings, command, context)
        .and_then([&](const Reply& reply) -> Result<RemoteDirectory> {
            const QStringList parts = QString::fromUtf8(reply.out).split(QChar(0));
            if (parts.size() < 3)
                return fail(Error::BadInput,
                            tr("Cannot open %1: %2.").arg(path, reply.combinedOutput().section(": ", -1)));
            RemoteDirectory directory{QString(parts[1] + '/').startsWith(parts[0] + '/')
                                          ? '~' + parts[1].mid(parts[0].size())
                                          : parts[1]};
            for (const QString& entry : parts.mid(2, parts.size() - 3))
                (entry.startsWith('d') ? directory.directories : directory.files) << entry.mid(1);
            directory.directories.sort(Qt::CaseInsensitive);
            directory.files.sort(Qt::CaseInsensitive);
            return directory;
        });
}

} // namespace bd
