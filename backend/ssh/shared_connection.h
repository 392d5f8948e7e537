#pragma once

#include "backend/platform/transport.h"

#include <QStringList>
#include <atomic>
#include <mutex>
#include <thread>

namespace bd {

// The `openssh` transport: each stream is an ssh client of a connection that is already open.
//
// ssh's keep-alive limit also bounds each wait during login, so it must be long enough to approve a push
// notification. This class therefore detects a dead connection with a heartbeat through `cat` on the host.
class SharedConnection : public Transport {
public:
    struct Address {
        QStringList client; // ssh and its options
        QString alias;
        QString controlPath;
        QString lockPath; // one process sends the heartbeat for all, since a server allows few sessions
    };

    explicit SharedConnection(Address address);

    Result<Stream> open(const QString& command) override;
    [[nodiscard]] bool isAlive() const override;
    void releaseSpareSession() override { m_hasHeartbeat = false; }

private:
    struct Client;

    void watchConnection(const std::stop_token& stop);
    [[nodiscard]] bool waitForHeartbeatTimeout(const std::stop_token& stop) const;
    [[nodiscard]] QStringList buildSshCommand(const QStringList& options) const;

    Address m_address;
    std::mutex m_mutex;
    std::vector<std::weak_ptr<Client>> m_clients;
    std::atomic<bool> m_hasHeartbeat = true;
    std::atomic<bool> m_lost = false;
    std::jthread m_watcher;
};

} // namespace bd
