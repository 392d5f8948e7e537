#include "coordinator.h"

#include "inbox.h"
#include "lab_call_router.h"
#include "task_dispatcher.h"
#include "worker.h"

#include <cstdio>
#include <stdexcept>

namespace runner {
namespace {

std::optional<MessageTransport::Message> receiveMessage(MessageTransport& transport)
{
    auto message = transport.receive();
    if (isStopRequested() || (message && message->frame.kind == "stopped"))
        throw Stopped();
    return message;
}

// One job's run on the pool. The job's script runs as a child of the coordinator, describes its work through
// descriptor 4, and then waits for the result or becomes the driver.
class JobRun {
public:
    JobRun(MessageTransport& transport, const Strings& hosts, const std::string& script,
           const Environment& environment)
        : m_transport(transport), m_hosts(hosts), m_environment(environment)
    {
        ChildPipes pipes;
        m_script.emplace(Strings{"bash", script}, environment,
                         std::vector{-1, -1, pipes.toChild.readEnd.get(), pipes.fromChild.writeEnd.get()});
        m_channel = pipes.parentEnd();
    }

    // Returns the script's exit code.
    int run(const std::function<bool()>& isCancelled)
    {
        try {
            while (!m_script->exitCode() || m_session) {
                std::vector<pollfd> pollFds;
                m_channel.addPollFds(pollFds);
                m_transport.pollWithBackoff(std::move(pollFds));
                const bool mustEnd = isCancelled();
                // The script's exit tells the user that nothing writes to the job directory any more, so it
                // is stopped last.
                if (mustEnd && !m_session && !m_script->exitCode())
                    m_script->stop();
                step(mustEnd || m_script->exitCode());
            }
        } catch (const Stopped&) {
            if (m_session)
                m_session->abandon();
            // The script needs time to write its record.
            for (; !m_script->exitCode(); waitForEvents({}, 0.01))
                m_script->stop();
            throw;
        }
        m_script->kill(); // any processes left in its group
        return m_script->exitCode().value_or(1);
    }

private:
    void startSession(const std::string& path)
    {
        WorkDescription work = WorkDescription::parse(readFile(path), m_environment);
        // The file holds the job's environment variables, which may include a token.
        std::remove(path.c_str());
        if (work.mode == WorkDescription::Labs)
            m_session = std::make_unique<LabCallRouter>(m_transport, m_hosts, std::move(work), m_channel);
        else
            m_session = std::make_unique<TaskDispatcher>(m_transport, m_hosts, std::move(work), m_channel);
    }

    void handleScriptFrames()
    {
        try {
            for (Frame& frame : m_channel.receive()) {
                if (frame.kind == "work" && frame.a != protocolVersion)
                    throw std::runtime_error("The pool was opened by another version of Batchdeck");
                if (frame.kind == "work" && !m_session)
                    startSession(frame.parts[0]);
                else if (m_session)
                    m_session->handleDriverFrame(std::move(frame));
                else if (frame.kind == "hello" || frame.kind == "next")
                    m_channel.send(m_endFrame); // the script missed the earlier "end" frame
            }
        } catch (const std::runtime_error& error) {
            if (m_session)
                m_session->fail(error.what());
            else
                m_channel.send(m_endFrame = {"end", 1, 0, {error.what()}});
        }
    }

    void step(bool mustEnd)
    {
        handleScriptFrames();
        while (auto message = receiveMessage(m_transport)) {
            if (!m_session)
                throw std::logic_error("A worker spoke out of turn");
            m_session->take(std::move(*message));
            m_session->step();
        }
        if (!m_session)
            return;
        if (mustEnd)
            m_session->cancel();
        m_session->step();
        if (m_session->hasEnded()) {
            const bool failed = mustEnd || m_session->hasFailures() || !m_session->errorMessage().empty();
            if (mustEnd && !m_script->exitCode())
                m_script->stop();
            m_channel.send(m_endFrame = {"end", failed, 0, {m_session->errorMessage()}});
            m_session.reset();
        }
    }

    MessageTransport& m_transport;
    const Strings& m_hosts;
    const Environment& m_environment;
    std::optional<Child> m_script;
    Channel m_channel;
    std::unique_ptr<JobSession> m_session;
    Frame m_endFrame{"end", 1, 0, {}};
};

void serveInbox(MessageTransport& transport, const Strings& hosts, const std::string& directory,
                int idleSeconds, const Environment& environment)
{
    Inbox inbox(directory + "/.batchdeck/inbox");
    for (double idleSince = now(); true; transport.pollWithBackoff()) {
        receiveMessage(transport);
        inbox.read();
        if (const auto job = inbox.takeJob()) {
            const int exitCode = JobRun(transport, hosts, *job + "/.batchdeck/job.sh", environment).run([&] {
                inbox.read();
                return inbox.isCancelled(*job);
            });
            ensureExitRecorded(*job, exitCode);
            inbox.resetIdleTime();
            idleSince = now();
        } else if (inbox.isClosed() || now() > idleSince + idleSeconds) {
            return appendToRecord(directory, "closed " + std::to_string(inbox.isClosed() ? 0 : idleSeconds));
        }
    }
}

} // namespace

void runCoordinator(MessageTransport& transport, const Strings& hosts, const std::string& directory,
                    int idleSeconds, const Environment& environment)
{
    if (idleSeconds > 0)
        serveInbox(transport, hosts, directory, idleSeconds, environment);
    else
        JobRun(transport, hosts, directory + "/.batchdeck/driver_script", environment).run([] {
            return false;
        });
    for (int worker = 1; worker <= int(hosts.size()); ++worker)
        transport.send(worker, {{"quit", 0, 0, {}}});
}

} // namespace runner
