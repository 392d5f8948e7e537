#pragma once

#include "backend/platform/io.h"

#include <deque>
#include <list>
#include <mutex>
#include <thread>

namespace bd::test {

// A TCP proxy between two loopback ports that can delay, stall and drop connections.
class Relay {
public:
    explicit Relay(int targetPort);

    [[nodiscard]] int port() const { return m_port; }
    // Returns SSH options that route `host` through the relay.
    [[nodiscard]] QString sshOptions(const QString& host) const;

    void setRoundTripTime(Milliseconds time);
    // stall() buffers one direction of the open connections until release(). Later connections are
    // unaffected.
    enum Direction { ToServer, ToClient };
    void stall(Direction direction);
    [[nodiscard]] qsizetype stalledBytes(Direction direction);
    // Forwards all buffered data, or only `maxBytes` bytes before dropping the connection.
    void release(std::optional<qsizetype> maxBytes = {});
    void cut();
    void setRefusing(bool refusing);

    [[nodiscard]] int connections();
    // Counts the times that the client sent data after receiving data from the server.
    [[nodiscard]] int roundTrips();

private:
    struct Flow {
        std::deque<std::pair<Deadline, QByteArray>> queue;
        bool stalled = false;
        bool ended = false;
    };
    struct Link {
        std::array<Fd, 2> sockets; // indexed by the Direction of the data read from the socket
        std::array<Flow, 2> flows;
        bool serverSentLast = true;
    };

    void run(const std::stop_token& stop);
    void accept();
    void forwardData(Link& link, Direction direction);

    int m_targetPort;
    int m_port = 0;
    Fd m_listener;
    Waker m_waker;
    std::mutex m_mutex;
    std::list<Link> m_links;
    Milliseconds m_oneWayDelay{};
    bool m_refusing = false;
    int m_connectionCount = 0;
    int m_roundTripCount = 0;
    std::jthread m_thread;
};

} // namespace bd::test
