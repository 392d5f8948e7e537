#include "backend/profiles/profile_yaml.h"

#include "backend/profiles/fields.h"
#include "core/yaml_entries.h"

#include <QJsonArray>
#include <QSet>

namespace bd {
namespace {

const QStringList& getSections()
{
    static const QStringList all = [] {
        QStringList found;
        for (const Field& field : fields())
            found << field.section();
        found.removeDuplicates();
        return found;
    }();
    return all;
}

QString makeDottedKey(const QString& section, const QString& key)
{
    return section.isEmpty() ? key : section + '.' + key;
}

class ProfileReader {
public:
    Profile profile;

    Result<> read(const YamlEntry& mapping, const QString& section)
    {
        for (const YamlEntry& entry : mapping.children) {
            if (auto result = readEntry(entry, section); !result)
                return result;
        }
        return {};
    }

private:
    Result<> readEntry(const YamlEntry& entry, const QString& section)
    {
        const QString key = makeDottedKey(section, entry.key.trimmed().toLower());
        if (const int previousLine = m_lines.value(key))
            return failAtEntry(entry, key, tr("It is already set on line %1.").arg(previousLine));
        m_lines[key] = entry.line;

        if (key == "format")
            return {};
        if (const Field* field = findField(key)) {
            const auto setResult = readFieldValues(*field, entry).and_then([&](const QStringList& values) {
                return field->set(profile, values);
            });
            return setResult ? setResult
                             : failAtEntry(entry, key, setResult.error().message, setResult.error().hint);
        }
        if (!key.isEmpty() && getSections().contains(key)) {
            if (entry.shape != YamlEntry::Mapping && entry.shape != YamlEntry::Empty)
                return failAtEntry(entry, key, tr("It must be a section."),
                                   tr("Put its keys on indented lines below it."));
            return read(entry, key);
        }
        // A probable typo is an error, because ignoring it could submit a job with the wrong settings.
        QString nearest = findNearestKey(key);
        for (const YamlEntry& child : entry.children) {
            if (nearest.isEmpty())
                nearest = findNearestKey(makeDottedKey(key, child.key.toLower())).section('.', 0, 0);
        }
        if (!nearest.isEmpty())
            return failAtEntry(entry, key, tr("There is no such key."), tr("Did you mean %1?").arg(nearest));
        profile.unknown.append({section, entry.key, formatYamlFlow(entry)});
        return {};
    }

