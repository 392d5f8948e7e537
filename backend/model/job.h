#pragma once

#include "backend/model/job_status.h"

#include <memory>
#include <vector>

namespace bd {

enum class JobOrigin {
    External,  // the user submitted it without Batchdeck
    Managed,   // submitted through Batchdeck, on any computer
    OtherUser, // never stored
};

// The execution of a managed job, as far as its state rules and its display depend on it.
enum class JobKind { Batch, Tasks, Parallel, Pool, OpenPool, Pooled };
// Returns the name in JSON and in stored formats, which is "pool" for the last three kinds.
QString getKindName(JobKind kind);
inline bool usesPool(JobKind kind)
{
    return kind == JobKind::Pool || kind == JobKind::OpenPool || kind == JobKind::Pooled;
}

inline constexpr int currentDirectoryFormat = 2;

// A task's state change, for the task callbacks.
struct TaskEvent {
    int task = 0;
    State state = State::Running;
    int exitCode = 0;

    bool operator==(const TaskEvent&) const = default;
};

inline constexpr int maxTasksInArray = 100'000;
inline constexpr int maxTasksInPool = 10'000'000;
inline constexpr qsizetype maxNameLength = 200;

// A job of any origin. Unless it is another user's, it is a row of the job store.
struct Job {
    JobOrigin origin = JobOrigin::External;
    qint64 key = 0;      // primary key in the store; for another user's job, a hash that no stored key equals
    qint64 revision = 0; // store revision at which this job last changed
    qint64 number = 0;   // 7 for job7; the store assigns it to a managed job
    QString site;
    QString profile;
    JobStatus status;
    qint64 missingSince = 0; // when it was first absent from the queue without an outcome

    // The remaining members apply to managed jobs only.
    QString token;
    QString directory;
    QString command;
    QString script;
    int eventLogLineCount = 0; // number of event log lines already applied to the status
    QString callbacks;         // as a JSON object
    bool cancelRequested = false;
    QString request; // as a job file
    QString workdir; // working directory, unless that is the job directory
    JobKind kind = JobKind::Batch;
    int ranks = 0;                // number of ranks, or of a pool's workers
    QString poolToken;            // token of the open pool that it runs on, if any
    bool hasReturnValues = false; // its outputs are function return values
    qint64 journalSize = 0;       // journal bytes already applied to the task counts
    int reusedTaskCount = 0;      // tasks whose results are reused from a previous run
    int elementCount = 0;         // of its array in the scheduler; 0 if unknown
    QString firstFailure;
    std::vector<TaskEvent> newTaskEvents; // pending; written by JobStore::save()

    int directoryFormat = currentDirectoryFormat;
    // A user's job script submitted to the scheduler it was written for, so its name and directory have no
    // token.
    bool isNativeScript = false;
    qint64 firstStarted = 0; // start of the first attempt, if observed; a requeue changes status.started
    QString previousRuns;    // the previous runs that it continues, in the encoding of run_intervals.h
    qint64 stoppedElementsHash = 0; // hash of the stopped array elements already applied to the journal
    QString arrayIndices;           // indices of an array that the script defines; see ArrayIndices

    qint64 destroyedAt = 0;

    [[nodiscard]] bool isManaged() const { return origin == JobOrigin::Managed; }
    [[nodiscard]] bool isAnotherUsers() const { return origin == JobOrigin::OtherUser; }
    // Returns whether another computer submitted it, and the store does not have it yet.
    [[nodiscard]] bool isNewlyDiscovered() const { return isManaged() && number == 0; }
    // Returns whether its task counts come from the journal.
    [[nodiscard]] bool hasTasks() const
    {
        return kind == JobKind::Tasks || (usesPool(kind) && status.isArray());
    }
    [[nodiscard]] bool isOpenPool() const { return kind == JobKind::OpenPool; }
    [[nodiscard]] bool runsOnPool() const { return kind == JobKind::Pooled; }
    // Returns the number of tasks or ranks that each have a separate log and output.
    [[nodiscard]] int partCount() const
    {
        return hasTasks() ? status.array.total : kind == JobKind::Parallel ? ranks : 0;
    }
    // Returns the identifier shown to the user: job7, or the scheduler's ID.
    [[nodiscard]] QString label() const { return number > 0 ? "job" + QString::number(number) : status.id; }
    bool operator==(const Job&) const = default;
};

// Returns the kind of `job` from the stored `name`. It reads the job's pool token, task count and return
// values.
JobKind parseJobKind(const QString& name, const Job& job);

using JobRef = std::shared_ptr<const Job>;
using JobList = std::vector<JobRef>;

// Splits `jobs` into lists of at most `size` jobs, to bound the length of commands.
std::vector<JobList> splitIntoBatches(const JobList& jobs, size_t size);
// Returns 7 for "job7", or std::nullopt for other text, such as a scheduler's ID.
std::optional<qint64> parseJobNumber(const QString& label);

struct JobEvent {
    qint64 time = 0;
    std::optional<State> state; // std::nullopt for a message without a state change
    QString text;
};

// Returns the job's run time, or its wait time if it has not started; std::nullopt if that is unknown.
std::optional<qint64> getElapsedSeconds(const JobStatus& status, qint64 now);

// Returns `events`, plus the missing events that the timestamps of `job` imply.
std::vector<JobEvent> buildJobHistory(const Job& job, std::vector<JobEvent> events);

} // namespace bd
