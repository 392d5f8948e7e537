#include "backend/platform/local_sockets.h"

#include <QFile>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace bd {
namespace {

Fd openUnixSocket(const QString& path, int (*connectOrBind)(int, const sockaddr*, socklen_t))
{
    const QByteArray name = QFile::encodeName(path);
    sockaddr_un address{.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    if (size_t(name.size()) >= sizeof address.sun_path)
        return {};
    std::ranges::copy(name, address.sun_path);
    Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    return connectOrBind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0
               ? std::move(socket)
               : Fd();
}

} // namespace

Result<QString> getRuntimeDirectory()
{
    // QStandardPaths would print a warning where XDG_RUNTIME_DIR is unset, as under cron.
    const QString base = qEnvironmentVariable("XDG_RUNTIME_DIR");
    QString directory = ::access(QFile::encodeName(base), W_OK) == 0
                            ? base + "/batchdeck"
                            : QString("/tmp/batchdeck-%1").arg(::getuid());
    ::mkdir(QFile::encodeName(directory), 0700);
    struct stat status {};
    if (::lstat(QFile::encodeName(directory), &status) == 0 && S_ISDIR(status.st_mode) &&
        status.st_uid == ::getuid() && (status.st_mode & 077) == 0)
        return directory;
    return fail(Error::Unreachable,
                tr("%1 is not a private directory that you own, so it cannot be used to share connections.")
                    .arg(directory),
                tr("Remove it, or set XDG_RUNTIME_DIR."));
}

Fd connectToSocket(const QString& path)
{
    return openUnixSocket(path, ::connect);
}

Fd listenOnSocket(const QString& path)
{
    Fd socket = openUnixSocket(path, ::bind);
    return socket && ::listen(socket.get(), 4) == 0 ? std::move(socket) : Fd();
}

Fd acceptConnection(const Fd& listener)
{
    return Fd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

} // namespace bd
