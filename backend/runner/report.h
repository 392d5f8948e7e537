#pragma once

#include "task_executor.h"

namespace runner {

// A worker's pending task outcomes. Each frame becomes a line of the journal.
class Report {
public:
    // Without `sharesRecords`, each frame has the results of its own tasks and no others.
    explicit Report(bool sharesRecords = true) : m_sharesRecords(sharesRecords) {}

    // Consecutive short tasks share a frame.
    void addFinished(Range tasks, BatchResult& result, const std::string& output, const std::string& errors,
                     double seconds, int attemptCount);
    void addFailed(int task, const BatchResult& result, const std::string& output, const std::string& errors,
                   double seconds, int attemptCount);
    // Returns `tasks` to the queue, for any worker to run.
    void addRequeued(Range tasks);

    [[nodiscard]] size_t size() const { return m_size; }
    Frames take();

private:
    void closeFrame(const std::string& outcome);

    bool m_sharesRecords;
    Frames m_frames;
    size_t m_size = 0;
    bool m_isOpen = false; // more tasks can be added to the last frame
    double m_seconds = 0;  // run time of the last frame's tasks
};

} // namespace runner
