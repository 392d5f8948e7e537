#include "backend/ssh/host_keys.h"

#include "backend/platform/child_process.h"
#include "backend/ssh/login_errors.h"
#include "core/logging.h"
#include "core/random_token.h"

#include <QDir>
#include <QMessageAuthenticationCode>

namespace bd {
namespace {

QString getServerKey(ssh_session session)
{
    ssh_key raw = nullptr;
    ssh_get_server_publickey(session, &raw);
    const KeyHandle key(raw);
    char* base64 = nullptr;
    if (!key || ssh_pki_export_pubkey_base64(raw, &base64) != SSH_OK)
        return {};
    QString text = QString(ssh_key_type_to_char(ssh_key_type(raw))) + ' ' + base64;
    ssh_string_free_char(base64);
    return text;
}

QString computeFingerprint(const QString& key)
{
    const QByteArray blob = QByteArray::fromBase64(key.section(' ', 1).toLatin1());
    return "SHA256:" + QCryptographicHash::hash(blob, QCryptographicHash::Sha256)
                           .toBase64(QByteArray::OmitTrailingEquals);
}

// The form that HashKnownHosts writes: |1|salt|HMAC-SHA1(salt, name).
QString hashHostName(const QString& name)
{
    const QByteArray salt = QCryptographicHash::hash(generateToken().toLatin1(), QCryptographicHash::Sha1);
    return "|1|" + salt.toBase64() + '|' +
           QMessageAuthenticationCode::hash(name.toUtf8(), salt, QCryptographicHash::Sha1).toBase64();
}

bool hasKeyOfType(const QStringList& keys, const QString& type)
{
    return std::ranges::any_of(keys, [&](const QString& key) { return key.startsWith(type + ' '); });
}

} // namespace

Result<KnownHostKeys> KnownHostKeys::lookUp(const SshHost& host, const std::stop_token& stop)
{
    KnownHostKeys keys(host);
    auto found = keys.findKeys(host.nameInKnownHosts(), stop);
    if (found)
        keys.m_knownKeys = *found;
    // OpenSSH also trusts a key that is listed for the same host without a port.
    if (found && found->isEmpty() && host.nameInKnownHosts().startsWith('[')) {
        found = keys.findKeys(host.name(), stop);
        keys.m_knownKeysWithoutPort = getValueOr(found);
    }
    return found.transform([&](const QStringList&) { return keys; });
}

Result<QStringList> KnownHostKeys::findKeys(const QString& name, const std::stop_token& stop)
{
    QStringList plainKeys;
    for (const QString& file : m_host.paths("userknownhostsfile") + m_host.paths("globalknownhostsfile")) {
        if (QFileInfo(file).size() == 0)
            continue;
        const auto reply =
            runProgram({"ssh-keygen", "-F", name, "-f", file}, makeDeadline(Seconds(30)), stop);
        if (!reply)
            return fail(reply);
        for (const QString& line : QString::fromUtf8(reply->out).split('\n', Qt::SkipEmptyParts)) {
            const QStringList fields = line.simplified().split(' ');
            if (fields.first() == "@cert-authority")
                m_hasAuthority = true;
            else if (fields.first() == "@revoked")
                m_revokedKeys << fields.mid(2, 2).join(' ');
            else if (!line.startsWith('#'))
                plainKeys << fields.mid(1, 2).join(' ');
        }
    }
    return plainKeys;
}

QStringList KnownHostKeys::preferredAlgorithms() const
{
    QStringList algorithms = m_host.option("hostkeyalgorithms").split(',');
    algorithms.removeIf([](const QString& name) { return name.contains("-cert-") || name.contains("sk-"); });
    std::stable_partition(algorithms.begin(), algorithms.end(), [this](const QString& name) {
        return hasKeyOfType(m_knownKeys + m_knownKeysWithoutPort, name.startsWith("rsa-") ? "ssh-rsa" : name);
    });
    return algorithms;
}

Result<> KnownHostKeys::verify(ssh_session session, const OperationContext& context) const
{
    const QString key = getServerKey(session);
    if (key.isEmpty())
        return loginError::makeUnreachableError(m_host, tr("it sent no host key"));
    const QString fingerprint = computeFingerprint(key);
    if (m_revokedKeys.contains(key))
        return loginError::makeRevokedHostKeyError(m_host, fingerprint);
    if (m_knownKeys.contains(key) || m_knownKeysWithoutPort.contains(key))
        return {};
    // The known key types were requested first, so a key of another type also counts as a change.
    if (!m_knownKeys.isEmpty())
        return loginError::makeChangedHostKeyError(m_host, fingerprint);

    const QString policy = m_host.option("stricthostkeychecking");
    if (policy == "true" || (policy == "ask" && !context.isInteractive()))
        return loginError::makeUnknownHostKeyError(m_host, fingerprint);
    if (policy == "ask") {
        const QString text =
            tr("This is the first connection to %1. Its %2 host key has this fingerprint:\n\n%3\n\n"
               "Accept it only if it matches the one that the site publishes.")
                .arg(m_host.label(), key.section(' ', 0, 0), fingerprint);
        if (!context.prompter->ask({Prompt::Confirm, m_host.account(), text, m_host.label()}, context.stop))
            return loginError::makeCancelledError(m_host);
    }
    return saveKey(key);
}

Result<> KnownHostKeys::saveKey(const QString& key) const
{
    QFile file(m_host.paths("userknownhostsfile").value(0, "/dev/null"));
    QDir().mkdir(QFileInfo(file).path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    const QString name =
        m_host.isOn("hashknownhosts") ? hashHostName(m_host.nameInKnownHosts()) : m_host.nameInKnownHosts();
    if (file.open(QIODevice::ReadWrite | QIODevice::Append)) {
        const bool unfinishedLine = file.size() > 0 && file.seek(file.size() - 1) && file.read(1) != "\n";
        if (file.write(((unfinishedLine ? "\n" : "") + name + ' ' + key + '\n').toUtf8()) > 0 && file.flush())
            return {};
    }
    return fail(Error::NeedsLogin,
                tr("Cannot save the host key in %1: %2.").arg(file.fileName(), file.errorString()),
                tr("Make that file writable."));
}

} // namespace bd
