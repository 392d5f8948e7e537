#include "lab_call_router.h"

namespace runner {

LabCallRouter::LabCallRouter(MessageTransport& transport, const Strings& hosts, WorkDescription work,
                             Channel& driver)
    : JobSession(transport, hosts, std::move(work), driver)
{
    assignWorkers();
}

void LabCallRouter::handleDriverFrame(Frame frame)
{
    if (frame.kind == "hello") {
        driver().send({"welcome", 0, workerCount(), {m_scratch.path()}});
    } else if (frame.kind == "next") {
        m_isDriverWaiting = true;
    } else {
        frame.parts[0] = m_scratch.take(frame.parts[0]);
        m_calls.push_back(std::move(frame));
    }
}

void LabCallRouter::handleWorkerFrame(int number, Frame frame)
{
    if (frame.kind == "ready") {
        ++m_readyCount;
    } else if (frame.kind == "reply" || frame.kind == "output") {
        if (Worker& from = worker(number); frame.kind == "reply")
            journal().recordEnded(from.workerId,
                                  {"finished",
                                   std::exchange(from.tasks, {}).first,
                                   1,
                                   {std::to_string(now() - from.clock) + " 0 1 exit"}},
                                  now());
        frame.a = number;
        m_replies.push_back(std::move(frame));
    } else if (!isCancelled()) {
        // Relay a frame to a lab that the sender cannot reach directly.
        const int to = std::stoi(frame.parts[1]);
        transport().send(to, {std::move(frame)});
    }
}

void LabCallRouter::dispatchCall(Frame call)
{
    // Static, so that block numbers are unique across an open pool's jobs and no lab mistakes a late message
    // for a new one.
    static int64_t blockCount = 0;
    const int first = int(call.a);
    const int last = int(call.b);
    call.a = call.kind == "block" ? ++blockCount : 0;
    call.kind = "call";
    const Frames frames{std::move(call)};
    for (int number = first; number <= last; ++number) {
        Worker& to = worker(number);
        transport().send(number, frames);
        journal().recordStarted(to.workerId, to.tasks = {++m_callCount, 1}, to.clock = now());
    }
}

void LabCallRouter::advance()
{
    // Until all labs are ready, one might send to a lab that has no mailbox yet.
    for (; m_readyCount == workerCount() && !m_calls.empty(); m_calls.pop_front())
        dispatchCall(std::move(m_calls.front()));
    if (m_replies.empty() || !std::exchange(m_isDriverWaiting, false))
        return;
    Frame& reply = m_replies.front();
    m_scratch.writeInputFile(reply.parts[0]);
    driver().send({reply.kind, reply.a, 0, {reply.parts[1], reply.parts[2]}});
    m_replies.pop_front();
}

} // namespace runner
