#include "backend/platform/file_watcher.h"

#include <QFile>
#include <array>
#include <sys/inotify.h>
#include <unistd.h>

namespace bd {

FileWatcher::FileWatcher(const QString& path) : m_path(QFile::encodeName(path))
{
    if (path.isEmpty())
        return;
    m_events = Fd(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    addWatch();
}

// The watch is one-shot because the kernel takes 15 ms to release a watch; this way the release overlaps the
// caller's last poll.
void FileWatcher::addWatch()
{
    m_isArmed = m_isWatching = ::inotify_add_watch(m_events.get(), m_path, IN_CLOSE_WRITE | IN_ONESHOT) >= 0;
}

bool FileWatcher::waitForWrite(Deadline deadline)
{
    if (m_isWatching && !m_isArmed) {
        addWatch();
        return true; // a write may have been missed
    }
    std::array descriptors{pollfd{m_events.get(), POLLIN, 0}};
    const bool hasEvent = waitFor(descriptors, deadline, {}) == WaitResult::Ready;
    std::array<char, 4096> events;
    if (hasEvent && ::read(m_events.get(), events.data(), events.size()) > 0)
        m_isArmed = false;
    return hasEvent;
}

} // namespace bd
