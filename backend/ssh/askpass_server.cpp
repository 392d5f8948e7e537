#include "backend/ssh/askpass_server.h"

#include "backend/platform/child_process.h"
#include "backend/platform/local_sockets.h"
#include "backend/ssh/login_errors.h"
#include "backend/ssh/ssh_auth.h"
#include "core/random_token.h"

#include <QDir>
#include <QRegularExpression>
#include <QScopeGuard>
#include <array>

namespace bd {
namespace {

class AskpassServer {
public:
    AskpassServer(const SshHost& host, const OperationContext& context, Stream ssh, Fd listener)
        : m_host(host), m_context(context), m_ssh(std::move(ssh)), m_listener(std::move(listener))
    {
    }

    Result<> run()
    {
        ChildProcess& ssh = ChildProcess::of(m_ssh);
        auto result = relayPrompts(ssh);
        if (!result)
            ssh.killWithDescendants();
        else if (ssh.exitStatus() != 0)
            result = classifyLoginFailure(QString::fromLocal8Bit(m_errorOutput).remove('\r').trimmed());
        if (m_context.prompter) {
            const auto failure = m_refused ? Prompter::Refused : Prompter::Interrupted;
            m_context.prompter->loginEnded(m_host.account(), result ? Prompter::Accepted : failure);
        }
        return result;
    }

private:
    Result<> relayPrompts(ChildProcess& ssh)
    {
        Deadline deadline = makeDeadline(loginTimeout);
        std::array<pollfd, 2> watched{{{m_listener.get(), POLLIN, 0}, {m_ssh.errors.get(), POLLIN, 0}}};
        while (!ssh.exitStatus()) {
            // The exit cannot be polled, and a background process may keep the streams open.
            const WaitResult waited =
                waitFor(watched, makeDeadline(Milliseconds(watched[1].fd < 0 ? 1 : 20)), m_context.stop);
            if (waited == WaitResult::Stopped)
                return makeStoppedError();
            if (steadyNow() > deadline)
                return loginError::makeDisconnectedError(m_host, m_sentSecret, tr("The login timed out."));
            if (!receiveSome(m_ssh.errors, m_errorOutput))
                watched[1].fd = -1;
            if (waited == WaitResult::Ready && watched[0].revents != 0) {
                if (auto answered = answerPrompt(); !answered)
                    return answered;
                deadline = makeDeadline(loginTimeout);
            } else if (m_sentSecret && !peekUnreadLines().isEmpty() && waited == WaitResult::TimedOut) {
                m_context.prompter->showNotice(m_host.account(), takeUnreadLines());
            }
        }
        receiveSome(m_ssh.errors, m_errorOutput);
        return {};
    }

    // ssh prints a server's instructions, such as a menu, separately from the prompt.
    [[nodiscard]] QString peekUnreadLines() const
    {
        return QString::fromLocal8Bit(m_errorOutput.mid(m_readOffset)).remove('\r').trimmed();
    }
    QString takeUnreadLines()
    {
        QString lines = peekUnreadLines();
        m_readOffset = m_errorOutput.size();
        m_lastNotice = lines;
        return lines;
    }

    Result<> answerPrompt()
    {
        // The helper sends SSH_ASKPASS_PROMPT on a line, then the question, and waits for a line.
        m_helper = acceptConnection(m_listener);
        QByteArray received;
        std::array<pollfd, 1> watched{{{m_helper.get(), POLLIN, 0}}};
        while (waitFor(watched, makeDeadline(Seconds(10)), m_context.stop) == WaitResult::Ready &&
               receiveSome(m_helper, received)) {
        }
        const QString style = QString::fromLocal8Bit(received).section('\n', 0, 0);
        const QString question = QString::fromLocal8Bit(received).section('\n', 1).trimmed();
        if (style == "none") {
            if (m_context.prompter)
                m_context.prompter->showNotice(m_host.account(), question);
            return {};
        }
        if (!m_context.canAnswerFor(m_host.account()))
            return loginError::makeSecretRequiredError(m_host);

        const auto reply = m_context.prompter->ask(buildPrompt(style, question), m_context.stop);
        if (!reply)
            return loginError::makeCancelledError(m_host);
        QByteArray line = (m_confirming ? QString("yes") : *reply).toLocal8Bit() + '\n';
        m_sentSecret |= !m_confirming;
        m_encryptedKeyPath =
            question.startsWith("Enter passphrase for key") ? question.section('\'', 1, -2) : QString();
        sendSome(m_helper, line);
        m_helper = {};
        return {};
    }

