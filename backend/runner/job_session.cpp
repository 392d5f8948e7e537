#include "job_session.h"

#include <stdexcept>

namespace runner {

JobSession::JobSession(MessageTransport& transport, const Strings& hosts, WorkDescription work,
                       Channel& driver)
    : m_transport(transport), m_work(std::move(work)), m_driver(driver), m_journal(m_work),
      m_activeWorkerCount(int(hosts.size()))
{
    for (const std::string& host : hosts)
        m_workers.push_back({host + ',' + std::to_string(m_workers.size() + 1), {}, 0});
}

void JobSession::assignWorkers()
{
    const std::string description = m_work.encode();
    for (int number = 1; number <= workerCount(); ++number)
        m_transport.send(number, {{"work", number, workerCount(), {description}}});
}

void JobSession::take(MessageTransport::Message message)
{
    if (message.frame.kind == "broken") {
        if (!m_isCancelled)
            fail(message.frame.parts[0]);
    } else if (message.frame.kind != "dropped") {
        handleWorkerFrame(message.from, std::move(message.frame));
    } else if (--m_activeWorkerCount == 0) {
        interruptWorkers();
        tryWrite([this] { m_journal.writeAll(false); });
    }
}

void JobSession::step()
{
    if (!m_isCancelled)
        advance();
    tryWrite([this] { m_journal.writeDue(); });
}

// A full disk fails this work, but not an open pool. Nothing more is written, since that would leave a gap.
void JobSession::tryWrite(const std::function<void()>& write)
{
    try {
        if (m_canWrite)
            write();
    } catch (const std::runtime_error& error) {
        m_canWrite = false;
        fail(error.what());
    }
}

void JobSession::fail(const std::string& message)
{
    if (m_errorMessage.empty())
        m_errorMessage = message + (message.back() == '\n' ? "" : "\n");
    cancel();
}

void JobSession::cancel()
{
    if (std::exchange(m_isCancelled, true))
        return;
    for (int number = 1; number <= workerCount(); ++number)
        m_transport.send(number, {{"drop", 0, 0, {}}});
}

void JobSession::interruptWorkers()
{
    for (Worker& worker : m_workers)
        m_journal.recordInterrupted(worker.workerId, std::exchange(worker.tasks, {}));
}

void JobSession::abandon()
{
    interruptWorkers();
    tryWrite([this] { m_journal.writeAll(true); });
}

} // namespace runner
