#include "task_dispatcher.h"

namespace runner {

TaskDispatcher::TaskDispatcher(MessageTransport& transport, const Strings& hosts, WorkDescription work,
                               Channel& driver)
    : JobSession(transport, hosts, std::move(work), driver), m_pendingTasks(this->work())
{
    for (const Range tasks : journal().resume())
        m_pendingTasks.add(tasks);
    assignWorkers();
}

void TaskDispatcher::handleWorkerFrame(int number, Frame frame)
{
    if (frame.kind == "want")
        m_pendingRequests.emplace_back(number, int(frame.a));
    else
        handleOutcome(worker(number), std::move(frame));
}

void TaskDispatcher::handleOutcome(Worker& from, Frame outcome)
{
    const Range tasks{int(outcome.a), int(outcome.b)};
    // The tasks are either completed from the start of the worker's chunk, or requeued from its end.
    if (tasks.first == from.tasks.first)
        from.tasks.first = tasks.end();
    from.tasks.count -= tasks.count;
    m_runningCount -= tasks.count;
    if (outcome.kind == "queued") {
        m_pendingTasks.requeue(tasks);
    } else if (work().mode == WorkDescription::Calls) {
        driver().send(outcome);
        m_pendingTasks.releaseInputs(tasks);
        outcome.parts[1] = outcome.parts[2] = {};
    }
    from.clock += std::strtod(outcome.parts[0].c_str(), nullptr);
    journal().recordEnded(from.workerId, std::move(outcome), from.clock);
}

void TaskDispatcher::handleDriverFrame(Frame calls)
{
    m_pendingTasks.addCalls(calls.parts[0], calls.parts[1]);
}

void TaskDispatcher::advance()
{
    for (; !m_pendingRequests.empty() && m_pendingTasks.size() > 0; m_pendingRequests.pop_front()) {
        const auto [number, requestedCount] = m_pendingRequests.front();
        Worker& to = worker(number);
        // Chunks shrink towards the end, so that the workers finish together.
        const Frames chunk{
            m_pendingTasks.take(std::min(requestedCount, m_pendingTasks.size() / (2 * workerCount())))};
        to.tasks = {int(chunk[0].a), int(chunk[0].b)};
        m_runningCount += to.tasks.count;
        transport().send(number, chunk);
        journal().recordStarted(to.workerId, to.tasks, to.clock = now());
    }
    if (work().mode != WorkDescription::Calls && m_pendingTasks.size() + m_runningCount == 0)
        cancel();
}

} // namespace runner
