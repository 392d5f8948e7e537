#pragma once

#include <cstdint>
#include <functional>
#include <poll.h>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// POSIX wrappers for the runner. An unrecoverable failure throws std::runtime_error.
namespace runner {

using Strings = std::vector<std::string>;

// Returns the monotonic time in seconds.
double now();
// Throws a std::runtime_error that names `operation` and describes errno.
[[noreturn]] void throwSystemError(const std::string& operation);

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

private:
    int m_fd = -1;
};

struct Pipe {
    Pipe();
    Fd readEnd;
    Fd writeEnd;
};
Fd makeNonBlocking(Fd fd);
// Appends the bytes available on the non-blocking `from` to `into`, and closes `from` at EOF. Returns whether
// it read any.
bool readSome(Fd& from, std::string& into);

// Returns up to `maxSize` bytes from `offset`. A missing file counts as empty.
std::string readFile(const std::string& path, int64_t offset = 0, size_t maxSize = SIZE_MAX);
Strings listDirectory(const std::string& path);
int64_t fileSize(const std::string& path);
// Calls `onLine` with each line, without its newline. Returns the size of the complete lines; an unterminated
// last line is ignored.
int64_t forEachLine(const std::string& path, const std::function<void(std::string_view)>& onLine);
// Closes the file after each call, since only then does NFS make the bytes visible to other hosts.
void appendToFile(const std::string& path, std::string_view bytes);
void truncateFile(const std::string& path, int64_t size);

// Runs `start` with the signals blocked, so that its threads never receive them, and then installs the
// handlers.
void catchSignalsAfter(const std::function<void()>& start);
// Returns whether the scheduler or the MPI launcher has sent a stop signal.
bool isStopRequested();
// Waits until one of `pollFds` is ready, a signal arrives, or `seconds` have passed.
void waitForEvents(std::vector<pollfd> pollFds, double seconds);

// Returns the environment variable `name`, or an empty string if it is not set.
std::string getEnvironmentVariable(const char* name);

} // namespace runner
