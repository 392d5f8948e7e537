#pragma once

#include "core/result.h"
#include "core/timing.h"

#include <poll.h>
#include <span>
#include <stop_token>
#include <utility>

namespace bd {

// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : m_fd(fd) {}
    Fd(Fd&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Fd& operator=(Fd&& other) noexcept
    {
        std::swap(m_fd, other.m_fd);
        return *this;
    }
    ~Fd();

    [[nodiscard]] int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }
    [[nodiscard]] Fd duplicate() const;
    // Returns the descriptor, which the caller must then close.
    [[nodiscard]] int release() { return std::exchange(m_fd, -1); }

private:
    int m_fd = -1;
};

struct SocketPair {
    Fd near;
    Fd far;
};
[[nodiscard]] Result<SocketPair> makeSocketPair();

// Wakes a poll() in another thread.
class Waker {
public:
    Waker();
    void wake() const;
    void clear() const;
    [[nodiscard]] int fd() const { return m_event.get(); }

private:
    Fd m_event;
};

enum class WaitResult { Ready, TimedOut, Stopped };
// Blocks until one of `descriptors` is ready, `deadline` passes or `stop` is requested.
WaitResult waitFor(std::span<pollfd> descriptors, Deadline deadline, const std::stop_token& stop);
// Sleeps for `delay`. Returns false if `stop` was requested.
bool sleepFor(Milliseconds delay, const std::stop_token& stop);

// Non-blocking I/O. Both return false on an error or after the peer has closed the socket.
bool receiveSome(const Fd& socket, QByteArray& destination);
bool sendSome(const Fd& socket, QByteArray& source);

void setNonBlocking(const Fd& socket);
// The peer then reads the end of its input.
void endOutput(const Fd& socket);
// Also ends any call that blocks on `socket`, or on a duplicate of it.
void shutDown(const Fd& socket);
bool hasPeerClosed(const Fd& socket);
// Acknowledges the next TCP segment without a delay.
void requestQuickAck(const Fd& socket);
// Returns the bytes that arrive until the peer ends its output or `deadline` passes.
QByteArray receiveAll(const Fd& socket, Deadline deadline);

// Returns the message for the current errno.
QString formatErrno();
std::unexpected<Error> makeStoppedError();

} // namespace bd
