#include "ui/desktop/single_instance.h"

#include "backend/platform/local_sockets.h"
#include <QFile>
#include <QSocketNotifier>

namespace bd {

SingleInstance::SingleInstance(const QString& dataDirectory, const QStringList& files)
{
    const auto directory = getRuntimeDirectory();
    if (!directory)
        return;
    const QString path =
        *directory + "/window-" +
        QString::number(qHashMulti(0, dataDirectory, qgetenv("DISPLAY"), qgetenv("WAYLAND_DISPLAY")), 36);
    m_lock.emplace(path + ".lock").setStaleLockTime(0);
    // The other instance may be starting or exiting, so retry.
    for (int attempt = 0; !m_lock->tryLock(attempt == 0 ? 0 : 100); ++attempt) {
        const Fd other = connectToSocket(path);
        QByteArray paths = files.join(QChar(0)).toUtf8();
        m_isAnotherRunning = other && sendSome(other, paths);
        if (m_isAnotherRunning || attempt == 50)
            return;
    }
    QFile::remove(path);
    m_listener = listenOnSocket(path);
    connect(new QSocketNotifier(m_listener.get(), QSocketNotifier::Read, this), &QSocketNotifier::activated,
            this, [this] {
                // The peer sends its paths and closes the connection immediately.
                const QByteArray paths = receiveAll(acceptConnection(m_listener), makeDeadline(Seconds(1)));
                Q_EMIT activationRequested(
                    QString::fromUtf8(paths.constData(), paths.size()).split(QChar(0), Qt::SkipEmptyParts));
            });
}

} // namespace bd
