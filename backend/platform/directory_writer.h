#pragma once

#include "backend/platform/local_files.h"

#include <QSet>
#include <functional>

namespace bd {

// Creates files below one directory, and never outside it, regardless of existing symbolic links. A file
// appears only when it is complete.
class DirectoryWriter {
public:
    enum Outcome { Written, Kept }; // Kept means that a different file exists, and was not overwritten
    struct Content {
        qint64 size = 0;
        mode_t permissions = 0;
        time_t modificationTime = 0; // 0 for now
        // Returns the next bytes, which are empty at the end, or std::nullopt after an error.
        std::function<std::optional<QByteArrayView>()> readChunk;
    };

    DirectoryWriter(QString destination, bool overwrite);

    // Returns whether the destination has been created and opened.
    [[nodiscard]] bool isOpen() const { return bool(m_root); }
    // Selects the subdirectory `name` for the next writes, and creates it if necessary. `mode` applies to its
    // last component.
    [[nodiscard]] SystemResult<> openDirectory(const QByteArray& name, std::optional<mode_t> mode = {});
    // Both fail with EEXIST if this writer has written that file under another name.
    [[nodiscard]] SystemResult<Outcome> writeFile(const Content& content, const QByteArray& fileName);
    [[nodiscard]] SystemResult<Outcome> writeLink(const QByteArray& target, const QByteArray& fileName);

private:
    SystemResult<Outcome> commitTemporary(const QByteArray& fileName);

    QString m_destination;
    bool m_overwrite;
    QByteArray m_temporaryName;
    Fd m_root;
    Fd m_directory;
    QByteArray m_directoryName;
    QSet<ino_t> m_writtenInodes;
};

} // namespace bd
