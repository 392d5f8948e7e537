#include "system.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <stdexcept>
#include <sys/stat.h>
#include <unistd.h>

namespace runner {
namespace {

constexpr std::array caughtSignals{SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGPIPE};
volatile sig_atomic_t stopRequested = 0;
volatile sig_atomic_t hasPendingSignal = 0;

void handleSignal(int number)
{
    hasPendingSignal = 1;
    if (number != SIGCHLD && number != SIGPIPE)
        stopRequested = 1;
}

// Returns the previous signal mask.
sigset_t blockSignals()
{
    sigset_t blocked;
    sigset_t previousMask;
    sigemptyset(&blocked);
    for (const int number : caughtSignals)
        sigaddset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, &previousMask);
    return previousMask;
}

} // namespace

double now()
{
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return double(time.tv_sec) + double(time.tv_nsec) * 1e-9;
}

void throwSystemError(const std::string& operation)
{
    throw std::runtime_error("The pool cannot " + operation + ": " + std::strerror(errno));
}

Fd::~Fd()
{
    if (m_fd >= 0)
        close(m_fd);
}

Pipe::Pipe()
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throwSystemError("make a pipe");
    readEnd = Fd(ends[0]);
    writeEnd = Fd(ends[1]);
}

Fd makeNonBlocking(Fd fd)
{
    fcntl(fd.get(), F_SETFL, O_NONBLOCK);
    return fd;
}

bool readSome(Fd& from, std::string& into)
{
    std::array<char, 65536> buffer;
    const ssize_t count = from ? read(from.get(), buffer.data(), buffer.size()) : -1;
    if (count == 0)
        from = Fd();
    into.append(buffer.data(), size_t(std::max<ssize_t>(count, 0)));
    return count > 0;
}

std::string readFile(const std::string& path, int64_t offset, size_t maxSize)
{
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT)
        return {};
    const int64_t size = lseek(file.get(), 0, SEEK_END);
    std::string bytes(std::min(maxSize, size_t(std::max<int64_t>(size - offset, 0))), '\0');
    if (size < 0 || pread(file.get(), bytes.data(), bytes.size(), offset) != ssize_t(bytes.size()))
        throwSystemError("read " + path);
    return bytes;
}

Strings listDirectory(const std::string& path)
{
    Strings names;
    if (DIR* directory = opendir(path.c_str())) {
        while (const dirent* entry = readdir(directory))
            names.emplace_back(entry->d_name);
        closedir(directory);
    }
    return names;
}

int64_t fileSize(const std::string& path)
{
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? status.st_size : 0;
}

int64_t forEachLine(const std::string& path, const std::function<void(std::string_view)>& onLine)
{
    int64_t size = 0;
    std::string buffer;
    for (std::string chunk; !(chunk = readFile(path, size + int64_t(buffer.size()), 1 << 20)).empty();) {
        buffer += chunk;
        size_t start = 0;
        for (size_t end = 0; (end = buffer.find('\n', start)) != std::string::npos; start = end + 1)
            onLine(std::string_view(buffer).substr(start, end - start));
        buffer.erase(0, start);
        size += int64_t(start);
    }
    return size;
}

void appendToFile(const std::string& path, std::string_view bytes)
{
    if (bytes.empty())
        return;
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    for (ssize_t count = 0; !bytes.empty(); bytes.remove_prefix(size_t(count))) {
        count = file < 0 ? -1 : write(file, bytes.data(), bytes.size());
        if (count < 0) {
            const Fd closing(file);
            throwSystemError("write " + path);
        }
    }
    if (close(file) != 0)
        throwSystemError("write " + path);
}

void truncateFile(const std::string& path, int64_t size)
{
    if (fileSize(path) > size && truncate(path.c_str(), size) != 0)
        throwSystemError("write " + path);
}

void catchSignalsAfter(const std::function<void()>& start)
{
    const sigset_t previousMask = blockSignals();
    start();
    struct sigaction action {};
    action.sa_handler = handleSignal;
    action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
    for (const int number : caughtSignals)
        sigaction(number, &action, nullptr);
    pthread_sigmask(SIG_SETMASK, &previousMask, nullptr);
}

bool isStopRequested()
{
    return stopRequested != 0;
}

void waitForEvents(std::vector<pollfd> pollFds, double seconds)
{
    // Signals are blocked between the check and ppoll, so that none is missed.
    const sigset_t previousMask = blockSignals();
    const timespec timeout{time_t(seconds), long((seconds - double(time_t(seconds))) * 1e9)};
    if (hasPendingSignal == 0)
        ppoll(pollFds.data(), pollFds.size(), &timeout, &previousMask);
    hasPendingSignal = 0;
    pthread_sigmask(SIG_SETMASK, &previousMask, nullptr);
}

std::string getEnvironmentVariable(const char* name)
{
    const char* value = std::getenv(name);
    return value ? value : "";
}

} // namespace runner
