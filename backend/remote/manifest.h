#pragma once

#include "backend/remote/attachments.h"

#include <QMap>
#include <memory>

struct XXH3_state_s;

// The file .batchdeck/manifest identifies the content of each attached file, so that a rerun can tell which
// have changed. An entry is "FINGERPRINT NAME", ended by a zero byte.
namespace bd {

// Fingerprints by file name. Each is a content hash, or "SIZE@MTIME" for a job directory of format 1.
using Manifest = QMap<QByteArray, QByteArray>;

class ContentHash {
public:
    ContentHash();
    void add(QByteArrayView bytes);
    [[nodiscard]] QByteArray getFingerprint() const;

private:
    std::shared_ptr<XXH3_state_s> m_state;
};

QByteArray encodeManifest(const Manifest& manifest);
Manifest parseManifest(const QByteArray& bytes);
// Parses the file .inputs, whose lines are "MTIME SIZE NAME".
Manifest parseFormat1Inputs(const QByteArray& bytes);

// Returns whether `attachment` matches `fingerprint`; false if its file cannot be read.
bool matchesFingerprint(const Attachment& attachment, const QByteArray& fingerprint);

} // namespace bd
