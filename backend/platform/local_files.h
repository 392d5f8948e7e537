#pragma once

#include "backend/platform/io.h"

#include <QByteArrayList>

// Files on this computer. Paths are bytes, since a name need not be UTF-8.
namespace bd {

// The error is the value of errno.
template <typename T = void>
using SystemResult = std::expected<T, int>;

using FileId = std::pair<quint64, quint64>; // device and inode

struct FileStatus {
    enum Type { File, Directory, Other };

    Type type = Other;
    FileId id;
    qint64 size = 0;
    int permissions = 0;
    qint64 modificationTime = 0; // in seconds
    // In nanoseconds. Any write to the file changes them.
    std::pair<qint64, qint64> changeTimes;

    bool operator==(const FileStatus&) const = default;
};
// Follows symbolic links.
[[nodiscard]] SystemResult<FileStatus> getFileStatus(const QByteArray& path);
[[nodiscard]] SystemResult<FileStatus> getFileStatus(int descriptor);
[[nodiscard]] SystemResult<> checkReadable(const QByteArray& path);

// Does not block if `path` is a FIFO.
[[nodiscard]] SystemResult<Fd> openForReading(const QByteArray& path);
// Reads the next bytes of `file` into `buffer`, and returns the filled part, which is empty at the end.
[[nodiscard]] SystemResult<QByteArrayView> readInto(const Fd& file, std::span<char> buffer);

// Returns the paths that the shell pattern matches, sorted.
QByteArrayList expandWildcards(const QByteArray& pattern);

} // namespace bd
