#include "backend/ssh/ssh_auth.h"

#include "backend/ssh/login_errors.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace bd {
namespace {

KeyHandle loadPrivateKey(const QString& path, const QString& passphrase = {})
{
    // Without a callback, OpenSSL would prompt on the terminal.
    const auto rejectPrompt = [](const char*, char*, size_t, int, int, void*) { return SSH_ERROR; };
    ssh_key key = nullptr;
    ssh_pki_import_privkey_file(QFile::encodeName(path),
                                passphrase.isEmpty() ? nullptr : passphrase.toUtf8().constData(),
                                rejectPrompt, nullptr, &key);
    return KeyHandle(key);
}

KeyHandle loadPublicKey(const QString& path)
{
    ssh_key key = nullptr;
    ssh_pki_import_pubkey_file(QFile::encodeName(path), &key);
    return KeyHandle(key);
}

class Authentication {
public:
    Authentication(ssh_session session, const SshHost& host, Secrets secrets, const OperationContext& context)
        : m_session(session), m_host(host), m_secrets(secrets), m_context(context)
    {
    }

    Result<> run()
    {
        int status = ssh_userauth_none(m_session, nullptr);
        QStringList rejectedMethods;
        for (int round = 0; status != SSH_AUTH_SUCCESS; ++round) {
            if (status == SSH_AUTH_ERROR || status == SSH_AUTH_AGAIN)
                return makeDisconnectError();
            const Method* method = selectNextMethod(rejectedMethods);
            if (!method || round > 8)
                return makeNoMethodError();
            const Result<int> attempted = (this->*method->attempt)();
            if (!attempted)
                return fail(attempted);
            status = *attempted;
            if (status == SSH_AUTH_DENIED)
                rejectedMethods << method->name;
        }
        return {};
    }

private:
    struct Method {
        const char* name;
        const char* option;
        unsigned bit;
        Result<int> (Authentication::*attempt)();
    };

    [[nodiscard]] const Method* selectNextMethod(const QStringList& rejectedMethods) const
    {
        static const std::vector<Method> methods{
            {"gssapi-with-mic", "gssapiauthentication", SSH_AUTH_METHOD_GSSAPI_MIC,
             &Authentication::authenticateWithKerberos},
            {"publickey", "pubkeyauthentication", SSH_AUTH_METHOD_PUBLICKEY,
             &Authentication::authenticateWithKeys},
            {"keyboard-interactive", "kbdinteractiveauthentication", SSH_AUTH_METHOD_INTERACTIVE,
             &Authentication::authenticateInteractively},
            {"password", "passwordauthentication", SSH_AUTH_METHOD_PASSWORD,
             &Authentication::authenticateWithPassword},
        };
        const QStringList order = m_host.option("preferredauthentications").split(',', Qt::SkipEmptyParts);
        const auto offered = unsigned(ssh_userauth_list(m_session, nullptr));
        const Method* best = nullptr;
        for (const Method& method : methods) {
            const bool usable = (offered & method.bit) && m_host.isOn(method.option) &&
                                !rejectedMethods.contains(method.name) &&
                                (order.isEmpty() || order.contains(method.name));
            if (usable && (!best || order.indexOf(method.name) < order.indexOf(best->name)))
                best = &method;
        }
        return best;
    }

    [[nodiscard]] std::unexpected<Error> makeDisconnectError() const
    {
        const QString errorText = QString::fromUtf8(ssh_get_error(m_session));
        if (errorText.contains("Too many authentication failures"))
            return loginError::makeKeysRejectedError(m_host, errorText);
        return loginError::makeDisconnectedError(m_host, m_sentSecret, errorText);
    }

