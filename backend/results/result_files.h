#pragma once

#include "backend/store/backend.h"

namespace bd {

// A job's results are its logs, and the files that it has written or changed in its directory and its working
// directory.

struct FetchReport {
    int files = 0;
    qint64 bytes = 0;
    QStringList kept;              // local files that differ, and were not overwritten
    QStringList problems;          // "NAME: CAUSE" for each result that did not arrive intact
    QStringList ambiguous;         // files that one of the concurrent jobs may have written
    QStringList concurrentJobs;    // their labels
    QStringList modifiedLater;     // omitted files of the working directory, which the job may have written
    QString localWorkingDirectory; // a working directory on this computer, which is not copied

    [[nodiscard]] QString toDisplayString(const QString& directory) const;
    // Both are empty if there is nothing to report.
    [[nodiscard]] QString formatProblems() const;
    [[nodiscard]] QString formatAmbiguity() const;
};
// Downloads the results of `job` to `destination`. It does not query the scheduler, so `job` must be up to
// date.
[[nodiscard]] Result<FetchReport> fetchResults(Backend& backend, const Job& job, const QString& destination,
                                               bool overwrite, const OperationContext& context);

struct WrittenFile {
    QString directory; // the job directory or the working directory
    QString name;
    qint64 size = 0;

    bool operator==(const WrittenFile&) const = default;
};
struct WrittenFiles {
    std::vector<WrittenFile> files;
    bool isTruncated = false; // the listing reached its time or size limit; a fetch has no such limits
};
// Lists the result files of `job`, except logs and task outputs.
[[nodiscard]] Result<WrittenFiles> listWrittenFiles(Backend& backend, const Job& job,
                                                    const OperationContext& context);
[[nodiscard]] Result<FetchReport> fetchFile(Backend& backend, const Job& job, const WrittenFile& file,
                                            const QString& directory, bool overwrite,
                                            const OperationContext& context);

struct DirectoryContents {
    Size size;
    bool hasUnfetchedResults = false;
};
// Measures the directories of `jobs`, and returns the contents by token. A missing directory has no entry.
[[nodiscard]] Result<QHash<QString, DirectoryContents>>
measureDirectories(Backend& backend, const Site& site, const JobList& jobs, const OperationContext& context);

} // namespace bd
