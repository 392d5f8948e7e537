#include "child.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace runner {
namespace {

constexpr double terminationGraceSeconds = 5;
constexpr double exitTimeoutSeconds = 3;

std::vector<char*> makePointerArray(const Strings& strings)
{
    std::vector<char*> pointers;
    for (const std::string& text : strings)
        pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// fork would copy MPI's memory, and posix_spawn queries each of 64 signals, which costs a tenth of a trivial
// task. The child only makes system calls. NOLINTBEGIN(clang-analyzer-*fork, bugprone-unsafe-functions)
[[gnu::noinline]] pid_t startProcess(char** arguments, char** variables, const std::vector<int>& descriptors,
                                     volatile int& execError)
{
    const pid_t child = vfork();
    if (child != 0)
        return child;
    setpgid(0, 0);
    for (size_t number = 0; number < descriptors.size(); ++number) {
        if (descriptors[number] >= 0)
            dup2(descriptors[number], int(number));
    }
    execvpe(arguments[0], arguments, variables);
    execError = errno;
    _exit(errno == ENOENT ? 127 : 126);
}
// NOLINTEND(clang-analyzer-*fork, bugprone-unsafe-functions)

} // namespace

void addVariables(Environment& environment, const Strings& assignments)
{
    for (const std::string& assignment : assignments)
        environment[assignment.substr(0, assignment.find('='))] = assignment.substr(assignment.find('=') + 1);
}

Environment getChildEnvironment()
{
    Strings assignments;
    for (char** entry = environ; *entry; ++entry) {
        const std::string assignment = *entry;
        bool isMpiVariable = false;
        for (const char* prefix : {"OMPI_", "PRTE_", "PMIX_", "PMI_", "HWLOC_"})
            isMpiVariable |= assignment.rfind(prefix, 0) == 0;
        if (!isMpiVariable)
            assignments.push_back(assignment);
    }
    Environment environment;
    addVariables(environment, assignments);
    addVariables(environment, splitTerminated(getEnvironmentVariable("BATCHDECK_MPI_SETTINGS") + '\n', '\n'));
    environment.erase("BATCHDECK_MPI_SETTINGS");
    environment.erase("");
    return environment;
}

Child::Child(const Strings& command, const Environment& environment, std::vector<int> descriptors)
{
    static const Fd devNull(open("/dev/null", O_RDONLY | O_CLOEXEC));
    descriptors.insert(descriptors.begin(), devNull.get());
    std::vector<Fd> moved; // duplicates above the target numbers, so that dup2 does not overwrite a source
    for (int& source : descriptors) {
        if (source >= 0 && source < int(descriptors.size()))
            source = moved.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, 10)).get();
    }
    Strings variables;
    for (const auto& [name, value] : environment)
        variables.emplace_back(name).append(1, '=').append(value);
    volatile int execError = 0;
    m_pid = startProcess(makePointerArray(command).data(), makePointerArray(variables).data(), descriptors,
                         execError);
    if (m_pid < 0)
        throwSystemError("start " + command[0]);
    if (execError != 0)
        dprintf(descriptors[2] < 0 ? 2 : descriptors[2], "%s: %s\n", command[0].c_str(),
                std::strerror(execError));
}

Child::~Child()
{
    if (exitCode())
        return;
    kill();
    waitpid(m_pid, nullptr, 0);
}

std::optional<int> Child::exitCode()
{
    if (int status = 0; !m_exitCode && waitpid(m_pid, &status, WNOHANG) == m_pid)
        m_exitCode = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return m_exitCode;
}

void Child::awaitExit(const std::function<void()>& onPoll)
{
    for (const double deadline = now() + exitTimeoutSeconds; !exitCode() && now() < deadline; onPoll())
        waitForEvents({}, 0.01);
}

void Child::stop()
{
    if (m_stopTime == 0) {
        m_stopTime = now();
        ::kill(-m_pid, SIGTERM);
    } else if (now() > m_stopTime + terminationGraceSeconds) {
        kill();
    }
}

void Child::kill() const
{
    ::kill(-m_pid, SIGKILL);
}

} // namespace runner
