#pragma once

#include "system.h"

#include <deque>
#include <optional>
#include <set>

namespace runner {

// The requests to an open pool, as lines appended to a file: "run DIRECTORY", "cancel NAME" or "close". A
// directory of request files would not work, since NFS is slow to show new files.
class Inbox {
public:
    explicit Inbox(std::string path) : m_path(std::move(path)) {}

    // Reads new requests. Rate-limited, so it may be called often.
    void read();
    // Dequeues the next runnable job and returns its directory, or nullopt if there is none.
    std::optional<std::string> takeJob();
    [[nodiscard]] bool isCancelled(const std::string& directory) const;
    [[nodiscard]] bool isClosed() const { return m_isClosed; }
    // Restores the shortest read interval. Called after a job, when another is likely to follow soon.
    void resetIdleTime()
    {
        m_lastActivity = now();
        m_nextRead = 0;
    }

private:
    void cancel(const std::string& name);

    std::string m_path;
    int64_t m_readOffset = 0;
    double m_nextRead = 0;
    double m_lastActivity = now();
    std::deque<std::string> m_pendingJobs;
    std::set<std::string> m_cancelled; // base names of the job directories
    bool m_isClosed = false;
};

// Appends `text`, with a timestamp, to the record of the job in `directory`.
void appendToRecord(const std::string& directory, const std::string& text);
// Appends `exitCode` to the job's record, unless the job's script has already recorded its exit.
void ensureExitRecorded(const std::string& directory, int exitCode);

} // namespace runner
