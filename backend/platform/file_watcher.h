#pragma once

#include "backend/platform/io.h"

namespace bd {

// Reports when a local file is closed after a write.
class FileWatcher {
public:
    // If `path` is empty or cannot be watched, waitForWrite() only sleeps.
    explicit FileWatcher(const QString& path);

    [[nodiscard]] bool isWatching() const { return m_isWatching; }
    // Returns whether the file may have been written before `deadline`.
    [[nodiscard]] bool waitForWrite(Deadline deadline);

private:
    void addWatch();

    QByteArray m_path;
    Fd m_events;
    bool m_isArmed = false;
    bool m_isWatching = false;
};

} // namespace bd
