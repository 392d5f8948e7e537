#pragma once

#include "task_logs.h"

#include <memory>
#include <stdexcept>

namespace runner {

// The result of tasks that were started together: the succeeded or lost tasks, followed by at most one
// failure.
struct BatchResult {
    struct Failure {
        int exitCode = 1;
        const char* cause = "exit"; // as spelled in the journal
        std::string error;
    };

    int succeededCount = 0;
    int lostCount =
        0; // tasks that ran, but whose results were lost when a later task crashed the interpreter
    std::optional<Failure> failure;
    int crashCandidateCount =
        0;                 // set instead of `failure` if any of this many next tasks may have caused a crash
    std::string json;      // one line per succeeded task
    std::string native;    // the values in their language's native serialization
    std::string exception; // the failed task's exception, for a driver
    double functionSeconds = 0; // time spent in the user's function
};

// Runs a worker's tasks.
class TaskExecutor {
public:
    // Sleeps until one of the descriptors is ready or a short timeout expires. Throws when the work must end.
    using Wait = std::function<void(std::vector<pollfd>)>;

    virtual ~TaskExecutor() = default;
    // Called before each run(). Throws on an error that would affect every task.
    virtual void prepare() {}
    virtual BatchResult run(Range tasks, std::string_view inputs) = 0;
    // Requests that a run() of several tasks end early. Returns how many of its tasks may still be run.
    virtual int requestEarlyStop() { return 1; }
    // Shuts the executor down. Called when no task is running.
    virtual void finish() {}
};

// `work`, `logs` and `wait` must outlive the executor.
std::unique_ptr<TaskExecutor> makeCommandExecutor(const WorkDescription& work, TaskLogs& logs,
                                                  const TaskExecutor::Wait& wait, Environment environment);
std::unique_ptr<TaskExecutor> makeFunctionExecutor(const WorkDescription& work, TaskLogs& logs,
                                                   const TaskExecutor::Wait& wait, Environment environment);

} // namespace runner
