#pragma once

#include "backend/formats/journal.h"
#include "backend/launch/execution/execution.h"
#include "backend/launch/payload/payload.h"
#include "backend/model/job.h"
#include "backend/model/job_request.h"
#include "backend/model/task_list.h"
#include "backend/profiles/fields.h"
#include "backend/remote/manifest.h"
#include "backend/schedulers/scheduler.h"

#include <QSet>

namespace bd {

// The job of which a new job is a rerun.
struct EarlierRun {
    QString label;
    QString controlDirectory;
    TaskList inputs;
    QByteArray script; // the user's job script, as uploaded
    Manifest attachments;
    bool hasArrayIndices = false; // its files in task-output are named by index, and not by task number

    // The remaining members are set only if the results are reused.
    std::optional<TaskTable> done;
    QString runIntervals;          // for Job::previousRuns
    QSet<int> tasksWithNewerInput; // they name a file on the cluster that has changed since they ran
};

// The inputs of buildJobSpec() that are read from the cluster.
struct RemoteLookupResults {
    struct File {
        QString path; // absolute; empty if the file does not exist
        QByteArray bytes;
    };
    QHash<QString, File> files; // keyed by the entries of JobSpec::unresolvedRemotePaths
    std::optional<EarlierRun> earlier;
};

// A request and a profile, combined and checked.
struct JobSpec {
    JobRequest request;
    Payload payload;
    Execution execution;
    Allocation allocation;
    Profile effectiveSettings; // the allocation's settings, plus those of the script's directives
    QString startDirectory;    // a literal path, used when there is no working directory
    QString localDirectory;    // base of relative paths on this computer

    QString command; // shell words, which may use the variables of a task; in a pool, the driver's, if any
    QString displayCommand;
    QString octaveFile;           // the .m file that the job calls, as in FunctionCall::file
    bool hasReturnValues = false; // the outputs are a function's return values
    bool requestsCpus = false;    // the profile or the request sets task.cpus
    TaskList tasks;
    std::vector<int> tasksToRun; // empty means all tasks
    ArrayIndices arrayIndices;   // if the tasks are a job script's own array
    int minRanks = 0;            // the rank count may drop to this if too few CPUs are idle

    std::vector<Attachment> files;     // the user's attachments and the internal files
    Manifest missingAttachments;       // of a rerun: deleted locally, so copied from the earlier job
    QString earlierControlDirectory;   // of the job that resources/shell/stage.sh copies files from
    QString previousRuns;              // for Job::previousRuns
    QStringList unresolvedRemotePaths; // paths to look up on the cluster; until then the spec is provisional
    QString cancelReason;              // set if a dependency has already failed
    QStringList dependencyArguments;   // shell words for resources/job/after.sh
    QStringList notes;                 // for the user

    [[nodiscard]] JobKind getKind() const { return execution->getKind(); }
    // Both return null for another payload.
    [[nodiscard]] auto* getScript(this auto& self) { return std::get_if<ScriptPayload>(&self.payload); }
    [[nodiscard]] const NativeScript* getNativeScript() const;
    // Returns the arguments of a command, including its program, or of a script.
    [[nodiscard]] QStringList getArguments() const;
    [[nodiscard]] bool runsInJobDirectory() const
    {
        return allocation.settings.job.workdir.isEmpty() && startDirectory.isEmpty();
    }
    [[nodiscard]] int countTasksToRun() const
    {
        return tasksToRun.empty() ? tasks.count() : int(tasksToRun.size());
    }
    void addInternalFile(const QString& name, const QByteArray& content);
    // Adds the resource resources/job/`name` as an internal file.
    void addInternalFile(const QString& name);
    // Adds the resources below `directory` that match `pattern`, such as job/*.m, as internal files whose
    // names start with `prefix`.
    void addInternalFiles(const QString& directory, const QString& pattern, const QString& prefix = {});
};

// Returns `values` with relative paths resolved against `directory`, if `field` is a remote path such as
// --workdir and `profile` is local.
QStringList resolveRelativePaths(const QString& directory, QStringList values, const Field& field,
                                 const Profile& profile);
// Moves the time limit of `settings` to the task's timeout, which the job's script enforces.
void convertTimeLimitToTimeout(Profile& settings);
// Returns the MPI command line `launcher` with `processCount` in place of {N}, or with "-n" and the count
// appended.
QString expandLauncher(QString launcher, int processCount);

// Combines and validates `profile` and `request`. Reads local files and connects to no cluster. Fails if the
// request is invalid.
[[nodiscard]] Result<JobSpec> buildJobSpec(const Profile& profile, const JobRequest& request,
                                           const RemoteLookupResults& lookups = {});

} // namespace bd
