#pragma once

#include "backend/results/logs.h"

namespace bd {

// Reads log files incrementally: each read continues where the previous one ended. It is a value, so a copy
// can read on another thread.
class LogFollower {
public:
    struct Chunk {
        LogKind kind = OutputLog;
        LogChunk piece;
    };

    // With `tailSize`, a read returns at most that many bytes from the end of each file, and skips what
    // precedes them.
    explicit LogFollower(std::optional<qint64> tailSize = {}) : m_tailSize(tailSize) {}

    // Follows the files of `kinds` that have a path.
    void addFiles(const LogFiles& files,
                  const std::vector<LogKind>& kinds = {OutputLog, ErrorLog, SchedulerLog});
    [[nodiscard]] Result<> skipToLastLines(Backend& backend, const Site& site, int lineCount,
                                           const OperationContext& context);
    // One round trip, which returns a chunk for each file.
    [[nodiscard]] Result<std::vector<Chunk>> readNext(Backend& backend, const Site& site,
                                                      const OperationContext& context);

    [[nodiscard]] bool hasFoundFile() const { return m_hasFoundFile; }
    // Whether the last read ended before the end of a file.
    [[nodiscard]] bool hasMore() const { return m_hasMore; }

private:
    std::optional<qint64> m_tailSize;
    std::vector<LogRequest> m_requests;
    std::vector<LogKind> m_kinds; // indexed like m_requests
    bool m_hasFoundFile = false;
    bool m_hasMore = false;
};

} // namespace bd
