#include "backend/remote/connections.h"

#include "backend/ssh/libssh_login.h"
#include "backend/ssh/openssh_login.h"
#include "core/logging.h"

#include <condition_variable>

namespace bd {
namespace {

// sshd allows ten sessions on a connection by default.
constexpr size_t maxShells = 8;
constexpr size_t maxIdleShells = 3;

Result<std::shared_ptr<Transport>> chooseAndLogIn(const QString& transport, const SshRoute& route,
                                                  const OperationContext& context)
{
    if (route.empty())
        return makeLocalTransport();
    bool shared = transport == "openssh";
    for (size_t hops = 1; transport.isEmpty() && hops <= route.size(); ++hops)
        shared = shared || route[hops - 1].isOn("controlpath") ||
                 hasSharedConnection(std::span(route).first(hops));
    qCInfo(loginLog) << "logging in with" << (shared ? "OpenSSH" : "libssh");
    if (!shared) {
        auto session =
            logInWithLibssh(route, transport.isEmpty() ? Secrets::LeaveToOpenSsh : Secrets::Ask, context);
        if (session || session.error().kind != Error::NeedsOpenSsh)
            return session;
        qCInfo(loginLog).noquote() << "retrying with OpenSSH:" << session.error().message;
    }
    return logInWithOpenSsh(route, context);
}

// Other Batchdeck processes also use a shared connection's sessions, and release them soon.
bool isOutOfSessions(const Error& error)
{
    return error.raw.contains("Session open refused by peer") ||
           error.raw.contains("Channel opening failure");
}

} // namespace

class Connections::Login : public std::enable_shared_from_this<Login> {
public:
    bool isAlive()
    {
        const std::lock_guard lock(m_mutex);
        return m_transport && m_transport->isAlive();
    }

    Result<> ensureLoggedIn(const ConnectionSettings& settings, const SshRoute& route,
                            const OperationContext& context)
    {
        std::unique_lock lock(m_mutex);
        const bool isPromptInProgress = m_loggingIn && m_isInteractive;
        if (!m_changed.wait(lock, context.stop, [this] { return !m_loggingIn; }))
            return makeStoppedError();
        if (m_transport && m_transport->isAlive())
            return {};
        // Repeated failures get addresses banned and accounts locked. Another process may have logged in.
        if (m_loginError && (!context.isInteractive() || isPromptInProgress) &&
            (settings.transport == "ssh" || !hasSharedConnection(route)))
            return std::unexpected(*m_loginError);

        m_loggingIn = true;
        m_isInteractive = context.isInteractive();
        lock.unlock();
        const Deadline startTime = steadyNow();
        auto transport = chooseAndLogIn(settings.transport, route, context);
        if (!route.empty())
            qCInfo(loginLog).noquote() << QString("%1, hops %2, %3 ms: %4")
                                              .arg(settings.host, QString::number(route.size()),
                                                   QString::number(getTimeSince(startTime).count()),
                                                   transport ? "logged in" : formatForLog(transport.error()));
        lock.lock();
        m_loggingIn = false;
        m_changed.notify_all();
        m_idleShells.clear();
        m_transport = transport.value_or(nullptr);
        m_loginError.reset();
        if (!transport && context.stop.stop_requested())
            return makeStoppedError();
        const bool wasClosed = !transport && transport.error().kind == Error::ClosedDuringLogin;
        if (const bool isRepeated = std::exchange(m_wasClosedDuringLogin, wasClosed); wasClosed)
            transport.error().kind = isRepeated ? Error::NeedsLogin : Error::Unreachable;
        if (!transport &&
            (transport.error().kind == Error::NeedsLogin || transport.error().kind == Error::Refused))
            m_loginError = transport.error();
        return transport.transform([](const auto&) {});
    }

    // A server may allow as few as one session, so this waits for another thread's shell, or for a session to
    // close.
    Result<ShellLease> leaseShell(const ConnectionSettings& settings, Milliseconds timeout,
                                  const std::stop_token& stop)
    {
        for (const Deadline deadline = makeDeadline(timeout);;) {
            auto shell = acquireShell(settings, timeout, stop);
            if (shell || !isOutOfSessions(shell.error()))
                return shell;
            releaseSpareSessions(settings);
            if (steadyNow() > deadline || !sleepFor(Milliseconds(100), stop))
                return fail(
                    Error::Unreachable,
                    tr("%1 allows no more sessions on the connection.").arg(formatHostLabel(settings)),
                    tr("End some of the commands that are using it."), shell.error().raw);
        }
    }

private:
    void releaseSpareSessions(const ConnectionSettings& settings)
    {
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_idleShells, [&](const IdleShell& idle) {
            return idle.config != ShellConfig{settings.isWindows, settings.setup};
        });
        if (m_transport)
            m_transport->releaseSpareSession();
    }

