#pragma once

#include "core/result.h"

#include <QStringList>
#include <vector>

namespace bd {

// A file or directory to upload to a job's directory. Paths are bytes, since a name need not be UTF-8.
struct Attachment {
    enum Type { File, Directory, BrokenLink };

    QByteArray source; // empty if Batchdeck generated `content`
    QByteArray name;   // relative to the job's directory
    qint64 size = 0;
    QByteArray content; // of a generated file, or a broken link's target
    bool isProgram = false;
    Type type = File;

    [[nodiscard]] bool isInternal() const { return name.startsWith(".batchdeck/"); }
};

struct AttachmentListing {
    std::vector<Attachment> files; // sorted by name, so a directory precedes its contents
    QStringList skipped;           // names that Batchdeck itself uses, found by a pattern or in a directory
};

// Expands patterns and directories, and follows symbolic links. A relative path below `base` keeps its
// directories; any other keeps only its last component. The directory `storage` is skipped.
[[nodiscard]] Result<AttachmentListing> listAttachments(const QStringList& patterns, const QString& base,
                                                        const QString& storage = {});
bool hasMatches(const QString& pattern, const QString& base);

// Returns the name in the job's directory for a `path` that `pattern` matches.
QByteArray getAttachedName(const QString& pattern, const QByteArray& path, const QString& base);
qint64 getTotalSize(const std::vector<Attachment>& attachments);

} // namespace bd
