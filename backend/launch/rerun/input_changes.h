#pragma once

#include "backend/launch/job_spec.h"
#include "backend/store/backend.h"

// Finds the tasks whose input names a file that has changed since an earlier run.
namespace bd {

// Returns the strings that may name the input files of `task`: its inputs, the arguments of `command` into
// which they are substituted, and the parts of both.
QStringList listInputNames(const QStringList& command, const TaskList& tasks, int task);

// Compares the attached files of `spec` with the earlier job's, by content.
class AttachmentChanges {
public:
    AttachmentChanges(const JobSpec& spec, const Manifest& earlier);

    // Returns whether the input of `task` names a changed file: by its path, its name with or without the
    // extension, or one of its directories.
    bool checkTask(int task);
    // Returns the changed files that no task passed to checkTask() names.
    [[nodiscard]] QStringList listUnclaimedChanges() const;

    // Marks the input files of `task` as not replaceable, so that its rerun gets their local versions.
    void resetInputsOf(int task);
    // Returns the NUL-terminated names of the other unchanged files. If the earlier job modified one, that
    // version is a result and replaces it.
    [[nodiscard]] QByteArray encodeReplaceableNames() const;

private:
    const JobSpec& m_spec;
    QStringList m_changedFiles;
    QHash<QString, bool> m_isClaimed; // keyed by each alias of a changed or added file
    QSet<QByteArray> m_replaceable;
};

// Returns the finished tasks that name an unattached file on the cluster that changed after they ran. Fails
// if the cluster cannot report the change times.
[[nodiscard]] Result<QSet<int>> findTasksWithNewerInput(Backend& backend, const Site& site, const Job& job,
                                                        const JobRequest& request, const EarlierRun& earlier,
                                                        const OperationContext& context);

} // namespace bd
