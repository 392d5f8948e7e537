#pragma once

#include "backend/model/profile.h"

#include <QDir>

namespace bd {

struct StoredProfile {
    QString name;
    QString path;
    std::optional<QByteArray> bytes; // the file as it was read; none for the built-in profile
    Result<Profile> profile;         // an error if the file is invalid

    // Returns a warning that lists the keys that this version ignores; empty if there are none.
    [[nodiscard]] QString warning() const;
    bool operator==(const StoredProfile& other) const { return path == other.path && bytes == other.bytes; }
};

// Manages the directory of NAME.yaml files and the default profile's name.
class ProfileStore {
public:
    explicit ProfileStore(const QString& configDirectory) : m_config(configDirectory) {}

    [[nodiscard]] QString directory() const { return m_config.filePath("profiles"); }

    // Returns the built-in profile, then the others by name, including those with invalid files.
    [[nodiscard]] std::vector<StoredProfile> list() const;
    // Returns the profile `name`, or the default profile if `name` is empty. Fails if it does not exist.
    [[nodiscard]] Result<StoredProfile> find(const QString& name) const;
    [[nodiscard]] Result<Profile> load(const QString& name) const;

    [[nodiscard]] Result<> create(const Profile& profile) const;
    // Replaces `original` with `profile`, renaming it if the names differ. Fails if the file is invalid or
    // has changed since `original` was read. Returns a notice for the user, which is empty unless comments
    // were dropped.
    [[nodiscard]] Result<QString> update(const StoredProfile& original, const Profile& profile) const;
    [[nodiscard]] Result<> remove(const QString& name) const;

    [[nodiscard]] QString defaultName() const;
    [[nodiscard]] Result<> setDefault(const QString& name) const;

private:
    [[nodiscard]] QStringList names() const;
    [[nodiscard]] StoredProfile read(const QString& name) const;

    QDir m_config;
};

} // namespace bd
