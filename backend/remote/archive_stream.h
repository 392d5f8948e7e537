#pragma once

#include "backend/platform/archive_handles.h"
#include "backend/remote/remote_executor.h"

namespace bd {

// Reads the entries of the archives that a command writes to stdout, as they arrive.
class ArchiveStream {
public:
    enum Type { File, Directory, Link, Other };

    // Runs `command`, calls `handleEntry` for each entry, and returns the command's reply. Stops at the first
    // error.
    [[nodiscard]] static Result<Reply> receive(RemoteExecutor& executor, const ConnectionSettings& settings,
                                               const Command& command, const OperationContext& context,
                                               const std::function<Result<>(ArchiveStream&)>& handleEntry);

    // Returns the entry's path, without a leading ./ or a trailing slash.
    [[nodiscard]] QByteArray name() const;
    [[nodiscard]] Type type() const;
    [[nodiscard]] qint64 size() const { return archive_entry_size(m_entry); }
    [[nodiscard]] mode_t permissions() const { return archive_entry_perm(m_entry) & ACCESSPERMS; }
    // Returns 0 if the archive has no time for the entry.
    [[nodiscard]] time_t modificationTime() const { return archive_entry_mtime(m_entry); }
    [[nodiscard]] QByteArray linkTarget() const { return archive_entry_symlink(m_entry); }
    // Returns the next chunk of the entry's data; empty at its end.
    [[nodiscard]] Result<QByteArrayView> read();
    [[nodiscard]] Result<QByteArray> readAll();

private:
    ArchiveStream(RemoteShell& shell, const OperationContext& context) : m_shell(shell), m_context(context) {}
    Result<> forEachEntry(const std::function<Result<>(ArchiveStream&)>& handleEntry);
    static la_ssize_t readCallback(archive*, void* self, const void** bytes);
    [[nodiscard]] std::unexpected<Error> makeStreamError() const;

    RemoteShell& m_shell;
    const OperationContext& m_context;
    ArchiveHandle m_archive{archive_read_new()};
    archive_entry* m_entry = nullptr;
    Result<QByteArray> m_chunk;
    qint64 m_receivedBytes = 0;
};

} // namespace bd
