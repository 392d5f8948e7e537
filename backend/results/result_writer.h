#pragma once

#include "backend/platform/directory_writer.h"
#include "backend/remote/archive_stream.h"
#include "backend/results/result_files.h"

#include <QSet>

namespace bd {

// Writes archive entries below one local directory, and never outside it, regardless of their names and of
// existing symbolic links.
class ResultWriter {
public:
    // Adds its counts, the local files that it kept and its problems to `fetched`.
    ResultWriter(const QString& destination, bool overwrite, FetchReport& fetched);

    // `remoteRoot` is the directory that the entry's name is relative to. Returns the local name of a file or
    // link, or an empty one. An error means that no further entry can be written either.
    [[nodiscard]] Result<QByteArray> writeEntry(ArchiveStream& entry, const QByteArray& remoteRoot);
    // An entry that conflicts with one from before this call goes to working-folder/.
    void beginWorkingDirectory();

private:
    struct Names {
        QSet<QByteArray> files; // and links
        QSet<QByteArray> directories;

        void add(const QByteArray& name, bool isDirectory);
        [[nodiscard]] bool conflictsWith(const QByteArray& name, bool isDirectory) const;
    };

    Result<QByteArray> reportFailure(const QByteArray& name, int cause);

    QString m_destination;
    FetchReport& m_fetched;
    DirectoryWriter m_writer;
    Names m_names;
    Names m_jobDirectoryNames;
};

} // namespace bd
