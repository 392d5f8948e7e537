#pragma once

#include "job_session.h"
#include "pending_task_queue.h"

namespace runner {

// Assigns one job's tasks to the workers on request, and records the outcomes. A driver receives the results
// of its calls.
class TaskDispatcher : public JobSession {
public:
    TaskDispatcher(MessageTransport& transport, const Strings& hosts, WorkDescription work, Channel& driver);

    void handleDriverFrame(Frame calls) override;

private:
    void handleWorkerFrame(int number, Frame frame) override;
    void handleOutcome(Worker& from, Frame outcome);
    void advance() override;

    PendingTaskQueue m_pendingTasks;
    std::deque<std::pair<int, int>> m_pendingRequests; // worker number and requested task count
    int m_runningCount = 0;
};

} // namespace runner
