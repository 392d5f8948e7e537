#pragma once

#include <QStringList>
#include <optional>

namespace bd {

enum class State {
    Draft,
    Submitting,
    Queued,
    Held,
    Running,
    Suspended,
    Finishing,
    Finished,
    Failed,
    Cancelled,
    Unknown,
};

const QStringList& stateNames();
QString stateName(State state);
std::optional<State> stateFromName(const QString& name);

// Returns whether `state` is a known, final outcome.
inline bool isTerminalState(State state)
{
    return state == State::Finished || state == State::Failed || state == State::Cancelled;
}

// Returns whether a job in `state` is in progress, and so must be polled.
inline bool isActive(State state)
{
    return !isTerminalState(state) && state != State::Draft && state != State::Unknown;
}

// Why a job waits or has ended. Rules read only `code`; its parameters, such as the exit code and the time
// limit, are members of JobStatus.
struct StatusReason {
    // The job store has these values, so a new one goes at the end.
    enum Code {
        None,
        Other,
        OutOfMemory,
        TimeLimit,
        Timeout,
        ExitCode,
        SetupFailure,
        LaunchFailure,
        DependencyFailure,
        DependencyWait,
        UserHold
    };

    QString text;
    QString hint; // a suggested fix
    Code code = text.isEmpty() ? None : Other;

    bool operator==(const StatusReason&) const = default;
};

struct TaskCounts {
    int total = 0;
    int finished = 0;
    int failed = 0;
    int running = 0;
    int held = 0; // a subset of waiting()

    void add(State state, int count);
    // Includes cancelled tasks.
    [[nodiscard]] int waiting() const { return total - finished - failed - running; }
    bool operator==(const TaskCounts&) const = default;
};

// An array element that had started, and that the scheduler ended or failed.
struct StoppedElement {
    int index = 0; // the scheduler's array index
    qint64 ended = 0;
    StatusReason reason; // empty if it was cancelled

    bool operator==(const StoppedElement&) const = default;
};

// The status of a job, as in one row of a scheduler listing. An array is a single row.
struct JobStatus {
    QString id;
    QString name;
    QString user;
    QString queue;
    State state = State::Unknown;
    QString nativeState;
    StatusReason reason;
    std::optional<int> exitCode;
    // In seconds; the first three are Unix times. 0 means unset.
    qint64 submitted = 0;
    qint64 started = 0;
    qint64 ended = 0;
    qint64 timeLimit = 0;
    int cpus = 0;
    QString nodes;
    QString workdir;    // as the scheduler reports it; for managed jobs, the job directory
    QString outputPath; // for an array, a pattern that the scheduler expands
    QString errorPath;
    TaskCounts array; // all zero unless the job is an array
    int firstTask = 0;
    qint64 expectedStart = 0;
    QList<StoppedElement> stoppedElements; // only in a listing; never stored
    QString jobDirectory; // likewise; set for a managed job script if the listing has the script's path

    [[nodiscard]] bool isArray() const { return array.total > 0; }
    [[nodiscard]] TaskCounts tasks() const;
    bool operator==(const JobStatus&) const = default;
};

// Returns whether the scheduler ended the job: `row` has no exit code, and is cancelled or has a reason.
bool wasStoppedByScheduler(const JobStatus& row);
// Returns the stop if `row` (one element or job) shows that the scheduler ended it after it started;
// otherwise std::nullopt.
std::optional<StoppedElement> findSchedulerStop(const JobStatus& row);

// Adds `count` tasks with the status `task` to `array`. The array gets the most active state among its tasks
// or, if all have ended, the worst outcome.
void addToArray(JobStatus& array, JobStatus task, int count);

} // namespace bd
