#pragma once

#include "channel.h"

#include <deque>
#include <memory>
#include <optional>

namespace runner {

// Transports frames between the coordinator, which is 0, and the workers, which are numbered from 1. It polls
// and sleeps, since MPI's blocking calls busy-wait.
class MessageTransport {
public:
    struct Message {
        int from = 0;
        Frame frame;
    };

    // Constructs the transport of an MPI rank. With `hasColocatedWorker`, worker 1 is not a rank but a child
    // of the coordinator, connected by `colocatedWorker`.
    MessageTransport(bool hasColocatedWorker, Channel colocatedWorker);
    // Constructs the transport of the colocated worker.
    explicit MessageTransport(Channel coordinator);
    MessageTransport(const MessageTransport&) = delete;
    MessageTransport& operator=(const MessageTransport&) = delete;
    ~MessageTransport();

    // Returns whether `worker` is directly reachable. The colocated worker connects only to the coordinator.
    [[nodiscard]] bool canReach(int worker) const
    {
        return m_isRank && (!m_hasColocatedWorker || worker != 1);
    }
    // Frames from one sender arrive in order.
    void send(int to, const Frames& frames);
    std::optional<Message> receive();
    // Sleeps until a descriptor is ready or a timeout expires, which grows with the time since the last
    // message.
    void pollWithBackoff(std::vector<pollfd> pollFds = {}) const;
    // Waits up to `seconds` for the pending sends to complete. Incoming messages are discarded.
    void finishSending(double seconds);
    [[nodiscard]] bool isSending() const { return !m_pendingSends.empty(); }

private:
    struct PendingSend;
    void fetch();

    bool m_isRank;
    bool m_hasColocatedWorker;
    int m_self = 1;
    Channel m_channel;
    std::deque<Message> m_receiveQueue;
    std::vector<std::unique_ptr<PendingSend>> m_pendingSends;
    double m_lastTraffic = now();
};

} // namespace runner
