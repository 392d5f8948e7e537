#include "inbox.h"

#include "frame.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <stdexcept>

namespace runner {
namespace {

// Each read is a request to a file server, so an idle pool reads less often.
constexpr double minReadInterval = 0.1;
constexpr double maxReadInterval = 2;
constexpr double idleSecondsPerInterval = 50;

// False if the job was destroyed or cancelled, or already ran before the pool was requeued.
bool isPending(const std::string& directory)
{
    return fileSize(directory + "/.batchdeck/job.sh") > 0 &&
           readFile(directory + "/.batchdeck/record").empty();
}

} // namespace

void Inbox::read()
{
    if (now() < m_nextRead)
        return;
    m_nextRead = now() + std::clamp((now() - m_lastActivity) / idleSecondsPerInterval, minReadInterval,
                                    maxReadInterval);
    for (const std::string& line : splitTerminated(readFile(m_path, m_readOffset), '\n')) {
        m_lastActivity = now();
        m_readOffset += int64_t(line.size()) + 1;
        const std::string request = line.substr(0, line.find(' '));
        const std::string directory = line.substr(line.find(' ') + 1);
        if (request == "run")
            m_pendingJobs.push_back(directory);
        else if (request == "cancel")
            cancel(directory);
        m_isClosed |= request == "close";
    }
}

void Inbox::cancel(const std::string& name)
{
    m_cancelled.insert(name);
    for (const std::string& directory : m_pendingJobs) {
        if (isCancelled(directory) && isPending(directory))
            ensureExitRecorded(directory, 143);
    }
}

bool Inbox::isCancelled(const std::string& directory) const
{
    return m_cancelled.count(directory.substr(directory.rfind('/') + 1)) > 0;
}

std::optional<std::string> Inbox::takeJob()
{
    while (!m_pendingJobs.empty()) {
        std::string directory = std::move(m_pendingJobs.front());
        m_pendingJobs.pop_front();
        if (!isCancelled(directory) && isPending(directory))
            return directory;
    }
    return {};
}

void appendToRecord(const std::string& directory, const std::string& text)
{
    appendToFile(directory + "/.batchdeck/record", std::to_string(std::time(nullptr)) + ' ' + text + '\n');
}

void ensureExitRecorded(const std::string& directory, int exitCode)
{
    try {
        if (readFile(directory + "/.batchdeck/record").find(" exit ") == std::string::npos)
            appendToRecord(directory, "exit " + std::to_string(exitCode));
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "%s\n", error.what()); // affects only that job, so the pool continues
    }
}

} // namespace runner
