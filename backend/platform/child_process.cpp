#include "backend/platform/child_process.h"

#include <QDir>
#include <QProcessEnvironment>
#include <QScopeGuard>
#include <array>
#include <csignal>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace bd {
namespace {

class CStrings {
public:
    explicit CStrings(const QStringList& strings)
    {
        for (const QString& string : strings)
            m_bytes << string.toLocal8Bit();
        for (QByteArray& bytes : m_bytes)
            m_pointers.push_back(bytes.data());
        m_pointers.push_back(nullptr);
    }
    char** get() { return m_pointers.data(); }

private:
    QByteArrayList m_bytes;
    std::vector<char*> m_pointers;
};

QStringList buildEnvironment(const QStringList& additions)
{
    auto environment = QProcessEnvironment::systemEnvironment();
    for (const QString& item : additions)
        environment.insert(item.section('=', 0, 0), item.section('=', 1));
    return environment.toStringList();
}

class LocalTransport : public Transport {
public:
    Result<Stream> open(const QString& command) override
    {
        // Debian's /etc/profile resets PATH, which would drop the user's active environment.
        return ChildProcess::start({"/bin/sh", "-c", command},
                                   {"BATCHDECK_PATH=" + qEnvironmentVariable("PATH")});
    }
    [[nodiscard]] bool isAlive() const override { return true; }
};

} // namespace

// QProcess is bound to one thread's event loop, while streams move between threads.
Result<Stream> ChildProcess::start(const QStringList& arguments, const QStringList& environment)
{
    auto io = makeSocketPair();
    auto errors = makeSocketPair();
    if (!io || !errors)
        return fail(io ? errors : io);

    posix_spawn_file_actions_t fileActions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&fileActions);
    posix_spawnattr_init(&attributes);
    const auto cleanupGuard = qScopeGuard([&] {
        posix_spawn_file_actions_destroy(&fileActions);
        posix_spawnattr_destroy(&attributes);
    });
    posix_spawn_file_actions_adddup2(&fileActions, io->far.get(), 0);
    posix_spawn_file_actions_adddup2(&fileActions, io->far.get(), 1);
    posix_spawn_file_actions_adddup2(&fileActions, errors->far.get(), 2);
    posix_spawn_file_actions_addclosefrom_np(&fileActions, 3);
    // A shell cannot trap a signal that it inherits as ignored.
    sigset_t signalSet;
    sigfillset(&signalSet);
    posix_spawnattr_setsigdefault(&attributes, &signalSet);
    sigemptyset(&signalSet);
    posix_spawnattr_setsigmask(&attributes, &signalSet);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    CStrings argv(arguments);
    CStrings envp(environment.isEmpty() ? QStringList() : buildEnvironment(environment));
    pid_t pid = 0;
    if (const int errorCode = posix_spawnp(&pid, *argv.get(), &fileActions, &attributes, argv.get(),
                                           environment.isEmpty() ? environ : envp.get())) {
        return fail(
            Error::Unreachable,
            tr("Cannot run %1 on this computer: %2.").arg(arguments.first(), qt_error_string(errorCode)),
            tr("Check that it is installed."));
    }
    return Stream{std::make_shared<ChildProcess>(pid), std::move(io->near), std::move(errors->near)};
}

ChildProcess::~ChildProcess()
{
    // Kill only the process itself: a descendant submit command must still write its submit record.
    if (!exitStatus()) {
        ::kill(m_pid, SIGKILL);
        ::waitpid(m_pid, nullptr, 0);
    }
}

std::optional<int> ChildProcess::exitStatus()
{
    int status = 0;
    if (!m_status && ::waitpid(m_pid, &status, WNOHANG) != 0)
        m_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return m_status;
}

void ChildProcess::killWithDescendants()
{
    if (!m_status)
        ::kill(-m_pid, SIGKILL);
}

Result<Reply> runProgram(const QStringList& arguments, Deadline deadline, const std::stop_token& stop,
                         const QStringList& environment)
{
    auto stream = ChildProcess::start(arguments, environment);
    if (!stream)
        return fail(stream);
    ::shutdown(stream->io.get(), SHUT_WR);

    Reply reply;
    ChildProcess& child = ChildProcess::of(*stream);
    std::array<pollfd, 2> descriptors{{{stream->io.get(), POLLIN, 0}, {stream->errors.get(), POLLIN, 0}}};
    while (descriptors[0].fd >= 0 || descriptors[1].fd >= 0 || !child.exitStatus()) {
        const bool isReading = descriptors[0].fd >= 0 || descriptors[1].fd >= 0;
        const WaitResult waitResult =
            waitFor(descriptors, isReading ? deadline : makeDeadline(Milliseconds(1)), stop);
        if (waitResult == WaitResult::Stopped || steadyNow() >= deadline) {
            child.killWithDescendants();
            if (waitResult == WaitResult::Stopped)
                return makeStoppedError();
            return fail(Error::Unreachable, tr("%1 timed out.").arg(arguments.first()));
        }
        if (!receiveSome(stream->io, reply.out))
            descriptors[0].fd = -1;
        if (!receiveSome(stream->errors, reply.err))
            descriptors[1].fd = -1;
    }
    reply.status = child.exitStatus().value_or(-1);
    return reply;
}

QString getHelperProgramPath(const QString& name)
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../libexec/" + name);
}

std::shared_ptr<Transport> makeLocalTransport()
{
    return std::make_shared<LocalTransport>();
}

void terminateProcessGroup()
{
    ::kill(0, SIGTERM);
}

} // namespace bd
