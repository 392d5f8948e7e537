#pragma once

#include "backend/platform/transport.h"
#include "backend/ssh/libssh_handles.h"

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

namespace bd {

// The `ssh` transport. libssh allows one thread per session, so a dedicated thread relays every channel to
// and from a socket pair, and the rest of the program sees only sockets.
class SshSession : public Transport, public std::enable_shared_from_this<SshSession> {
public:
    // `session` is logged in over `link`.
    SshSession(Stream link, SessionHandle session);
    Q_DISABLE_COPY_MOVE(SshSession)
    ~SshSession() override;

    Result<Stream> open(const QString& command) override
    {
        return requestChannel({.command = command.toUtf8()});
    }
    // Opens a TCP connection from the server to `host`:`port`, for the next hop.
    Result<Stream> forward(const QString& host, int port)
    {
        return requestChannel({.host = host.toUtf8(), .port = port});
    }
    [[nodiscard]] bool isAlive() const override { return m_alive; }

private:
    struct Channel {
        QByteArray command;
        QByteArray host;
        int port = 0;
        enum { Opening, Starting, Open, Ended } stage = Opening;
        ChannelHandle handle;
        Fd io;
        Fd errors;
        QByteArray toServer;
        QByteArray toIo;
        QByteArray toErrors;
        bool inputEnded = false;
        bool sentEof = false;
    };

    Result<Stream> requestChannel(Channel channel);
    void runEventLoop(const std::stop_token& stop);
    void start(Channel& channel);
    static bool transfer(Channel& channel);
    void waitForWork(Deadline deadline, const std::stop_token& stop);

    Stream m_link;
    ssh_counter_struct m_traffic{};
    SessionHandle m_session;
    std::list<Channel> m_channels; // used only by the event loop's thread
    std::mutex m_mutex;
    std::list<Channel> m_pendingChannels;
    std::atomic<bool> m_alive = true;
    Waker m_waker;
    std::jthread m_thread;
};

} // namespace bd