    QHash<QString, int> m_lines;
};

QString toYamlValue(const Field& field, const QStringList& values)
{
    if (field.type == Field::Number || field.type == Field::Switch)
        return values.first();
    if (!field.isList())
        return quoteYamlString(values.first());
    const bool mapping = field.type == Field::Variables;
    YamlEntry entry{.shape = mapping ? YamlEntry::Mapping : YamlEntry::Sequence};
    for (const QString& value : values) {
        entry.children.push_back({.key = value.section('=', 0, 0),
                                  .shape = YamlEntry::Scalar,
                                  .text = mapping ? value.section('=', 1) : value});
    }
    return formatYamlFlow(entry);
}

QJsonValue toJsonValue(const Field& field, const QStringList& values)
{
    if (field.type == Field::Number)
        return values.first().toInt();
    if (field.type == Field::Switch)
        return values.first() == "true";
    if (field.isList() && field.type != Field::Variables)
        return QJsonArray::fromStringList(values);
    if (field.type != Field::Variables)
        return values.first();
    QJsonObject variables;
    for (const QString& value : values)
        variables[value.section('=', 0, 0)] = value.section('=', 1);
    return variables;
}

Result<Profile> profileFromTree(const YamlEntry& root)
{
    if (root.shape != YamlEntry::Mapping)
        return fail(Error::BadInput, tr("The file has no “key: value” lines."));
    ProfileReader reader;
    if (auto result = checkFormat(root, profileFormat).and_then([&] { return reader.read(root, {}); });
        !result)
        return fail(result);
    if (const auto problems = checkCrossFieldRules(reader.profile); !problems.empty())
        return std::unexpected(problems.front().error);
    std::ranges::stable_sort(reader.profile.unknown, {}, &UnknownEntry::section);
    return reader.profile;
}

} // namespace

std::unexpected<Error> failAtEntry(const YamlEntry& entry, const QString& key, const QString& message,
                                   const QString& hint)
{
    return fail(Error::BadInput, tr("Line %1, %2: %3").arg(QString::number(entry.line), key, message), hint);
}

Result<QStringList> readFieldValues(const Field& field, const YamlEntry& entry)
{
    // YAML reads a bare ~ as null. In a path, the user more likely meant the home directory.
    if (entry.shape == YamlEntry::Empty && field.type == Field::RemotePath)
        return fail(Error::BadInput, tr("It is empty."),
                    tr("Remove the line, or write \"~\" for the home directory."));
    if (entry.shape == YamlEntry::Empty)
        return QStringList();
    if (entry.shape == YamlEntry::Scalar)
        return field.fromLine(entry.text);
    const bool mapping = entry.shape == YamlEntry::Mapping;
    if (!field.isList() || (mapping && field.type != Field::Variables))
        return fail(Error::BadInput,
                    field.isList() ? tr("It must be a list.") : tr("It must be a single value."));
    QStringList values;
    for (const YamlEntry& item : entry.children) {
        if (!item.children.empty())
            return fail(Error::BadInput, tr("Its items must be single values."));
        values << (mapping ? item.key + '=' + item.text : item.text);
    }
    return values;
}

Result<> checkFormat(const YamlEntry& root, int format)
{
    for (const YamlEntry& entry : root.children) {
        if (entry.key.toLower() != "format" || entry.text == QString::number(format))
            continue;
        if (entry.text.toInt() > format) {
            return fail(Error::BadInput, tr("It has format %1, from a newer Batchdeck.").arg(entry.text),
                        tr("Update Batchdeck to use it."));
        }
        return failAtEntry(entry, "format", tr("It must be %1.").arg(format));
    }
    return {};
}

Result<Profile> profileFromYaml(const QByteArray& bytes)
{
    return readYaml(bytes).and_then(profileFromTree);
}

Result<std::vector<Profile>> profilesFromTree(const YamlEntry& root)
{
    if (auto valid = checkFormat(root, profileFormat); !valid)
        return fail(valid);
    const YamlEntry* list = root.child("profiles");
    if (!list)
        return profileFromTree(root).transform(
            [](const Profile& onlyProfile) { return std::vector{onlyProfile}; });
    if (list->shape != YamlEntry::Sequence || list->children.empty())
        return failAtEntry(*list, "profiles", tr("It must be a list of profiles."));

    std::vector<Profile> profiles;
    QSet<QString> names;
    for (const YamlEntry& item : list->children) {
        const auto profile = profileFromTree(item);
        if (!profile)
            return fail(profile);
        if (names.contains(profile->name.toLower()))
            return failAtEntry(item, "name", tr("Two profiles are named %1.").arg(profile->name));
        names << profile->name.toLower();
        profiles.push_back(*profile);
    }
    return profiles;
}

QByteArray profilesToYaml(const std::vector<Profile>& profiles)
{
    if (profiles.size() == 1)
        return profileToYaml(profiles.front());
    QByteArray yaml = "format: " + QByteArray::number(profileFormat) + "\nprofiles:\n";
    for (const Profile& profile : profiles)
        yaml += "  - " + profileToYaml(profile).trimmed().split('\n').mid(1).join("\n    ") + '\n';
    return yaml;
}

QByteArray profileToYaml(const Profile& profile)
{
    QString yaml = QString("format: %1\n").arg(profileFormat);
    for (const QString& section : getSections()) {
        const QString indent = section.isEmpty() ? "" : "  ";
        QString body;
        for (const Field& field : fields()) {
            if (const QStringList values = field.get(profile);
                field.section() == section && !values.isEmpty())
                body += indent + field.shortKey() + ": " + toYamlValue(field, values) + '\n';
        }
        for (const UnknownEntry& entry : profile.unknown) {
            if (entry.section == section)
                body += indent + quoteYamlString(entry.key) + ": " + entry.yaml + '\n';
        }
        if (!section.isEmpty() && !body.isEmpty())
            yaml += section + ":\n";
        yaml += body;
    }
    return yaml.toUtf8();
}

QJsonObject profileToJson(const Profile& profile)
{
    QJsonObject tree{{"format", profileFormat}};
    for (const Field& field : fields()) {
        const QStringList values = field.get(profile);
        if (values.isEmpty())
            continue;
        if (field.section().isEmpty()) {
            tree[field.key] = toJsonValue(field, values);
        } else {
            QJsonObject section = tree.value(field.section()).toObject();
            section[field.shortKey()] = toJsonValue(field, values);
            tree[field.section()] = section;
        }
    }
    return tree;
}

} // namespace bd