    Result<ShellLease> acquireShell(const ConnectionSettings& settings, Milliseconds timeout,
                                    const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        if (!m_changed.wait(lock, stop, [this] { return m_leasedCount + maxIdleShells < maxShells; }))
            return makeStoppedError();
        ++m_leasedCount;
        std::erase_if(m_idleShells, [](const IdleShell& idle) { return !idle.shell->isOpen(); });
        Result<std::unique_ptr<RemoteShell>> shell;
        const ShellConfig config{settings.isWindows, settings.setup};
        if (const auto idle = std::ranges::find(m_idleShells, config, &IdleShell::config);
            idle != m_idleShells.end()) {
            shell = std::move(idle->shell);
            m_idleShells.erase(idle);
        }
        const std::shared_ptr<Transport> transport = m_transport;
        lock.unlock();

        if (!*shell)
            shell = startShell(transport.get(), settings, timeout, stop);
        if (!shell) {
            releaseShell({});
            return fail(shell);
        }
        return ShellLease(shell->release(), [self = shared_from_this(), config](RemoteShell* released) {
            self->releaseShell({config, std::unique_ptr<RemoteShell>(released)});
        });
    }

    using ShellConfig = std::pair<bool, QString>; // whether the shell is PowerShell, and its setup
    struct IdleShell {
        ShellConfig config;
        std::unique_ptr<RemoteShell> shell;
    };

    static Result<std::unique_ptr<RemoteShell>> startShell(Transport* transport,
                                                           const ConnectionSettings& settings,
                                                           Milliseconds timeout, const std::stop_token& stop)
    {
        if (!transport)
            return fail(Error::Unreachable,
                        tr("The connection to %1 was closed.").arg(formatHostLabel(settings)),
                        tr("Try again."));
        return RemoteShell::start(*transport, settings, timeout, stop);
    }

    void releaseShell(IdleShell released)
    {
        const std::lock_guard lock(m_mutex);
        --m_leasedCount;
        if (released.shell && released.shell->isOpen())
            m_idleShells.insert(m_idleShells.begin(), std::move(released));
        if (m_idleShells.size() > maxIdleShells)
            m_idleShells.pop_back();
        m_changed.notify_all();
    }

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    bool m_loggingIn = false;
    bool m_isInteractive = false; // this flag and the next describe the latest attempt
    bool m_wasClosedDuringLogin = false;
    std::optional<Error> m_loginError;
    std::shared_ptr<Transport> m_transport;
    std::vector<IdleShell> m_idleShells; // the most recently used first
    size_t m_leasedCount = 0;
};

Result<std::shared_ptr<Connections::Login>> Connections::acquireLogin(const ConnectionSettings& settings,
                                                                      const OperationContext& context)
{
    const QString settingsKey =
        QStringList{settings.transport, settings.host,      QString::number(settings.port.value_or(0)),
                    settings.user,      settings.sshConfig, settings.jump}
            .join('\n');
    std::unique_lock lock(m_mutex);
    std::shared_ptr<Login> login = m_bySettings[settingsKey];
    lock.unlock();
    if (login && login->isAlive())
        return login;

    const auto route = settings.isLocal() ? SshRoute() : resolveRoute(settings, context.stop);
    if (!route)
        return fail(route);
    lock.lock();
    std::shared_ptr<Login>& shared =
        m_byRoute[route->empty() ? QString() : settings.transport + '\n' + makeRouteKey(*route)];
    if (!shared)
        shared = std::make_shared<Login>();
    login = m_bySettings[settingsKey] = shared;
    lock.unlock();
    return login->ensureLoggedIn(settings, *route, context).transform([&] { return login; });
}

Result<> Connections::logIn(const ConnectionSettings& settings, const OperationContext& context)
{
    return acquireLogin(settings, context).transform([](const auto&) {});
}

Result<ShellLease> Connections::shell(const ConnectionSettings& settings, const OperationContext& context)
{
    return acquireLogin(settings, context).and_then([&](const std::shared_ptr<Login>& login) {
        return login->leaseShell(settings, timeout, context.stop);
    });
}

Result<std::vector<Reply>> Connections::run(const ConnectionSettings& settings,
                                            const std::vector<Command>& commands,
                                            const OperationContext& context)
{
    return shell(settings, context).and_then([&](const ShellLease& lease) {
        return lease->run(commands, timeout, context.stop);
    });
}

} // namespace bd
