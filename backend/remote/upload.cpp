#include "backend/remote/upload.h"

#include "backend/formats/job_directory.h"
#include "backend/platform/archive_handles.h"
#include "backend/platform/local_files.h"
#include "backend/remote/manifest.h"

#include <sys/stat.h>

namespace bd {
namespace {

constexpr int uploadChunkSize = 256 << 10;

std::unexpected<Error> failToRead(const Attachment& attachment, int cause)
{
    return fail(Error::BadInput,
                tr("Cannot read %1: %2.").arg(QString::fromUtf8(attachment.source), qt_error_string(cause)));
}

std::unexpected<Error> refuseChangedFile(const QByteArray& path)
{
    return fail(
        Error::BadInput,
        tr("Nothing was submitted, because %1 changed during the upload.").arg(QString::fromUtf8(path)),
        tr("Submit the job again when the file is no longer being written."));
}

class ArchiveSender {
public:
    ArchiveSender(RemoteShell& shell, std::function<void(qint64)> progress)
        : m_shell(shell), m_progress(std::move(progress))
    {
        archive_write_set_format_gnutar(m_archive.get());
        archive_write_set_bytes_per_block(m_archive.get(), uploadChunkSize);
        archive_write_set_bytes_in_last_block(m_archive.get(), 10240);
        archive_write_open(m_archive.get(), this, nullptr, &ArchiveSender::write, nullptr);
    }
    Q_DISABLE_COPY_MOVE(ArchiveSender)
    // Freeing an unfinished archive writes its end, which must not be sent. archive_write_fail() would leak
    // its buffer.
    ~ArchiveSender() { m_sent = false; }

    // Success means only that nothing failed locally.
    Result<> send(const std::vector<Attachment>& attachments)
    {
        for (const Attachment& attachment : attachments) {
            if (auto added = isReceiving() ? addAttachment(attachment) : Result<>(); !added)
                return added;
        }
        // Check at the end, so that related files form a consistent snapshot.
        for (const auto& [path, before] : m_sentFiles) {
            if (getFileStatus(path) != before)
                return refuseChangedFile(path);
        }
        addGenerated(jobDirectory::getInternalPath("manifest").toUtf8(), encodeManifest(m_manifest), 0);
        archive_write_close(m_archive.get());
        return m_sent.transform([](bool) {});
    }

private:
    static la_ssize_t write(archive*, void* self, const void* bytes, size_t size)
    {
        auto& sender = *static_cast<ArchiveSender*>(self);
        if (sender.isReceiving())
            sender.m_sent = sender.m_shell.send({static_cast<const char*>(bytes), qsizetype(size)});
        return la_ssize_t(size);
    }

    [[nodiscard]] bool isReceiving() const { return m_sent.value_or(false); }

    void addHeader(const QByteArray& name, mode_t mode, qint64 size, time_t modified,
                   const char* linkTarget = nullptr)
    {
        const ArchiveEntryHandle entry(archive_entry_new());
        archive_entry_copy_pathname(entry.get(), name);
        archive_entry_set_mode(entry.get(), mode);
        archive_entry_set_size(entry.get(), size);
        archive_entry_set_mtime(entry.get(), modified, 0);
        archive_entry_copy_symlink(entry.get(), linkTarget);
        archive_write_header(m_archive.get(), entry.get());
    }

    void addGenerated(const QByteArray& name, const QByteArray& content, mode_t extraMode)
    {
        addHeader(name, S_IFREG | S_IRUSR | S_IWUSR | extraMode, content.size(), std::time(nullptr));
        archive_write_data(m_archive.get(), content.constData(), content.size());
    }

    Result<> addAttachment(const Attachment& attachment)
    {
        if (attachment.type == Attachment::Directory)
            return addDirectory(attachment);
        ContentHash hash;
        hash.add(attachment.content);
        if (attachment.type == Attachment::BrokenLink) {
            addHeader(attachment.name, S_IFLNK | ACCESSPERMS, 0, std::time(nullptr), attachment.content);
        } else if (attachment.source.isEmpty()) {
            addGenerated(attachment.name, attachment.content, attachment.isProgram ? S_IXUSR : 0);
            m_progress(m_sentSize += attachment.size);
        } else if (auto added = addFile(attachment, hash); !added) {
            return added;
        }
        if (!attachment.isInternal())
            m_manifest.insert(attachment.name, hash.getFingerprint());
        return {};
    }

    Result<> addDirectory(const Attachment& attachment)
    {
        const auto status = getFileStatus(attachment.source);
        if (!status)
            return failToRead(attachment, status.error());
        // A directory that its owner cannot write could be neither moved nor deleted.
        addHeader(attachment.name, S_IFDIR | S_IRWXU | status->permissions, 0, status->modificationTime);
        return {};
    }

    Result<> addFile(const Attachment& attachment, ContentHash& hash)
    {
        const auto file = openForReading(attachment.source);
        const auto status = file.and_then([](const Fd& opened) { return getFileStatus(opened.get()); });
        if (!status)
            return failToRead(attachment, status.error());
        m_sentFiles.emplace_back(attachment.source, *status);
        addHeader(attachment.name, S_IFREG | S_IRUSR | status->permissions, status->size,
                  status->modificationTime);
        for (qint64 remaining = status->size; remaining > 0 && isReceiving();) {
            const auto chunk =
                readInto(*file, std::span(m_buffer).first(std::min<qint64>(remaining, m_buffer.size())));
            if (!chunk || chunk->isEmpty())
                return chunk ? refuseChangedFile(attachment.source) : failToRead(attachment, chunk.error());
            hash.add(*chunk);
            archive_write_data(m_archive.get(), chunk->data(), size_t(chunk->size()));
            remaining -= chunk->size();
            m_progress(m_sentSize += chunk->size());
        }
        return {};
    }

    RemoteShell& m_shell;
    std::function<void(qint64)> m_progress;
    qint64 m_sentSize = 0;
    Result<bool> m_sent = true;
    QByteArray m_buffer{uploadChunkSize, Qt::Uninitialized};
    Manifest m_manifest;
    std::vector<std::pair<QByteArray, FileStatus>> m_sentFiles;
    ArchiveHandle m_archive{archive_write_new()};
};

} // namespace

Result<Reply> sendAttachments(RemoteShell& shell, const std::vector<Attachment>& attachments,
                              const std::function<void(qint64, qint64)>& progress)
{
    const auto report = [&progress, total = getTotalSize(attachments)](qint64 done) {
        if (progress)
            progress(done, total);
    };
    if (auto sent = ArchiveSender(shell, report).send(attachments); !sent) {
        shell.abandon();
        return fail(sent);
    }
    return shell.end();
}

} // namespace bd