    [[nodiscard]] std::unexpected<Error> makeNoMethodError() const
    {
        if (m_shouldRetryWithOpenSsh)
            return loginError::makeOpenSshRequiredError();
        if (ssh_userauth_list(m_session, nullptr) == SSH_AUTH_METHOD_GSSAPI_MIC)
            return loginError::makeTicketRequiredError(m_host);
        return loginError::makeKeysRejectedError(
            m_host,
            tr("Tried: %1").arg(m_triedKeys.isEmpty() ? tr("no key was found") : m_triedKeys.join(", ")));
    }

    [[nodiscard]] Result<> checkCanPrompt() const
    {
        const bool canAnswer = m_context.canAnswerFor(m_host.account());
        if (m_shouldRetryWithOpenSsh || (canAnswer && m_secrets == Secrets::LeaveToOpenSsh))
            return loginError::makeOpenSshRequiredError();
        return canAnswer ? Result<>() : loginError::makeSecretRequiredError(m_host);
    }

    Result<QString> promptUser(Prompt::Kind kind, const QString& text)
    {
        if (auto allowed = checkCanPrompt(); !allowed)
            return fail(allowed);
        const auto answer =
            m_context.prompter->ask({kind, m_host.account(), text, m_host.label()}, m_context.stop);
        if (!answer)
            return loginError::makeCancelledError(m_host);
        m_sentSecret = true;
        return *answer;
    }

    // Trying another method after a rejected secret would count as a second failure at the site.
    [[nodiscard]] Result<int> failIfDenied(int status) const
    {
        if (status != SSH_AUTH_DENIED)
            return status;
        m_context.prompter->loginEnded(m_host.account(), Prompter::Refused);
        return loginError::makeSecretRejectedError(m_host);
    }

    Result<int> authenticateWithKerberos()
    {
        const int delegate = m_host.isOn("gssapidelegatecredentials") ? 1 : 0;
        ssh_options_set(m_session, SSH_OPTIONS_GSSAPI_DELEGATE_CREDENTIALS, &delegate);
        return ssh_userauth_gssapi(m_session);
    }

    Result<int> authenticateWithKeys()
    {
        QStringList locked;
        for (const QString& path : m_host.paths("identityfile")) {
            if (!QFileInfo::exists(path) && !QFileInfo::exists(path + ".pub"))
                continue;
            m_triedKeys << path;
            if (const KeyHandle key = loadPrivateKey(path); !key)
                locked << path;
            else if (const int status = offerKey(key.get(), path); status != SSH_AUTH_DENIED)
                return status;
        }
        const bool hasAgent = !m_host.agentSocket().isEmpty();
        if (hasAgent && !m_host.isOn("identitiesonly")) {
            m_triedKeys << tr("the SSH agent");
            ssh_options_set(m_session, SSH_OPTIONS_IDENTITY_AGENT,
                            QFile::encodeName(m_host.agentSocket()).constData());
            if (const int status = ssh_userauth_agent(m_session, nullptr); status != SSH_AUTH_DENIED)
                return status;
        }
        for (const QString& path : locked) {
            if (auto status = offerLockedKey(path, hasAgent); status != int(SSH_AUTH_DENIED))
                return status;
        }
        return SSH_AUTH_DENIED;
    }

    [[nodiscard]] QStringList findCertificates(const QString& path) const
    {
        QStringList files = m_host.paths("certificatefile") << path + "-cert.pub";
        files.removeIf([](const QString& file) { return !QFileInfo::exists(file); });
        return files;
    }

    int offerKey(ssh_key key, const QString& path)
    {
        const int status = ssh_userauth_publickey(m_session, nullptr, key);
        // libssh 0.10 cannot pair certificates of every type with their keys.
        m_shouldRetryWithOpenSsh |= status == SSH_AUTH_DENIED && !findCertificates(path).isEmpty();
        return status;
    }

