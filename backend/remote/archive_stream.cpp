#include "backend/remote/archive_stream.h"

#include <sys/stat.h>

namespace bd {

Result<Reply> ArchiveStream::receive(RemoteExecutor& executor, const ConnectionSettings& settings,
                                     const Command& command, const OperationContext& context,
                                     const std::function<Result<>(ArchiveStream&)>& handleEntry)
{
    return executor.shell(settings, context).and_then([&](const ShellLease& shell) -> Result<Reply> {
        shell->begin(command, executor.timeout, context.stop);
        if (auto result = ArchiveStream(*shell, context).forEachEntry(handleEntry); !result) {
            shell->abandon();
            return fail(result);
        }
        return shell->end();
    });
}

Result<> ArchiveStream::forEachEntry(const std::function<Result<>(ArchiveStream&)>& handleEntry)
{
    archive_read_support_format_tar(m_archive.get());
    archive_read_support_format_empty(m_archive.get());
    archive_read_set_format_option(m_archive.get(), "tar", "read_concatenated_archives", "1");
    int status = archive_read_open(m_archive.get(), this, nullptr, &ArchiveStream::readCallback, nullptr);
    while (status >= ARCHIVE_WARN &&
           (status = archive_read_next_header(m_archive.get(), &m_entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        if (auto result = handleEntry(*this); !result)
            return result;
    }
    return status == ARCHIVE_EOF ? Result<>() : makeStreamError();
}

la_ssize_t ArchiveStream::readCallback(archive*, void* self, const void** bytes)
{
    auto& stream = *static_cast<ArchiveStream*>(self);
    stream.m_chunk = stream.m_shell.receive();
    if (!stream.m_chunk)
        return -1;
    *bytes = stream.m_chunk->constData();
    if (stream.m_context.progress)
        stream.m_context.progress(stream.m_receivedBytes += stream.m_chunk->size(), 0);
    return stream.m_chunk->size();
}

std::unexpected<Error> ArchiveStream::makeStreamError() const
{
    return m_chunk ? fail(Error::Failed,
                          tr("The transfer of the results was interrupted: %1.")
                              .arg(archive_error_string(m_archive.get())),
                          tr("Try again."))
                   : fail(m_chunk);
}

QByteArray ArchiveStream::name() const
{
    QByteArray path = archive_entry_pathname(m_entry);
    path.chop(path.endsWith('/') ? 1 : 0);
    return path.startsWith("./") ? path.mid(2) : path;
}

ArchiveStream::Type ArchiveStream::type() const
{
    switch (archive_entry_filetype(m_entry)) {
    case AE_IFREG:
        return File;
    case AE_IFDIR:
        return Directory;
    case AE_IFLNK:
        return Link;
    default:
        return Other;
    }
}

Result<QByteArrayView> ArchiveStream::read()
{
    const void* bytes = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    if (archive_read_data_block(m_archive.get(), &bytes, &size, &offset) < ARCHIVE_OK)
        return makeStreamError();
    return QByteArrayView(static_cast<const char*>(bytes), qsizetype(size));
}

Result<QByteArray> ArchiveStream::readAll()
{
    QByteArray content;
    auto chunk = read();
    for (; chunk && !chunk->isEmpty(); chunk = read())
        content += *chunk;
    return chunk.transform([&](QByteArrayView) { return content; });
}

} // namespace bd