    Prompt buildPrompt(const QString& style, QString question)
    {
        static const QRegularExpression yesOrNo(R"(\s*\(yes/no(/\[fingerprint\])?\)\?$)");
        static const QRegularExpression accountPrefix(R"(^\(\S+@\S+\) )");
        // ssh prefixes a server's prompts with (user@host), so a server cannot impersonate ssh here.
        m_confirming =
            style == "confirm" || (question.contains(yesOrNo) && !question.contains(accountPrefix));
        // A proxy command's ssh also prompts through this socket, and must not get this account's saved
        // password.
        const bool fromThisHost = !m_host.isOn("proxycommand");
        const Prompt::Kind secret =
            fromThisHost && asksForPassword(question) ? Prompt::Password : Prompt::Secret;
        if (fromThisHost)
            question.remove(accountPrefix);
        if (m_confirming)
            question.replace(yesOrNo, "?");
        const QString lastNotice = std::exchange(m_lastNotice, {});
        const QString preface = lastNotice + '\n' + takeUnreadLines();
        m_lastNotice.clear();
        return {m_confirming ? Prompt::Confirm : secret, m_host.account(),
                (preface.trimmed() + '\n' + question).trimmed(),
                fromThisHost ? m_host.label() : tr("%1 or its proxy").arg(m_host.label())};
    }

    std::unexpected<Error> classifyLoginFailure(const QString& errorOutput)
    {
        static const QRegularExpression fingerprintPattern("SHA256:[A-Za-z0-9+/]+");
        static const QRegularExpression denied(
            R"(Permission denied \((.*)\)|Too many authentication failures)");
        const QString fingerprint = fingerprintPattern.match(errorOutput).captured();
        if (errorOutput.contains("REVOKED HOST KEY") || errorOutput.contains("revoked by file"))
            return loginError::makeRevokedHostKeyError(m_host, fingerprint, errorOutput);
        if (errorOutput.contains("IDENTIFICATION HAS CHANGED"))
            return loginError::makeChangedHostKeyError(m_host, fingerprint, errorOutput);
        if (errorOutput.contains("Host key verification failed"))
            return loginError::makeUnknownHostKeyError(m_host, fingerprint, errorOutput);
        if (const auto match = denied.match(errorOutput); match.hasMatch()) {
            if (!m_encryptedKeyPath.isEmpty())
                return loginError::makeWrongPassphraseError(m_encryptedKeyPath);
            m_refused = m_sentSecret;
            if (m_refused)
                return loginError::makeSecretRejectedError(m_host, errorOutput);
            const bool couldAnswer =
                match.captured(1).contains("password") || match.captured(1).contains("keyboard");
            if (!couldAnswer && match.captured(1).contains("gssapi") &&
                !match.captured(1).contains("publickey"))
                return loginError::makeTicketRequiredError(m_host, errorOutput);
            return (couldAnswer || hasLockedKey(m_host)) && !m_context.isInteractive()
                       ? loginError::makeSecretRequiredError(m_host)
                       : loginError::makeKeysRejectedError(m_host, errorOutput);
        }
        if (m_sentSecret || (errorOutput.contains("Connection closed by") &&
                             !errorOutput.contains("kex_exchange_identification")))
            return loginError::makeDisconnectedError(m_host, m_sentSecret, errorOutput);
        const QString cause = errorOutput.section('\n', -1).section(": ", -1);
        return loginError::makeUnreachableError(
            m_host, cause.isEmpty() ? tr("ssh exited without an error message") : cause, errorOutput);
    }

    const SshHost& m_host;
    const OperationContext& m_context;
    Stream m_ssh;
    Fd m_listener;
    Fd m_helper; // stays open after a declined prompt until ssh exits, or ssh would send an empty password
    QByteArray m_errorOutput;
    qsizetype m_readOffset = 0;
    QString m_lastNotice;
    QString m_encryptedKeyPath; // set if the last prompt was for this key's passphrase
    bool m_confirming = false;
    bool m_sentSecret = false;
    bool m_refused = false;
};

} // namespace

Result<> runOpenSshLogin(const QStringList& command, const SshHost& host, const OperationContext& context)
{
    const QString helper = getHelperProgramPath("batchdeck-askpass");
    if (!QFileInfo(helper).isExecutable())
        return fail(Error::NeedsLogin, tr("%1 is missing, so ssh cannot prompt for credentials.").arg(helper),
                    tr("Reinstall Batchdeck."));
    const auto directory = getRuntimeDirectory();
    if (!directory)
        return fail(directory);
    const QString socket = *directory + "/ask-" + generateToken();
    Fd listener = listenOnSocket(socket);
    if (!listener)
        return fail(Error::Unreachable, tr("Cannot listen on %1: %2.").arg(socket, formatErrno()));
    const auto removeSocket = qScopeGuard([&] { QFile::remove(socket); });

    auto ssh = ChildProcess::start(command, {"SSH_ASKPASS=" + helper, "SSH_ASKPASS_REQUIRE=force",
                                             "BATCHDECK_ASKPASS_SOCKET=" + socket});
    if (!ssh)
        return fail(ssh);
    return AskpassServer(host, context, std::move(*ssh), std::move(listener)).run();
}

} // namespace bd
