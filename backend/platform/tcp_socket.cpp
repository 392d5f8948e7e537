#include "backend/platform/tcp_socket.h"

#include <array>
#include <future>
#include <netdb.h>
#include <netinet/tcp.h>
#include <thread>

namespace bd {
namespace {

using Addresses = std::pair<int, std::shared_ptr<addrinfo>>;

// getaddrinfo cannot be interrupted, so it runs on a detached thread.
std::future<Addresses> lookUpAddresses(const QString& host, int port, int family, std::shared_ptr<Waker> done)
{
    std::promise<Addresses> promise;
    auto future = promise.get_future();
    std::thread([name = host.toStdString(), port, family, promise = std::move(promise),
                 done = std::move(done)]() mutable {
        const addrinfo hints{.ai_family = family, .ai_socktype = SOCK_STREAM};
        addrinfo* list = nullptr;
        const int status = ::getaddrinfo(name.c_str(), std::to_string(port).c_str(), &hints, &list);
        promise.set_value({status, status == 0 ? std::shared_ptr<addrinfo>(list, ::freeaddrinfo) : nullptr});
        done->wake();
    }).detach();
    return future;
}

Result<> waitUntilReady(int fd, short event, Deadline deadline, const std::stop_token& stop)
{
    std::array<pollfd, 1> descriptors{{{fd, event, 0}}};
    const WaitResult waitResult = waitFor(descriptors, deadline, stop);
    if (waitResult == WaitResult::Stopped)
        return makeStoppedError();
    return waitResult == WaitResult::Ready ? Result<>()
                                           : fail(Error::Unreachable, tr("the connection timed out"));
}

Result<Fd> connectTo(const addrinfo& address, Deadline deadline, const std::stop_token& stop)
{
    Fd socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!socket ||
        (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS))
        return fail(Error::Unreachable, formatErrno());
    if (auto ready = waitUntilReady(socket.get(), POLLOUT, deadline, stop); !ready)
        return fail(ready);
    int errorCode = 0;
    socklen_t size = sizeof errorCode;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &errorCode, &size);
    if (errorCode != 0)
        return fail(Error::Unreachable, qt_error_string(errorCode));
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

} // namespace

Result<Fd> connectTcp(const QString& host, int port, int family, Deadline deadline,
                      const std::stop_token& stop)
{
    const auto done = std::make_shared<Waker>();
    auto lookup = lookUpAddresses(host, port, family, done);
    if (auto ready = waitUntilReady(done->fd(), POLLIN, deadline, stop); !ready)
        return fail(ready);
    const auto [status, addresses] = lookup.get();

    Result<Fd> socket = fail(Error::Unreachable, QString::fromLocal8Bit(::gai_strerror(status)));
    for (const addrinfo* address = addresses.get(); address && !socket; address = address->ai_next) {
        // An address that drops packets must not use up the time for the remaining addresses.
        const Deadline attemptDeadline =
            address->ai_next ? std::min(deadline, makeDeadline(Milliseconds(5000))) : deadline;
        socket = connectTo(*address, attemptDeadline, stop);
    }
    return socket;
}

} // namespace bd
