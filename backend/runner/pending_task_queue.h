#pragma once

#include "work_description.h"

#include <deque>

namespace runner {

// The tasks that are not assigned to a worker, and their inputs.
class PendingTaskQueue {
public:
    explicit PendingTaskQueue(const WorkDescription& work);

    void add(Range tasks);
    // Puts `tasks` at the front of the queue, since they have already waited once.
    void requeue(Range tasks);
    // Adds a driver's calls: `inputs` concatenated, and `sizes` with the size of each as 32 bits.
    void addCalls(const std::string& inputs, const std::string& sizes);
    // Frees the inputs of calls that will not run again.
    void releaseInputs(Range tasks);

    [[nodiscard]] int size() const { return m_size; }
    // Removes and returns a chunk of up to `maxCount` tasks, and at least one. The queue must not be empty.
    Frame take(int maxCount);

private:
    std::string m_inputsPath;
    std::vector<int64_t>
        m_inputOffsets; // offsets of each task's input in that file, and the end; empty for a range
    std::map<int, std::string> m_calls;
    int m_callCount = 0;
    std::deque<Range> m_ranges;
    int m_size = 0;
};

} // namespace runner
