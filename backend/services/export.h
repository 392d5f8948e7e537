#pragma once

#include "backend/profiles/profile_store.h"

#include <stop_token>

namespace bd {

// A profile prepared for sharing: an SSH alias is replaced with the real host, port and jump hosts, and the
// user's name in a path with ~ or $USER.
class Export {
public:
    // Creates the export of `profile`. Reads the SSH configuration without connecting, and fails if the route
    // cannot be resolved.
    [[nodiscard]] static Result<Export> create(const Profile& profile, const std::stop_token& stop);

    struct Item {
        QString key;        // a field's key
        QStringList values; // of one SettingPart
        bool included = false;
        int lineNumber = 0;
    };
    // Initially, only the items that are known not to be private are included.
    std::vector<Item> items;

    [[nodiscard]] QString name() const { return m_base.name; }
    // Includes every item under `key`, which is a field or a section, such as job.environment.
    void include(const QString& key);
    [[nodiscard]] Profile result() const;
    // Returns a message that lists the omitted keys, without their values, and any ProxyCommand warning;
    // empty if there is neither.
    [[nodiscard]] QString notice() const;

private:
    Profile m_base; // the required settings
    QList<UnknownEntry> m_unknown;
    QString m_warning;
};

// Returns `incoming` with the SSH alias of the stored profile of the same name, if that alias resolves to the
// same host. The alias may supply the user name and key.
Profile restoreSshAlias(Profile incoming, const ProfileStore& profiles, const std::stop_token& stop);

} // namespace bd