    Result<int> offerLockedKey(const QString& path, bool hasAgent)
    {
        const KeyHandle publicKey = loadPublicKey(path + ".pub");
        const bool hardware =
            publicKey && QByteArray(ssh_key_type_to_char(ssh_key_type(publicKey.get()))).startsWith("sk-");
        if (!publicKey || hardware || !findCertificates(path).isEmpty()) {
            m_shouldRetryWithOpenSsh = true;
            return SSH_AUTH_DENIED;
        }
        if (const int probeStatus = ssh_userauth_try_publickey(m_session, nullptr, publicKey.get());
            probeStatus != SSH_AUTH_SUCCESS)
            return probeStatus;
        // The agent may hold it unlocked, but libssh cannot pick one key from an agent.
        if (hasAgent && m_host.isOn("identitiesonly"))
            return loginError::makeOpenSshRequiredError();

        const auto passphrase = promptUser(Prompt::Secret, tr("Passphrase for the key %1:").arg(path));
        if (!passphrase)
            return fail(passphrase);
        const KeyHandle key = loadPrivateKey(path, *passphrase);
        return key ? Result<int>(offerKey(key.get(), path)) : loginError::makeWrongPassphraseError(path);
    }

    Result<int> authenticateInteractively()
    {
        // Checked before the exchange starts, since some sites send a push notification immediately.
        if (auto allowed = checkCanPrompt(); !allowed)
            return fail(allowed);
        bool hasPrompted = false;
        int status = ssh_userauth_kbdint(m_session, nullptr, nullptr);
        for (; status == SSH_AUTH_INFO; status = ssh_userauth_kbdint(m_session, nullptr, nullptr)) {
            QString preface = (QString::fromUtf8(ssh_userauth_kbdint_getname(m_session)) + '\n' +
                               QString::fromUtf8(ssh_userauth_kbdint_getinstruction(m_session)))
                                  .trimmed();
            const auto count = unsigned(ssh_userauth_kbdint_getnprompts(m_session));
            if (count == 0 && !preface.isEmpty())
                m_context.prompter->showNotice(m_host.account(), preface);
            for (unsigned i = 0; i < count; ++i) {
                char echo = 0;
                const QString question =
                    QString::fromUtf8(ssh_userauth_kbdint_getprompt(m_session, i, &echo));
                const Prompt::Kind hidden = asksForPassword(question) ? Prompt::Password : Prompt::Secret;
                const auto text = promptUser(echo ? Prompt::Visible : hidden,
                                             (std::exchange(preface, {}) + '\n' + question).trimmed());
                if (!text)
                    return fail(text);
                ssh_userauth_kbdint_setanswer(m_session, i, text->toUtf8().constData());
                hasPrompted = true;
            }
        }
        return hasPrompted ? failIfDenied(status) : status;
    }

    Result<int> authenticateWithPassword()
    {
        return promptUser(Prompt::Password, tr("Password:")).and_then([this](const QString& password) {
            return failIfDenied(ssh_userauth_password(m_session, nullptr, password.toUtf8().constData()));
        });
    }

    ssh_session m_session;
    const SshHost& m_host;
    Secrets m_secrets;
    const OperationContext& m_context;
    QStringList m_triedKeys;
    bool m_sentSecret = false;
    bool m_shouldRetryWithOpenSsh = false;
};

} // namespace

Result<> authenticate(ssh_session session, const SshHost& host, Secrets secrets,
                      const OperationContext& context)
{
    auto result = Authentication(session, host, secrets, context).run();
    if (context.prompter)
        context.prompter->loginEnded(host.account(), result ? Prompter::Accepted : Prompter::Interrupted);
    return result;
}

bool hasLockedKey(const SshHost& host)
{
    return std::ranges::any_of(host.paths("identityfile"), [](const QString& path) {
        return QFileInfo::exists(path) && !loadPrivateKey(path);
    });
}

bool asksForPassword(const QString& question)
{
    // "One-time password", "New password" and "Password + token" must not match.
    static const QRegularExpression pattern(R"(^(\(\S+\) )?(\S+@\S+'s )?password( for \S+)?:?$)",
                                            QRegularExpression::CaseInsensitiveOption);
    return pattern.match(question.trimmed()).hasMatch();
}

} // namespace bd
