#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Determines where a job runs, and therefore which files must be uploaded.

void chooseStartDirectory(JobSpec& spec);

// The location of a script or of a function's file.
struct FoundFile {
    QString local;                   // absolute path, if the file is on this computer
    QString clusterPath;             // path on the cluster otherwise
    std::optional<QByteArray> bytes; // content of a remote file, after its lookup
};
// Locates `path` on this computer or on the cluster; a relative path is searched in the working directory
// first. Fails if the file does not exist, or if this computer has a different file at that path.
[[nodiscard]] Result<FoundFile> findFile(JobSpec& spec, const QString& path,
                                         const RemoteLookupResults& lookups);
// Attaches the local file `path` unless the job can read it in place. Returns its absolute path, or its path
// in the job directory if it is attached.
QString attachIfNeeded(JobSpec& spec, const QString& path);
// Attaches `program` if it is a local file with a relative path, such as ./program. Fails if the job could
// not find it.
[[nodiscard]] Result<> attachProgram(JobSpec& spec, const QString& program,
                                     const RemoteLookupResults& lookups);

// Adds the attached files to `spec.files`, and warns of arguments that name an unattached local file. Fails
// if the working directory has a different file with the name of an attached argument.
[[nodiscard]] Result<> collectAttachments(JobSpec& spec, const RemoteLookupResults& lookups);

} // namespace bd
