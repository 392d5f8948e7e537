#include "channel.h"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

namespace runner {

Channel::Channel(Fd readFd, Fd writeFd)
    : m_readFd(makeNonBlocking(std::move(readFd))), m_writeFd(makeNonBlocking(std::move(writeFd)))
{
    // Large enough for a slice's values, so that the writer does not block.
    fcntl(m_readFd.get(), F_SETPIPE_SZ, 256 << 10);
}

void Channel::send(const Frame& frame)
{
    appendFrame(m_sendBuffer, frame);
    flush();
}

void Channel::flush()
{
    if (m_sendBuffer.empty())
        return;
    const ssize_t count =
        write(m_writeFd.get(), m_sendBuffer.data() + m_sentSize, m_sendBuffer.size() - m_sentSize);
    m_sentSize = count >= 0 ? m_sentSize + size_t(count) : errno == EAGAIN ? m_sentSize : m_sendBuffer.size();
    if (m_sentSize > m_sendBuffer.size() / 2)
        m_sendBuffer.erase(0, std::exchange(m_sentSize, 0));
}

Frames Channel::receive()
{
    flush();
    while (readSome(m_readFd, m_receiveBuffer)) {
    }
    return takeFrames(m_receiveBuffer);
}

void Channel::addPollFds(std::vector<pollfd>& pollFds) const
{
    pollFds.push_back({m_readFd.get(), POLLIN, 0});
    if (!m_sendBuffer.empty())
        pollFds.push_back({m_writeFd.get(), POLLOUT, 0});
}

} // namespace runner
