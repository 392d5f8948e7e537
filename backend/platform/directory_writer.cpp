#include "backend/platform/directory_writer.h"

#include "core/random_token.h"

#include <QDir>
#include <QScopeGuard>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace bd {
namespace {

bool writeAll(const Fd& file, QByteArrayView bytes)
{
    for (ssize_t size = 0; !bytes.isEmpty(); bytes = bytes.sliced(size)) {
        if (size = ::write(file.get(), bytes.data(), size_t(bytes.size())); size < 0)
            return false;
    }
    return true;
}

bool matchesNextBytes(const Fd& file, QByteArrayView expected)
{
    QByteArray actual(expected.size(), Qt::Uninitialized);
    return ::read(file.get(), actual.data(), size_t(actual.size())) == actual.size() && actual == expected;
}

} // namespace

DirectoryWriter::DirectoryWriter(QString destination, bool overwrite)
    : m_destination(std::move(destination)), m_overwrite(overwrite),
      m_temporaryName(".batchdeck-" + generateToken().toLatin1() + ".part")
{
}

SystemResult<> DirectoryWriter::openDirectory(const QByteArray& name, std::optional<mode_t> mode)
{
    constexpr int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    if (m_directory && name == m_directoryName)
        return {};
    if (!m_root && QDir().mkpath(m_destination))
        m_root = Fd(::open(QFile::encodeName(m_destination), flags));
    if (!m_root)
        return std::unexpected(errno);
    Fd directory(::openat(m_root.get(), ".", flags));
    const QByteArrayList components = name.isEmpty() ? QByteArrayList() : name.split('/');
    for (const QByteArray& component : components) {
        if (component == "..")
            return std::unexpected(EINVAL);
        const bool isNew = ::mkdirat(directory.get(), component, ACCESSPERMS) == 0;
        if (!isNew && errno != EEXIST)
            return std::unexpected(errno);
        const int child = ::openat(directory.get(), component, flags | O_NOFOLLOW);
        if (child < 0)
            return std::unexpected(errno);
        directory = Fd(child);
        if (isNew && mode && &component == &components.last())
            ::fchmod(child, *mode);
    }
    m_directory = std::move(directory);
    m_directoryName = name;
    return {};
}

SystemResult<DirectoryWriter::Outcome> DirectoryWriter::writeFile(const Content& content,
                                                                  const QByteArray& fileName)
{
    struct stat status {};
    const bool exists = ::fstatat(m_directory.get(), fileName, &status, AT_SYMLINK_NOFOLLOW) == 0;
    // For example, on a file system that ignores letter case.
    if (exists && m_writtenInodes.contains(status.st_ino))
        return std::unexpected(EEXIST);
    const bool shouldWrite = m_overwrite || !exists;
    if (!shouldWrite && (!S_ISREG(status.st_mode) || status.st_size != content.size))
        return Kept;

    // QSaveFile would sync to disk after each of possibly thousands of files.
    const Fd file(shouldWrite ? ::openat(m_directory.get(), m_temporaryName,
                                         O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, content.permissions)
                              : ::openat(m_directory.get(), fileName, O_RDONLY | O_CLOEXEC));
    if (!file)
        return std::unexpected(errno);
    auto removal = qScopeGuard([this] { ::unlinkat(m_directory.get(), m_temporaryName, 0); });
    auto chunk = content.readChunk();
    for (; chunk && !chunk->isEmpty(); chunk = content.readChunk()) {
        if (shouldWrite && !writeAll(file, *chunk))
            return std::unexpected(errno);
        if (!shouldWrite && !matchesNextBytes(file, *chunk))
            return Kept;
    }
    if (!chunk)
        return std::unexpected(EIO);
    if (!shouldWrite)
        return Written;
    // Not every file system has modes, so these two may fail.
    ::fchmod(file.get(), content.permissions);
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {content.modificationTime, 0}}};
    if (content.modificationTime > 0)
        ::futimens(file.get(), times.data());
    // NFS reports a full disk only when a descriptor is closed.
    if (const int copy = ::dup(file.get());
        copy < 0 || ::close(copy) != 0 || ::fstat(file.get(), &status) != 0)
        return std::unexpected(errno);
    removal.dismiss();
    return commitTemporary(fileName).transform([&](Outcome outcome) {
        m_writtenInodes << status.st_ino;
        return outcome;
    });
}

SystemResult<DirectoryWriter::Outcome> DirectoryWriter::writeLink(const QByteArray& target,
                                                                  const QByteArray& fileName)
{
    if (struct stat status{}; ::fstatat(m_directory.get(), fileName, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        QByteArray existing(target.size() + 1, '\0');
        existing.truncate(
            ::readlinkat(m_directory.get(), fileName, existing.data(), size_t(existing.size())));
        if (m_writtenInodes.contains(status.st_ino))
            return std::unexpected(EEXIST);
        if (existing == target || !m_overwrite)
            return existing == target ? Written : Kept;
    }
    if (::symlinkat(target, m_directory.get(), m_temporaryName) != 0)
        return std::unexpected(errno);
    return commitTemporary(fileName);
}

SystemResult<DirectoryWriter::Outcome> DirectoryWriter::commitTemporary(const QByteArray& fileName)
{
    if (::renameat(m_directory.get(), m_temporaryName, m_directory.get(), fileName) == 0)
        return Written;
    const int cause = errno;
    ::unlinkat(m_directory.get(), m_temporaryName, 0);
    return std::unexpected(cause);
}

} // namespace bd
