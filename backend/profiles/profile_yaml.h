#pragma once

#include "backend/profiles/fields.h"
#include "core/yaml_entries.h"

#include <QJsonObject>

namespace bd {

inline constexpr int profileFormat = 1;

// These three functions are also used for job files.
std::unexpected<Error> failAtEntry(const YamlEntry& entry, const QString& key, const QString& message,
                                   const QString& hint = {});
[[nodiscard]] Result<QStringList> readFieldValues(const Field& field, const YamlEntry& entry);
[[nodiscard]] Result<> checkFormat(const YamlEntry& root, int format);

[[nodiscard]] Result<Profile> profileFromYaml(const QByteArray& bytes);
QByteArray profileToYaml(const Profile& profile);
// Parses an exported file: one profile, or several under "profiles". Fails if any is invalid.
[[nodiscard]] Result<std::vector<Profile>> profilesFromTree(const YamlEntry& root);
QByteArray profilesToYaml(const std::vector<Profile>& profiles);
// Returns the same tree as the YAML, without the keys that this version does not use.
QJsonObject profileToJson(const Profile& profile);

} // namespace bd
