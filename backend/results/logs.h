#pragma once

#include "backend/store/backend.h"

namespace bd {

enum LogKind { OutputLog, ErrorLog, SchedulerLog, LogKindCount };

// Log paths by LogKind; a path is empty if the job has no separate log of that kind. In findLogs(), `task` is
// an array task or a rank counted from 1; for a managed job, 0 selects the job's own logs.
using LogFiles = std::array<QString, LogKindCount>;
[[nodiscard]] Result<LogFiles> findLogs(Backend& backend, const Site& site, const Job& job, int task,
                                        const OperationContext& context);
QString formatMissingLogReason(const Job& job, const QString& path);

// Returns the script of `job`: from the store if it is managed, otherwise from the scheduler. Fails if the
// scheduler no longer has it.
[[nodiscard]] Result<QString> readScript(Backend& backend, const Job& job, const OperationContext& context);

struct LogRequest {
    QString path;
    qint64 from = 0;
    qint64 maxBytes = qint64(8) << 20;
    bool tail = false; // skip ahead if necessary, so that the chunk reaches the end of the file
};

struct LogChunk {
    qint64 from = 0; // differs from the requested offset if the file shrank or `tail` skipped ahead
    qint64 size = 0; // of the whole file
    QByteArray bytes;
    bool exists = true;

    [[nodiscard]] qint64 end() const { return from + bytes.size(); }
};

QueryFor<LogChunk> buildLogQuery(const LogRequest& request);
// Reads all `requests` in one round trip. A log that does not exist yet yields an empty chunk.
[[nodiscard]] Result<std::vector<LogChunk>> readLogs(Backend& backend, const Site& site,
                                                     const std::vector<LogRequest>& requests,
                                                     const OperationContext& context);

// Passes the `kind` logs of the tasks or ranks of `job` to `handleChunk` in order, starting with `firstTask`.
[[nodiscard]] Result<> streamTaskLogs(Backend& backend, const Site& site, const Job& job, LogKind kind,
                                      int firstTask,
                                      const std::function<void(const QByteArray&)>& handleChunk,
                                      const OperationContext& context);

// searchLog() returns up to this many of the last lines that contain `text`, ignoring case, each prefixed
// with its line number.
inline constexpr int maxLogMatches = 1000;
[[nodiscard]] Result<QByteArray> searchLog(Backend& backend, const Site& site, const QString& path,
                                           const QString& text, const OperationContext& context);
// Returns the byte offset at which the last `lineCount` lines of `path` start.
[[nodiscard]] Result<qint64> findLastLinesOffset(Backend& backend, const Site& site, const QString& path,
                                                 int lineCount, const OperationContext& context);

} // namespace bd
