#include "backend/remote/manifest.h"

#include "backend/platform/local_files.h"

#include <xxhash.h>

namespace bd {

ContentHash::ContentHash() : m_state(XXH3_createState(), XXH3_freeState)
{
    XXH3_128bits_reset(m_state.get());
}

void ContentHash::add(QByteArrayView bytes)
{
    XXH3_128bits_update(m_state.get(), bytes.data(), size_t(bytes.size()));
}

QByteArray ContentHash::getFingerprint() const
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(m_state.get()));
    return QByteArrayView(canonical.digest, sizeof canonical.digest).toByteArray().toHex();
}

QByteArray encodeManifest(const Manifest& manifest)
{
    QByteArray bytes;
    for (const auto& [name, fingerprint] : manifest.asKeyValueRange())
        bytes += fingerprint + ' ' + name + '\0';
    return bytes;
}

Manifest parseManifest(const QByteArray& bytes)
{
    Manifest manifest;
    for (const QByteArray& entry : bytes.split('\0')) {
        if (const qsizetype separator = entry.indexOf(' '); separator > 0)
            manifest.insert(entry.mid(separator + 1), entry.left(separator));
    }
    return manifest;
}

Manifest parseFormat1Inputs(const QByteArray& bytes)
{
    Manifest manifest;
    for (const QByteArray& line : bytes.split('\n')) {
        if (const QByteArrayList fields = line.split(' '); fields.size() > 2)
            manifest.insert(fields.mid(2).join(' '), fields[1] + '@' + fields[0].split('.').first());
    }
    return manifest;
}

bool matchesFingerprint(const Attachment& attachment, const QByteArray& fingerprint)
{
    if (fingerprint.contains('@')) {
        const auto status = getFileStatus(attachment.source);
        return status && fingerprint == QByteArray::number(status->size) + '@' +
                                            QByteArray::number(status->modificationTime);
    }
    ContentHash hash;
    hash.add(attachment.content);
    SystemResult<QByteArrayView> chunk;
    if (attachment.type == Attachment::File && !attachment.source.isEmpty()) {
        const Fd file = openForReading(attachment.source).value_or(Fd());
        QByteArray buffer(256 << 10, Qt::Uninitialized);
        while ((chunk = readInto(file, buffer)) && !chunk->isEmpty())
            hash.add(*chunk);
    }
    return chunk && hash.getFingerprint() == fingerprint;
}

} // namespace bd
