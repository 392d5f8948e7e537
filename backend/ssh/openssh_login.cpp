#include "backend/ssh/openssh_login.h"

#include "backend/platform/local_sockets.h"
#include "backend/ssh/askpass_server.h"
#include "backend/ssh/login_errors.h"
#include "backend/ssh/shared_connection.h"
#include "core/shell_words.h"

#include <QCryptographicHash>
#include <QLockFile>

namespace bd {
namespace {

using Hops = std::span<const SshHost>;

Result<QString> getRuntimePath(Hops route)
{
    const QByteArray hash =
        QCryptographicHash::hash(makeRouteKey(route).toUtf8(), QCryptographicHash::Sha256);
    return getRuntimeDirectory().transform(
        [&](const QString& directory) { return directory + '/' + hash.toHex().left(20); });
}

Result<QString> getControlPath(Hops route)
{
    const QString configured = route.back().option("controlpath");
    return configured.isEmpty() ? getRuntimePath(route) : configured;
}

QString escapePercentSigns(QString text)
{
    return text.replace('%', "%%");
}

QStringList buildSshCommand(const SshHost& host, const QString& control, QStringList options)
{
    // The user's forwardings and commands are meant for their own terminal sessions.
    options << "ClearAllForwardings=yes"
            << "PermitLocalCommand=no"
            << "RemoteCommand=none"
            << "ForwardX11=no";
    QStringList command = QStringList{"ssh", "-T", "-S", escapePercentSigns(control)} + host.sshArguments;
    for (const QString& option : options)
        command << "-o" << option;
    return command;
}

// Builds the command of a client of the shared connection. If that is closed, ProxyCommand=false prevents a
// new login.
QStringList buildClientCommand(const SshHost& host, const QString& control)
{
    return buildSshCommand(host, control, {"ControlMaster=no", "ProxyCommand=false", "BatchMode=yes"});
}

QStringList buildMasterOptions(const SshHost& host, const OperationContext& context)
{
    QStringList options{
        "ControlMaster=auto",
        "ServerAliveInterval=5",
        QString("ServerAliveCountMax=%1").arg(loginTimeout.count() / 5), // see SharedConnection
        "NumberOfPasswordPrompts=1",
        "LogLevel=INFO",
        QString("ConnectTimeout=%1").arg(host.connectTimeout().count()),
        QString("BatchMode=") + (context.canAnswerFor(host.account()) ? "no" : "yes"),
    };
    if (!host.isOn("controlpath") || !host.isOn("controlpersist"))
        options << "ControlPersist=600";
    // With checking off, ssh would continue with a host whose key has changed.
    if (!host.isOn("stricthostkeychecking"))
        options << "StrictHostKeyChecking=accept-new";
    return options;
}

Result<QString> ensureSharedConnection(Hops route, const OperationContext& context)
{
    auto control = getControlPath(route);
    if (!control || connectToSocket(*control))
        return control;

    // Processes that start concurrently must not each prompt for a one-time code.
    const auto lockPath = getRuntimePath(route);
    if (!lockPath)
        return fail(lockPath);
    QLockFile lock(*lockPath + ".lock");
    lock.setStaleLockTime(0);
    const Deadline deadline = makeDeadline(loginTimeout);
    while (!lock.tryLock() && lock.error() == QLockFile::LockFailedError) {
        if (steadyNow() > deadline)
            return loginError::makeUnreachableError(
                route.back(), tr("another Batchdeck process is still logging in to it"));
        if (!sleepFor(Milliseconds(50), context.stop))
            return makeStoppedError();
    }
    if (connectToSocket(*control))
        return control;

    const SshHost& host = route.back();
    QStringList options = buildMasterOptions(host, context);
    if (route.size() > 1) {
        // ssh -J would hide which hop failed, and would not pass our options on.
        const Hops jumpHosts = route.first(route.size() - 1);
        const auto jumpControlPath = ensureSharedConnection(jumpHosts, context);
        if (!jumpControlPath)
            return fail(jumpControlPath);
        const QStringList tunnel = buildClientCommand(jumpHosts.back(), *jumpControlPath)
                                   << "-W" << '[' + host.name() + "]:" + host.option("port") << "--"
                                   << jumpHosts.back().alias;
        options << "ProxyCommand=" + escapePercentSigns(joinShellArguments(tunnel));
    }
    const QStringList command = buildSshCommand(host, *control, options) << "-N"
                                                                         << "--" << host.alias;
    return runOpenSshLogin(command, host, context).and_then([&] { return control; });
}

} // namespace

Result<std::shared_ptr<Transport>> logInWithOpenSsh(const SshRoute& route, const OperationContext& context)
{
    const auto runtimePath = getRuntimePath(route);
    const auto control = runtimePath ? ensureSharedConnection(route, context) : runtimePath;
    if (!control)
        return fail(control);
    return std::make_shared<SharedConnection>(SharedConnection::Address{
        buildClientCommand(route.back(), *control), route.back().alias, *control, *runtimePath + ".watch"});
}

bool hasSharedConnection(std::span<const SshHost> route)
{
    const auto control = getControlPath(route);
    return control && connectToSocket(*control);
}

} // namespace bd
