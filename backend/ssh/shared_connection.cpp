#include "backend/ssh/shared_connection.h"

#include "backend/platform/child_process.h"
#include "backend/platform/local_sockets.h"
#include "core/logging.h"

#include <QLockFile>
#include <array>

namespace bd {
namespace {

// Most bdeck commands exit before the first heartbeat.
constexpr Milliseconds heartbeatInterval(3000);
constexpr Milliseconds heartbeatTimeout(20000);

} // namespace

struct SharedConnection::Client {
    std::shared_ptr<void> process;
    Fd io; // a duplicate, through which the watcher can shut down the stream
};

SharedConnection::SharedConnection(Address address)
    : m_address(std::move(address)), m_watcher([this](const std::stop_token& stop) { watchConnection(stop); })
{
}

QStringList SharedConnection::buildSshCommand(const QStringList& options) const
{
    return m_address.client + options + QStringList{"--", m_address.alias};
}

bool SharedConnection::isAlive() const
{
    return !m_lost && connectToSocket(m_address.controlPath);
}

Result<Stream> SharedConnection::open(const QString& command)
{
    auto stream = ChildProcess::start(buildSshCommand({}) << command);
    if (stream) {
        const auto client = std::make_shared<Client>(Client{stream->owner, stream->io.duplicate()});
        stream->owner = client;
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_clients, [](const std::weak_ptr<Client>& old) { return old.expired(); });
        m_clients.push_back(client);
    }
    return stream;
}

void SharedConnection::watchConnection(const std::stop_token& stop)
{
    QLockFile heartbeatLock(m_address.lockPath);
    heartbeatLock.setStaleLockTime(0);
    while (sleepFor(heartbeatInterval, stop) && isAlive()) {
        if (m_hasHeartbeat && (heartbeatLock.isLocked() || heartbeatLock.tryLock()) &&
            waitForHeartbeatTimeout(stop)) {
            // This removes the socket, which notifies other Batchdeck processes, but keeps the user's
            // sessions open.
            logIfFailed(runProgram(buildSshCommand({"-O", "stop"}), makeDeadline(heartbeatInterval), stop));
            break;
        }
    }
    m_lost = true;
    const std::lock_guard lock(m_mutex);
    for (const std::weak_ptr<Client>& entry : m_clients) {
        if (const auto client = entry.lock())
            shutDown(client->io);
    }
}

// Returns false if the heartbeat ends for any other reason, such as a server with no free session.
bool SharedConnection::waitForHeartbeatTimeout(const std::stop_token& stop) const
{
    const auto echo = ChildProcess::start(buildSshCommand({"-v"}) << "exec cat");
    if (!echo)
        return false;
    QByteArray errorOutput;
    bool hasEchoed = false;
    std::array<pollfd, 2> watched{{{echo->io.get(), POLLIN, 0}, {echo->errors.get(), POLLIN, 0}}};
    do {
        QByteArray heartbeat(1, '\0');
        sendSome(echo->io, heartbeat);
        const Deadline deadline = makeDeadline(heartbeatTimeout);
        for (QByteArray response; !response.contains('\0');) {
            // Once the server has granted the session, a slow shell start does not indicate a dead
            // connection.
            const bool isStarting = !hasEchoed && errorOutput.contains("master session id");
            const WaitResult waited = waitFor(watched, isStarting ? Deadline::max() : deadline, stop);
            if (waited != WaitResult::Ready)
                return waited == WaitResult::TimedOut;
            if (!receiveSome(echo->io, response) || !receiveSome(echo->errors, errorOutput))
                return false;
        }
        hasEchoed = true;
    } while (sleepFor(heartbeatInterval, stop) && m_hasHeartbeat);
    return false;
}

} // namespace bd
