#include "backend/services/export.h"

#include "backend/profiles/fields.h"
#include "backend/profiles/privacy.h"
#include "backend/ssh/ssh_config.h"

#include <QDir>
#include <QRegularExpression>

namespace bd {
namespace {

void applyResolvedRoute(ConnectionSettings& connection, const SshRoute& route)
{
    QStringList jumpHosts;
    for (const SshHost& jumpHost : std::span(route).first(route.size() - 1)) {
        const QString name = jumpHost.name().contains(':') ? '[' + jumpHost.name() + ']' : jumpHost.name();
        jumpHosts << (jumpHost.port() == 22 ? name : name + ':' + jumpHost.option("port"));
    }
    connection.host = route.back().name();
    connection.port = route.back().port() == 22 ? std::nullopt : std::optional(route.back().port());
    connection.jump = jumpHosts.join(',');
}

// The replacements for the home directory and the user name in one kind of text, and a pattern for the parts
// of that text that are not expanded.
struct Substitutions {
    QString home;
    QString user;
    QString literal = "(*FAIL)";
};

QString replaceUserPaths(QString text, const QStringList& homes, const QString& user,
                         const Substitutions& substitutions)
{
    const auto replace = [&](const char* before, const QString& word, const QString& replacement) {
        text.replace(QRegularExpression(substitutions.literal + "(*SKIP)(*FAIL)|" + before +
                                        QRegularExpression::escape(word) + R"((?![\w.-]))"),
                     replacement);
    };
    for (const QString& directory : homes)
        replace(R"((?<![\w./-]))", directory, substitutions.home);
    if (!user.isEmpty())
        replace("(?<=/)", user, substitutions.user);
    return text;
}

} // namespace

Result<Export> Export::create(const Profile& profile, const std::stop_token& stop)
{
    Export exported;
    Profile portable = profile;
    QString user = qEnvironmentVariable("USER");
    QStringList homes{QDir::homePath()};
    if (!profile.connection.isLocal()) {
        ConnectionSettings connection = profile.connection;
        connection.identityFile.clear(); // a missing key file is irrelevant here
        const auto route = resolveRoute(connection, stop);
        if (!route)
            return fail(route);
        applyResolvedRoute(portable.connection, *route);
        user = route->back().option("user");
        homes << "/home/" + user << "/users/" + user;
        if (route->front().isOn("proxycommand"))
            exported.m_warning =
                tr("Your SSH configuration reaches %1 through a ProxyCommand, which colleagues "
                   "must set up themselves.")
                    .arg(profile.name);
    }

    exported.m_base = {
        .name = profile.name,
        .connection = {.transport = portable.connection.transport, .host = portable.connection.host},
        .scheduler = {.type = profile.scheduler.type}};
    for (const Field& field : fields()) {
        QStringList values = field.get(exported.m_base).isEmpty() ? field.get(portable) : QStringList();
        for (QString& value : values) {
            if (field.isRemotePath() || field.key == "job.conda")
                value = replaceUserPaths(value, homes, user, {"~", "$USER"});
            else if (field.type == Field::CommandLine)
                value = replaceUserPaths(value, homes, user, {"~", "$USER", R"((?<!\S)[^/~\s'"]\S*)"});
            else if (field.type == Field::LocalFiles)
                value = replaceUserPaths(value, {QDir::homePath()}, {}, {"~"});
            else if (field.type == Field::Script)
                value = replaceUserPaths(value, homes, user, {"${HOME}", "${USER}", R"('[^'\n]*')"});
        }
        for (const SettingPart& part : splitSetting(field, values, user))
            exported.items.push_back({field.key, part.values, !part.isPrivate, part.lineNumber});
    }
    exported.m_unknown = profile.unknown;
    for (const UnknownEntry& entry : profile.unknown)
        exported.items.push_back({entry.dottedKey(), {entry.yaml}});
    return exported;
}

void Export::include(const QString& key)
{
    for (Item& item : items)
        item.included |= item.key == key || item.key.endsWith('.' + key) || item.key.startsWith(key + '.');
}

Profile Export::result() const
{
    Profile profile = m_base;
    for (const Item& item : items) {
        const Field* field = findField(item.key);
        if (item.included && field)
            std::ignore = field->set(profile, joinSetting(*field, field->get(profile) + item.values));
        else if (item.included)
            profile.unknown << *std::ranges::find(m_unknown, item.key, &UnknownEntry::dottedKey);
    }
    return profile;
}

QString Export::notice() const
{
    QStringList keys;
    for (const Item& item : items) {
        const Field* field = findField(item.key);
        static const QRegularExpression optionName(R"(^(--[a-z-]+(?==|$)|-\w))");
        const QString& value = item.values.first();
        const QString part = item.lineNumber > 0               ? tr("line %1").arg(item.lineNumber)
                             : !field || !field->isList()      ? QString()
                             : field->type == Field::Variables ? value.section('=', 0, 0).left(24)
                                                               : optionName.match(value).captured();
        if (!item.included)
            keys << (part.isEmpty() ? item.key : QString(item.key + " (" + part + ')'));
    }
    keys.removeDuplicates();
    const QString omissionNotice =
        keys.isEmpty() ? QString() : tr("Omitted from %1: %2.").arg(name(), keys.join(", "));
    return (omissionNotice + ' ' + m_warning).trimmed();
}

Profile restoreSshAlias(Profile incoming, const ProfileStore& profiles, const std::stop_token& stop)
{
    const auto existing = profiles.load(incoming.name);
    const auto exported =
        existing.and_then([&](const Profile& profile) { return Export::create(profile, stop); });
    if (!exported)
        return incoming;
    const auto address = [](auto& connection) {
        return std::tie(connection.host, connection.port, connection.jump);
    };
    if (const Profile resolved = exported->result();
        address(resolved.connection) == address(incoming.connection))
        address(incoming.connection) = address(existing->connection);
    return incoming;
}

} // namespace bd
