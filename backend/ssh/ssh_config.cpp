#include "backend/ssh/ssh_config.h"

#include "backend/platform/account.h"
#include "backend/platform/child_process.h"
#include "core/files.h"

#include <QDir>
#include <QRegularExpression>
#include <array>

namespace bd {
namespace {

constexpr size_t maxJumpHosts = 8;

Result<QString> resolveReadableFile(const QString& path, const QString& description)
{
    QString fullPath = resolveLocalPath(path);
    if (QFileInfo(fullPath).isReadable() && !QFileInfo(fullPath).isDir())
        return fullPath;
    return fail(Error::BadInput, tr("%1 %2 does not exist or cannot be read.").arg(description, fullPath),
                tr("Correct the profile’s connection settings."));
}

Result<SshHost> resolveHost(const QString& alias, const QStringList& arguments, const QString& jump,
                            const std::stop_token& stop)
{
    QStringList command = QStringList{"ssh", "-G", "-T"} + arguments;
    if (!jump.isEmpty())
        command << "-J" << jump;
    const auto reply = runProgram(command << "--" << alias, makeDeadline(Seconds(30)), stop);
    if (!reply)
        return fail(reply);
    if (reply->status != 0) {
        return fail(Error::BadInput,
                    tr("OpenSSH cannot read its settings for %1: %2")
                        .arg(alias, reply->combinedOutput().section('\n', 0, 0).trimmed()),
                    tr("Fix your SSH configuration."), reply->combinedOutput());
    }
    SshHost host{.alias = alias, .sshArguments = arguments};
    for (const QString& line : QString::fromLocal8Bit(reply->out).split('\n', Qt::SkipEmptyParts))
        host.options[line.section(' ', 0, 0)] << line.section(' ', 1);
    return host;
}

Result<> prependJumpHosts(SshRoute& route, const QStringList& configArguments, const std::stop_token& stop)
{
    static const QRegularExpression hop(R"(^(?:ssh://)?(?:(.+)@)?(?:\[(.+)\]|([^:]+))(?::(\d+))?$)");
    // As with ssh -J, only the first jump host of a list is reached through its own jump hosts.
    for (QStringList hops;
         !(hops = route.front().option("proxyjump").split(',', Qt::SkipEmptyParts)).isEmpty();) {
        while (!hops.isEmpty()) {
            if (route.size() > maxJumpHosts) {
                return fail(Error::BadInput,
                            tr("The route to %1 has more than %2 jump hosts.")
                                .arg(route.back().alias)
                                .arg(maxJumpHosts),
                            tr("Check for a ProxyJump that also applies to the jump host itself."));
            }
            const auto match = hop.match(route.front().expandTokens(hops.takeLast()));
            QStringList arguments = configArguments;
            if (!match.captured(1).isEmpty())
                arguments << "-l" << match.captured(1);
            if (!match.captured(4).isEmpty())
                arguments << "-p" << match.captured(4);
            auto jumpHost = resolveHost(match.captured(2) + match.captured(3), arguments, {}, stop);
            if (!jumpHost)
                return fail(jumpHost);
            jumpHost->isJumpHost = true;
            route.insert(route.begin(), *jumpHost);
        }
    }
    return {};
}

} // namespace

QString SshHost::option(const QString& key) const
{
    const QString value = options.value(key).value(0);
    return value == "none" ? QString() : value;
}

bool SshHost::isOn(const QString& key) const
{
    const QString value = option(key);
    return !value.isEmpty() && value != "no" && value != "false" && value != "0";
}

QStringList SshHost::paths(const QString& key) const
{
    // Several paths share a line without quotes, so only the start of another path ends one.
    static const QRegularExpression separator(" (?=[/~])");
    QStringList found;
    for (const QString& line : options.value(key)) {
        for (const QString& path : line.split(separator))
            found << expandTokens(path.startsWith("~/") ? "%d" + path.mid(1) : path);
    }
    found.removeAll("none");
    return found;
}

QString SshHost::expandTokens(const QString& text) const
{
    if (!text.contains('%'))
        return text;
    const auto [userId, localUser, home] = getLocalAccount();
    const QString keyAlias = option("hostkeyalias");
    const QHash<QChar, QString> tokens{
        {'%', "%"},
        {'d', home},
        {'h', name()},
        {'i', QString::number(userId)},
        {'k', keyAlias.isEmpty() ? alias : keyAlias},
        {'l', QSysInfo::machineHostName()},
        {'L', QSysInfo::machineHostName().section('.', 0, 0)},
        {'n', alias},
        {'p', option("port")},
        {'r', option("user")},
        {'u', localUser},
    };
    QString expanded;
    for (qsizetype i = 0; i < text.size(); ++i) {
        const bool isToken = text[i] == '%' && i + 1 < text.size() && tokens.contains(text[i + 1]);
        expanded += isToken ? tokens[text[++i]] : text[i];
    }
    return expanded;
}

QString SshHost::agentSocket() const
{
    const QString setting = options.value("identityagent").value(0, "SSH_AUTH_SOCK");
    if (setting == "SSH_AUTH_SOCK" || setting.startsWith('$'))
        return qEnvironmentVariable(setting.section('$', -1).toLocal8Bit());
    return paths("identityagent").value(0);
}

QString SshHost::nameInKnownHosts() const
{
    if (!option("hostkeyalias").isEmpty())
        return option("hostkeyalias");
    return port() == 22 ? name() : '[' + name() + "]:" + option("port");
}

QString SshHost::label() const
{
    return isJumpHost ? tr("the jump host %1").arg(alias) : alias;
}

Result<SshRoute> resolveRoute(const ConnectionSettings& settings, const std::stop_token& stop)
{
    QStringList configArguments;
    if (!settings.sshConfig.isEmpty()) {
        const auto file = resolveReadableFile(settings.sshConfig, tr("The SSH configuration"));
        if (!file)
            return fail(file);
        configArguments = {"-F", *file};
    }
    QStringList arguments = configArguments;
    if (!settings.identityFile.isEmpty()) {
        const auto file = resolveReadableFile(settings.identityFile, tr("The key file"));
        if (!file)
            return fail(file);
        arguments << "-i" << *file << "-o"
                  << "IdentitiesOnly=yes";
    }
    if (!settings.user.isEmpty())
        arguments << "-l" << settings.user;
    if (settings.port)
        arguments << "-p" << QString::number(*settings.port);

    const auto cluster = resolveHost(settings.host, arguments, settings.jump, stop);
    if (!cluster)
        return fail(cluster);
    SshRoute route{*cluster};
    return prependJumpHosts(route, configArguments, stop).transform([&] { return route; });
}

QString makeRouteKey(std::span<const SshHost> route)
{
    QStringList parts{route.front().expandTokens(route.front().option("proxycommand"))};
    for (const SshHost& host : route)
        parts << host.account();
    return parts.join('\n');
}

} // namespace bd
