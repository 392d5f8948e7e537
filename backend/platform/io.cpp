#include "backend/platform/io.h"

#include <array>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

namespace bd {

Fd::~Fd()
{
    if (m_fd >= 0)
        ::close(m_fd);
}

Fd Fd::duplicate() const
{
    return Fd(::fcntl(m_fd, F_DUPFD_CLOEXEC, 0));
}

Result<SocketPair> makeSocketPair()
{
    std::array<int, 2> fds{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0)
        return fail(Error::Unreachable, tr("Cannot open a channel: %1.").arg(formatErrno()));
    return SocketPair{Fd(fds[0]), Fd(fds[1])};
}

Waker::Waker() : m_event(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Waker::wake() const
{
    ::eventfd_write(fd(), 1);
}

void Waker::clear() const
{
    eventfd_t count = 0;
    ::eventfd_read(fd(), &count);
}

WaitResult waitFor(std::span<pollfd> descriptors, Deadline deadline, const std::stop_token& stop)
{
    const Waker waker;
    const std::stop_callback onStop(stop, [&waker] { waker.wake(); });
    std::vector<pollfd> pollSet(descriptors.begin(), descriptors.end());
    pollSet.push_back({waker.fd(), POLLIN, 0});

    while (!stop.stop_requested()) {
        const auto remainingMs =
            std::chrono::ceil<Milliseconds>(deadline - std::chrono::steady_clock::now()).count();
        if (remainingMs <= 0)
            return WaitResult::TimedOut;
        if (::poll(pollSet.data(), pollSet.size(), int(std::min<qint64>(remainingMs, INT_MAX))) > 0 &&
            pollSet.back().revents == 0) {
            std::copy(pollSet.begin(), pollSet.end() - 1, descriptors.begin());
            return WaitResult::Ready;
        }
    }
    return WaitResult::Stopped;
}

bool sleepFor(Milliseconds delay, const std::stop_token& stop)
{
    return waitFor({}, makeDeadline(delay), stop) != WaitResult::Stopped;
}

bool receiveSome(const Fd& socket, QByteArray& destination)
{
    std::array<char, 65536> buffer;
    const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0)
        destination.append(buffer.data(), count);
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

bool sendSome(const Fd& socket, QByteArray& source)
{
    if (source.isEmpty())
        return true;
    const ssize_t count =
        ::send(socket.get(), source.constData(), source.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0)
        source.remove(0, count);
    return count >= 0 || errno == EAGAIN || errno == EINTR;
}

void setNonBlocking(const Fd& socket)
{
    ::fcntl(socket.get(), F_SETFL, ::fcntl(socket.get(), F_GETFL) | O_NONBLOCK);
}

void endOutput(const Fd& socket)
{
    ::shutdown(socket.get(), SHUT_WR);
}

void shutDown(const Fd& socket)
{
    ::shutdown(socket.get(), SHUT_RDWR);
}

bool hasPeerClosed(const Fd& socket)
{
    pollfd descriptor{socket.get(), 0, 0};
    return ::poll(&descriptor, 1, 0) > 0;
}

void requestQuickAck(const Fd& socket)
{
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

QByteArray receiveAll(const Fd& socket, Deadline deadline)
{
    QByteArray bytes;
    std::array readable{pollfd{socket.get(), POLLIN, 0}};
    while (socket && waitFor(readable, deadline, {}) == WaitResult::Ready && receiveSome(socket, bytes)) {
    }
    return bytes;
}

QString formatErrno()
{
    return qt_error_string(errno);
}

std::unexpected<Error> makeStoppedError()
{
    return fail(Error::Stopped, tr("Stopped."));
}

} // namespace bd
