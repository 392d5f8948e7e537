#include "backend/results/result_writer.h"

#include <filesystem>
#include <sys/stat.h>

namespace bd {
namespace {

QByteArray getParentName(const QByteArray& name)
{
    return name.left(std::max<qsizetype>(name.lastIndexOf('/'), 0));
}

// An absolute target inside the job's directory would break when the job is destroyed.
QByteArray relocateLinkTarget(const QByteArray& target, const QByteArray& name, const QByteArray& remoteRoot)
{
    if (!remoteRoot.startsWith('/') || !target.startsWith(remoteRoot + '/'))
        return target;
    return std::filesystem::path(target.toStdString())
        .lexically_relative(getParentName(remoteRoot + '/' + name).toStdString())
        .c_str();
}

} // namespace

void ResultWriter::Names::add(const QByteArray& name, bool isDirectory)
{
    (isDirectory ? directories : files) << name;
    for (QByteArray parent = getParentName(name); !parent.isEmpty() && !directories.contains(parent);
         parent = getParentName(parent))
        directories << parent;
}

bool ResultWriter::Names::conflictsWith(const QByteArray& name, bool isDirectory) const
{
    for (QByteArray path = name; !path.isEmpty(); path = getParentName(path)) {
        if (files.contains(path))
            return true;
    }
    return !isDirectory && directories.contains(name);
}

ResultWriter::ResultWriter(const QString& destination, bool overwrite, FetchReport& fetched)
    : m_destination(destination), m_fetched(fetched), m_writer(destination, overwrite)
{
}

void ResultWriter::beginWorkingDirectory()
{
    m_jobDirectoryNames = std::exchange(m_names, {});
}

Result<QByteArray> ResultWriter::writeEntry(ArchiveStream& entry, const QByteArray& remoteRoot)
{
    const ArchiveStream::Type type = entry.type();
    const bool isDirectory = type == ArchiveStream::Directory;
    QByteArray name = entry.name();
    // Skip a link whose path already holds the files that the job wrote through it.
    if (type == ArchiveStream::Other || (type == ArchiveStream::Link && m_names.conflictsWith(name, false)))
        return {};
    m_names.add(name, isDirectory);
    if (m_jobDirectoryNames.conflictsWith(name, isDirectory))
        name.prepend("working-folder/");
    if (isDirectory) {
        const auto opened = m_writer.openDirectory(name, entry.permissions() | S_IRWXU);
        return opened ? QByteArray() : reportFailure(name, opened.error());
    }

    const QByteArray fileName = name.mid(name.lastIndexOf('/') + 1);
    Result<QByteArrayView> chunk;
    const auto readChunk = [&] { return (chunk = entry.read()) ? std::optional(*chunk) : std::nullopt; };
    const auto outcome = m_writer.openDirectory(getParentName(name)).and_then([&] {
        return type == ArchiveStream::File
                   ? m_writer.writeFile(
                         {entry.size(), entry.permissions(), entry.modificationTime(), readChunk}, fileName)
                   : m_writer.writeLink(relocateLinkTarget(entry.linkTarget(), entry.name(), remoteRoot),
                                        fileName);
    });
    if (!outcome)
        return chunk ? reportFailure(name, outcome.error()) : fail(chunk);
    if (*outcome == DirectoryWriter::Kept) {
        m_fetched.kept << QString::fromUtf8(name);
        return {};
    }
    ++m_fetched.files;
    m_fetched.bytes += entry.size();
    return name;
}

Result<QByteArray> ResultWriter::reportFailure(const QByteArray& name, int cause)
{
    const QString path = m_destination + '/' + QString::fromUtf8(name);
    if (!m_writer.isOpen() || cause == ENOSPC || cause == EDQUOT || cause == EROFS)
        return fail(Error::Failed, tr("Cannot write %1: %2.").arg(path, qt_error_string(cause)),
                    tr("Free some space, or fetch to another directory."));
    m_fetched.problems
        << QString::fromUtf8(name) + ": " +
               (cause == ENOTDIR || cause == ELOOP
                    ? tr("a local file or symbolic link has the name of one of its directories")
                : cause == EEXIST ? tr("another result has the same local name")
                                  : qt_error_string(cause));
    return {};
}

} // namespace bd
