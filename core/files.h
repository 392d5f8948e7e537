#pragma once

#include "core/result.h"

#include <QDir>

namespace bd {

// Resolves a local `path`: ~ expands to the home directory, and a relative path is resolved against `base`.
QString resolveLocalPath(const QString& path, const QString& base = QDir::homePath());

// Returns whether `path` is non-empty and starts with neither / nor ~.
bool isRelativePath(const QString& path);

// Reads at most `limit` + 1 bytes, so that the caller can detect an oversized file. Fails if `path` cannot be
// opened.
[[nodiscard]] Result<QByteArray> readFile(const QString& path, qint64 limit);

// Decodes `bytes` as UTF-8, or according to their byte-order mark, and converts line endings to LF. Fails for
// invalid text or a null character.
[[nodiscard]] Result<QString> decodeText(const QByteArray& bytes);

// Creates `path` with mode 0700, and its parents, unless it exists.
void makePrivateDirectory(const QString& path);

// Replaces `path` with `bytes`, creating its directory. The mode is 0600, because a profile's environment may
// contain a token.
[[nodiscard]] Result<> writeAtomically(const QString& path, const QByteArray& bytes);

} // namespace bd
