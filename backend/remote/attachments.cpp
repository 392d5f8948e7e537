#include "backend/remote/attachments.h"

#include "backend/formats/job_directory.h"
#include "backend/platform/local_files.h"
#include "core/files.h"

#include <QMap>
#include <QRegularExpression>
#include <QScopeGuard>
#include <filesystem>

namespace bd {
namespace {

namespace fs = std::filesystem;

SystemResult<FileId> getFileId(const QByteArray& path)
{
    return getFileStatus(path).transform([](const FileStatus& status) { return status.id; });
}

fs::path normalizePath(const QByteArray& path)
{
    const fs::path normal = fs::path(path.toStdString()).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

QByteArrayList expandPattern(const QString& pattern, const QString& base)
{
    static const QRegularExpression wildcard(R"(([*?[\\]))");
    if (const QString path = resolveLocalPath(pattern, base); QFileInfo::exists(path))
        return {QFile::encodeName(path)};
    return expandWildcards(
        QFile::encodeName(resolveLocalPath(pattern, QString(base).replace(wildcard, R"(\\1)"))));
}

std::unexpected<Error> refuseAttachment(const QByteArray& path, const QString& cause,
                                        const QString& hint = {})
{
    return fail(Error::BadInput, tr("%1 cannot be attached: %2.").arg(QString::fromUtf8(path), cause), hint);
}

class AttachmentCollector {
public:
    explicit AttachmentCollector(const QString& storage) : m_storage(getFileId(QFile::encodeName(storage))) {}

    // An empty `name` puts a directory's contents at the top of the job's directory. `isExplicit` means that
    // the user named this path, so it is refused rather than skipped.
    Result<> addTree(const QByteArray& path, const QByteArray& name, bool isExplicit)
    {
        if (jobDirectory::isReservedName(name.left(name.indexOf('/') < 0 ? name.size() : name.indexOf('/'))))
            return isExplicit ? refuseAttachment(path, tr("Batchdeck uses that name in the job’s directory"),
                                                 tr("Rename it, or attach it by its full path or directory."))
                              : skipEntry(name);
        const auto status = getFileStatus(path);
        if (!status)
            return addUnresolved(path, name, status.error());
        if (status->type == FileStatus::Other)
            return refuseAttachment(path, tr("it is not a regular file or a directory"));
        if (const auto readable = checkReadable(path); !readable)
            return refuseAttachment(path, qt_error_string(readable.error()));
        if (status->type == FileStatus::File)
            return addEntry({path, name, status->size});
        const FileId id = status->id;
        if (id == m_storage && !isExplicit)
            return skipEntry(name);
        if (std::ranges::contains(m_ancestors, id))
            return refuseCycle(path);
        m_ancestors.push_back(id);
        const auto leave = qScopeGuard([this] { m_ancestors.pop_back(); });
        return addDirectory(path, name);
    }

    [[nodiscard]] AttachmentListing getListing() const
    {
        return {{m_byName.begin(), m_byName.end()}, m_skipped};
    }

private:
    static std::unexpected<Error> refuseCycle(const QByteArray& path)
    {
        return refuseAttachment(path, tr("its symbolic links form a cycle"),
                                tr("Remove the link, or attach only the files that the job needs."));
    }

    Result<> skipEntry(const QByteArray& name)
    {
        m_skipped << QString::fromUtf8(name);
        return {};
    }

    Result<> addDirectory(const QByteArray& path, const QByteArray& name)
    {
        Result<> added =
            name.isEmpty() ? Result<>() : addEntry({path, name, 0, {}, false, Attachment::Directory});
        std::error_code error;
        for (fs::directory_iterator entry(path.toStdString(), error);
             added && !error && entry != fs::directory_iterator(); entry.increment(error)) {
            const QByteArray child = entry->path().filename().c_str();
            added = addTree(path + '/' + child, name.isEmpty() ? child : name + '/' + child, false);
        }
        return error ? refuseAttachment(path, QString::fromStdString(error.message())) : added;
    }

    // For a path without a status. A link whose target does not exist here may have one on the cluster.
    Result<> addUnresolved(const QByteArray& path, const QByteArray& name, int cause)
    {
        std::error_code error;
        const fs::path target = fs::read_symlink(path.toStdString(), error);
        if (cause == ELOOP)
            return refuseCycle(path);
        if (cause != ENOENT || error)
            return refuseAttachment(path, qt_error_string(cause));
        return addEntry({path, name, 0, target.c_str(), false, Attachment::BrokenLink});
    }

    Result<> addEntry(const Attachment& attachment)
    {
        const auto other = m_byName.constFind(attachment.name);
        if (other != m_byName.constEnd() && getFileId(other->source) != getFileId(attachment.source) &&
            (other->type != Attachment::Directory || attachment.type != Attachment::Directory)) {
            return fail(Error::BadInput,
                        tr("%1 and %2 would both be “%3” in the job’s directory.")
                            .arg(QString::fromUtf8(other->source), QString::fromUtf8(attachment.source),
                                 QString::fromUtf8(attachment.name)),
                        tr("Attach their parent directories instead."));
        }
        m_byName[attachment.name] = attachment;
        return {};
    }

    SystemResult<FileId> m_storage;
    std::vector<FileId> m_ancestors;
    QMap<QByteArray, Attachment> m_byName;
    QStringList m_skipped;
};

} // namespace

Result<AttachmentListing> listAttachments(const QStringList& patterns, const QString& base,
                                          const QString& storage)
{
    AttachmentCollector collector(storage);
    for (const QString& pattern : patterns) {
        const QByteArrayList matches = expandPattern(pattern, base);
        if (matches.isEmpty())
            return fail(Error::BadInput,
                        tr("There is no file to attach at %1.").arg(resolveLocalPath(pattern, base)));
        const bool isExplicit = QFileInfo::exists(resolveLocalPath(pattern, base));
        for (const QByteArray& match : matches) {
            const QByteArray name = getAttachedName(pattern, match, base);
            if (auto added = collector.addTree(normalizePath(match).c_str(),
                                               name == "." ? QByteArray() : name, isExplicit);
                !added)
                return fail(added);
        }
    }
    return collector.getListing();
}

bool hasMatches(const QString& pattern, const QString& base)
{
    return !expandPattern(pattern, base).isEmpty();
}

QByteArray getAttachedName(const QString& pattern, const QByteArray& path, const QString& base)
{
    // As with rsync, the directories after /./ are kept.
    if (pattern.startsWith('/') && pattern.contains("/./"))
        return getAttachedName(pattern.section("/./", 1), path, pattern.section("/./", 0, 0) + '/');
    const fs::path relative = normalizePath(path).lexically_relative(normalizePath(QFile::encodeName(base)));
    const bool isBelowBase = isRelativePath(pattern) && !relative.empty() && *relative.begin() != "..";
    return (isBelowBase ? relative : normalizePath(path).filename()).c_str();
}

qint64 getTotalSize(const std::vector<Attachment>& attachments)
{
    qint64 size = 0;
    for (const Attachment& attachment : attachments)
        size += attachment.size;
    return size;
}

} // namespace bd
