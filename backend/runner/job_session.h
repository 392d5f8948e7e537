#pragma once

#include "journal_writer.h"
#include "message_transport.h"

namespace runner {

// The coordinator's state for one job, from sending the work description until every worker has acknowledged
// the end of the work.
class JobSession {
public:
    JobSession(const JobSession&) = delete;
    JobSession& operator=(const JobSession&) = delete;
    virtual ~JobSession() = default;

    // Handles a message from a worker.
    void take(MessageTransport::Message message);
    virtual void handleDriverFrame(Frame frame) = 0;
    // Advances the work and writes the journal entries that are due. Call it after handling messages.
    void step();
    // Tells the workers to end this work.
    void cancel();
    // Like cancel(), and keeps `message` as the error unless there is an earlier one.
    void fail(const std::string& message);
    // Records the running tasks as interrupted and flushes the journal. The last call before this process
    // exits.
    void abandon();

    // True once every worker has acknowledged the end of the work and the journal is flushed.
    [[nodiscard]] bool hasEnded() const { return m_activeWorkerCount == 0; }
    [[nodiscard]] bool hasFailures() const { return m_journal.hasFailures(); }
    // The reason that the work failed: a summary line, and then any details. Empty if there is none.
    [[nodiscard]] const std::string& errorMessage() const { return m_errorMessage; }

protected:
    struct Worker {
        std::string workerId;
        Range tasks;
        double clock = 0; // its time is accounted for up to this timestamp
    };

    // `hosts` has each worker's host name.
    JobSession(MessageTransport& transport, const Strings& hosts, WorkDescription work, Channel& driver);
    // Sends the work description to the workers. A constructor must call it last, since nothing may throw
    // afterwards.
    void assignWorkers();
    virtual void handleWorkerFrame(int number, Frame frame) = 0;
    virtual void advance() = 0;

    MessageTransport& transport() { return m_transport; }
    Channel& driver() { return m_driver; }
    JournalWriter& journal() { return m_journal; }
    Worker& worker(int number) { return m_workers.at(size_t(number - 1)); }
    [[nodiscard]] int workerCount() const { return int(m_workers.size()); }
    [[nodiscard]] const WorkDescription& work() const { return m_work; }
    [[nodiscard]] bool isCancelled() const { return m_isCancelled; }

private:
    void interruptWorkers();
    void tryWrite(const std::function<void()>& write);

    MessageTransport& m_transport;
    const WorkDescription m_work;
    Channel& m_driver;
    JournalWriter m_journal;
    std::vector<Worker> m_workers; // index 0 is worker 1
    int m_activeWorkerCount;
    bool m_isCancelled = false;
    bool m_canWrite = true;
    std::string m_errorMessage;
};

} // namespace runner
