#pragma once

#include "frame.h"
#include "system.h"

namespace runner {

// Exchanges frames with another process on this host, over a pair of pipes. It never blocks.
class Channel {
public:
    Channel() = default;
    Channel(Fd readFd, Fd writeFd);

    void send(const Frame& frame);
    // Flushes buffered output, and returns the complete frames that have arrived.
    Frames receive();
    void addPollFds(std::vector<pollfd>& pollFds) const;
    [[nodiscard]] bool hasEnded() const { return !m_readFd; }

private:
    void flush();

    Fd m_readFd;
    Fd m_writeFd;
    std::string m_receiveBuffer;
    std::string m_sendBuffer;
    size_t m_sentSize = 0; // bytes of m_sendBuffer that are already written
};

} // namespace runner
