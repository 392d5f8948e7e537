#pragma once

#include "channel.h"

#include <map>
#include <optional>

namespace runner {

// Environment variable values by name.
using Environment = std::map<std::string, std::string>;
// Sets a variable in `environment` for each NAME=value in `assignments`.
void addVariables(Environment& environment, const Strings& assignments);
// Returns this process's environment, with the MPI variables restored to their values before the launcher
// ran. Otherwise a child would consider itself one of the launcher's ranks.
Environment getChildEnvironment();

// A child process in its own process group. If it is still running, the destructor kills the group.
class Child {
public:
    // `descriptors` become the child's descriptors 1, 2, 3 and so on; a negative entry is skipped. Its
    // standard input is /dev/null.
    Child(const Strings& command, const Environment& environment, std::vector<int> descriptors);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    // Returns the exit code (128 + N for signal N), or nullopt while the child is running.
    std::optional<int> exitCode();
    // Waits a few seconds for the child to exit by itself, and so to close the user's files. Calls `onPoll`
    // after each poll.
    void awaitExit(const std::function<void()>& onPoll);
    // The first call sends SIGTERM. A call after the grace period sends SIGKILL.
    void stop();
    void kill() const;

private:
    pid_t m_pid = 0;
    std::optional<int> m_exitCode;
    double m_stopTime = 0;
};

// The pipes that become a child's descriptors 3 and 4.
struct ChildPipes {
    Pipe toChild;
    Pipe fromChild;

    Channel parentEnd() { return {std::move(fromChild.readEnd), std::move(toChild.writeEnd)}; }
    Channel childEnd() { return {std::move(toChild.readEnd), std::move(fromChild.writeEnd)}; }
};

} // namespace runner
