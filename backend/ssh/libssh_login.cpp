#include "backend/ssh/libssh_login.h"

#include "backend/platform/child_process.h"
#include "backend/platform/tcp_socket.h"
#include "backend/ssh/host_keys.h"
#include "backend/ssh/login_errors.h"
#include "backend/ssh/ssh_session.h"

#include <QRegularExpression>

namespace bd {
namespace {

// libssh offers an agent's keys in the agent's order, which can exceed the server's limit on attempts.
bool needsAgentKeySelection(const SshHost& host, const std::stop_token& stop)
{
    if (host.isOn("identitiesonly") || host.agentSocket().isEmpty())
        return false;
    const auto keys = runProgram({"ssh-add", "-l"}, makeDeadline(Seconds(30)), stop,
                                 {"SSH_AUTH_SOCK=" + host.agentSocket()});
    return keys && keys->out.count('\n') > 1;
}

bool usesUnsupportedOptions(const SshHost& host)
{
    // A proxy command may have its own prompts, which only OpenSSH can relay.
    static const QStringList options =
        QString(
            "bindaddress bindinterface gssapikeyexchange gssapiserveridentity gssapitrustdns "
            "hostbasedauthentication "
            "knownhostscommand nohostauthenticationforlocalhost pkcs11provider proxycommand revokedhostkeys "
            "verifyhostkeydns")
            .split(' ');
    static const QRegularExpression unexpanded(R"(^~|\$\{|%[Cj])");
    const QStringList keyFiles = host.paths("identityfile") + host.paths("certificatefile");
    return std::ranges::any_of(options, [&](const QString& option) { return host.isOn(option); }) ||
           !keyFiles.filter(unexpanded).isEmpty();
}

Result<Stream> openStream(const SshHost& host, SshSession* jumpSession, const std::stop_token& stop)
{
    if (jumpSession)
        return jumpSession->forward(host.name(), host.port());

    const QHash<QString, int> families{{"inet", AF_INET}, {"inet6", AF_INET6}};
    auto socket =
        connectTcp(host.name(), host.port(), families.value(host.option("addressfamily"), AF_UNSPEC),
                   makeDeadline(host.connectTimeout()), stop);
    if (!socket)
        return loginError::makeUnreachableError(host, socket.error().message);
    return Stream{.io = std::move(*socket)};
}

void setTimeout(ssh_session session, Seconds timeout)
{
    const long seconds = timeout.count();
    ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &seconds);
}

// Returns false if libssh supports none of the algorithms that the user's settings allow.
bool chooseAlgorithms(ssh_session session, const SshHost& host, const KnownHostKeys& keys)
{
    // Hardware AES is several times faster than ChaCha20, which OpenSSH lists first.
    QStringList ciphers = host.option("ciphers").split(',');
    std::ranges::stable_partition(ciphers, [](const QString& name) { return name.contains("-gcm@"); });
    const auto allow = [session](ssh_options_e option, const QString& names) {
        return ssh_options_set(session, option, names.toUtf8().constData()) == SSH_OK;
    };
    return allow(SSH_OPTIONS_HOSTKEYS, keys.preferredAlgorithms().join(',')) &&
           allow(SSH_OPTIONS_KEY_EXCHANGE, host.option("kexalgorithms")) &&
           allow(SSH_OPTIONS_CIPHERS_C_S, ciphers.join(',')) &&
           allow(SSH_OPTIONS_CIPHERS_S_C, ciphers.join(',')) &&
           allow(SSH_OPTIONS_HMAC_C_S, host.option("macs")) &&
           allow(SSH_OPTIONS_HMAC_S_C, host.option("macs"));
}

Result<> performHandshake(ssh_session session, const Stream& stream, const SshHost& host,
                          const KnownHostKeys& keys)
{
    const bool readConfig = false;
    ssh_options_set(session, SSH_OPTIONS_PROCESS_CONFIG, &readConfig);
    ssh_options_set(session, SSH_OPTIONS_HOST, host.name().toUtf8().constData());
    ssh_options_set(session, SSH_OPTIONS_USER, host.option("user").toUtf8().constData());
    if (!chooseAlgorithms(session, host, keys))
        return loginError::makeOpenSshRequiredError();
    setTimeout(session, host.connectTimeout());
    if (ssh_connect(session) == SSH_OK)
        return {};

    const QString errorText = QString::fromUtf8(ssh_get_error(session));
    if (errorText.contains("kex error")) // OpenSSH supports more algorithms
        return loginError::makeOpenSshRequiredError();
    QByteArray jumpHostErrors;
    if (stream.errors)
        receiveSome(stream.errors, jumpHostErrors);
    if (!jumpHostErrors.isEmpty())
        return loginError::makeUnreachableError(host, tr("the preceding jump host could not connect"),
                                                QString::fromUtf8(jumpHostErrors));
    return loginError::makeUnreachableError(host, tr("no SSH server responded"), errorText);
}

Result<std::shared_ptr<SshSession>> logInToHop(const SshHost& host, const KnownHostKeys& keys,
                                               SshSession* jumpSession, Secrets secrets,
                                               const OperationContext& context)
{
    auto stream = openStream(host, jumpSession, context.stop);
    if (!stream)
        return fail(stream);
    const Fd& socket = stream->io;
    setNonBlocking(socket);

    const int copy = socket.duplicate().release();
    SessionHandle session(ssh_new(), {socket.get(), copy});
    ssh_options_set(session.get(), SSH_OPTIONS_FD, &copy);
    {
        // The only way to end a blocking libssh call from outside.
        const std::stop_callback onStop(context.stop, [&socket] { shutDown(socket); });
        const auto result = performHandshake(session.get(), *stream, host, keys)
                                .and_then([&] { return keys.verify(session.get(), context); })
                                .and_then([&] {
                                    setTimeout(session.get(), loginTimeout);
                                    return authenticate(session.get(), host, secrets, context);
                                });
        if (!result)
            return fail(result);
    }
    return std::make_shared<SshSession>(std::move(*stream), std::move(session));
}

} // namespace

Result<std::shared_ptr<Transport>> logInWithLibssh(const SshRoute& route, Secrets secrets,
                                                   const OperationContext& context)
{
    std::vector<KnownHostKeys> keys;
    for (const SshHost& host : route) {
        auto known = KnownHostKeys::lookUp(host, context.stop);
        if (!known)
            return fail(known);
        if (known->hasAuthority() || usesUnsupportedOptions(host) ||
            needsAgentKeySelection(host, context.stop))
            return loginError::makeOpenSshRequiredError();
        keys.push_back(std::move(*known));
    }
    std::shared_ptr<SshSession> last; // each session's stream keeps its jump host's session alive
    for (size_t hop = 0; hop < route.size(); ++hop) {
        auto session = logInToHop(route[hop], keys[hop], last.get(), secrets, context);
        if (!session)
            return fail(session);
        last = *session;
    }
    return last;
}

} // namespace bd
