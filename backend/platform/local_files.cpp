#include "backend/platform/local_files.h"

#include <QScopeGuard>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

namespace bd {
namespace {

SystemResult<FileStatus> convertStatus(int result, const struct stat& status)
{
    if (result != 0)
        return std::unexpected(errno);
    const auto toNanoseconds = [](const timespec& time) {
        return qint64(quint64(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
    };
    return FileStatus{S_ISREG(status.st_mode)   ? FileStatus::File
                      : S_ISDIR(status.st_mode) ? FileStatus::Directory
                                                : FileStatus::Other,
                      {status.st_dev, status.st_ino},
                      status.st_size,
                      int(status.st_mode & ACCESSPERMS),
                      status.st_mtime,
                      {toNanoseconds(status.st_mtim), toNanoseconds(status.st_ctim)}};
}

} // namespace

SystemResult<FileStatus> getFileStatus(const QByteArray& path)
{
    struct stat status {};
    return convertStatus(::stat(path, &status), status);
}

SystemResult<FileStatus> getFileStatus(int descriptor)
{
    struct stat status {};
    return convertStatus(::fstat(descriptor, &status), status);
}

SystemResult<> checkReadable(const QByteArray& path)
{
    return ::access(path, R_OK) == 0 ? SystemResult<>() : std::unexpected(errno);
}

SystemResult<Fd> openForReading(const QByteArray& path)
{
    const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor < 0 ? std::unexpected(errno) : SystemResult<Fd>(descriptor);
}

SystemResult<QByteArrayView> readInto(const Fd& file, std::span<char> buffer)
{
    const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
    if (size < 0)
        return std::unexpected(errno);
    return QByteArrayView(buffer.data(), size);
}

QByteArrayList expandWildcards(const QByteArray& pattern)
{
    glob_t found{};
    const auto release = qScopeGuard([&] { globfree(&found); });
    ::glob(pattern, 0, nullptr, &found);
    const std::span paths(found.gl_pathv, found.gl_pathc);
    return {paths.begin(), paths.end()};
}

} // namespace bd
