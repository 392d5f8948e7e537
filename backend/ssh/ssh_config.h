#pragma once

#include "backend/model/profile.h"

#include <QHash>
#include <span>
#include <stop_token>

namespace bd {

// One host's settings as `ssh -G` resolves them; libssh reads those files differently.
struct SshHost {
    QString alias;
    bool isJumpHost = false;
    QStringList sshArguments; // the ssh arguments that produced these settings, without the alias
    QHash<QString, QStringList> options;

    // Returns the first value of `key`; empty if it is "none".
    [[nodiscard]] QString option(const QString& key) const;
    [[nodiscard]] bool isOn(const QString& key) const;
    // Returns the paths in option `key`, with ~ and %-tokens expanded.
    [[nodiscard]] QStringList paths(const QString& key) const;
    [[nodiscard]] QString expandTokens(const QString& text) const;

    [[nodiscard]] QString name() const { return option("hostname"); }
    [[nodiscard]] int port() const { return option("port").toInt(); }
    [[nodiscard]] QString account() const { return option("user") + '@' + name() + ':' + option("port"); }
    [[nodiscard]] Seconds connectTimeout() const
    {
        return Seconds(isOn("connecttimeout") ? option("connecttimeout").toInt() : 15);
    }
    [[nodiscard]] QString agentSocket() const;
    [[nodiscard]] QString nameInKnownHosts() const;
    // Returns the hop's name for error messages.
    [[nodiscard]] QString label() const;
};

// Long enough for the user to approve a push notification on a phone.
inline constexpr Seconds loginTimeout(180);

// The jump hosts in order, then the cluster.
using SshRoute = std::vector<SshHost>;

[[nodiscard]] Result<SshRoute> resolveRoute(const ConnectionSettings& settings, const std::stop_token& stop);
// Returns a key that is equal for routes that can share one login.
QString makeRouteKey(std::span<const SshHost> route);

} // namespace bd
