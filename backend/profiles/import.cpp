#include "backend/profiles/import.h"

#include "backend/profiles/fields.h"
#include "backend/profiles/privacy.h"

namespace bd {
namespace {

// Adds to `incoming` the parts of `existingValues` that an export omits, unless `incoming` has its own
// version.
QStringList mergePrivateValues(const Field& field, QStringList incoming, const QStringList& existingValues,
                               const QString& user)
{
    const std::vector<SettingPart> existingParts = splitSetting(field, existingValues, user);
    QStringList sharedValues;
    for (const SettingPart& part : existingParts)
        sharedValues << (part.isPrivate ? QStringList() : part.values);
    if (incoming == joinSetting(field, sharedValues))
        return existingValues;
    const bool replacesAll =
        field.type == Field::Script
            ? std::ranges::any_of(splitSetting(field, incoming), &SettingPart::isPrivate) ||
                  (!incoming.isEmpty() && field.shortKey() != "setup")
            : !field.isList() && !incoming.isEmpty();
    for (const SettingPart& part : existingParts) {
        const auto replacesPart = [&](const QString& other) {
            return field.isList() && other.section('=', 0, 0) == part.values.first().section('=', 0, 0);
        };
        if (part.isPrivate && !replacesAll && std::ranges::none_of(incoming, replacesPart))
            incoming << part.values;
    }
    return joinSetting(field, incoming);
}

} // namespace

Import::Import(Profile incoming, const Profile* existing) : m_incoming(std::move(incoming))
{
    if (!existing)
        return;
    m_existing = *existing;
    m_incoming.name = existing->name;
    // An update must preserve the values that an export omits.
    for (const Field& field : fields()) {
        const QStringList existingValues = field.get(m_existing);
        if (field.personal && (!existingValues.isEmpty() || !field.needsTrust))
            std::ignore = field.set(m_incoming, existingValues);
        else
            std::ignore =
                field.set(m_incoming, mergePrivateValues(field, field.get(m_incoming), existingValues,
                                                         m_existing.connection.user));
    }
    for (const UnknownEntry& entry : m_existing.unknown) {
        if (!std::ranges::contains(m_incoming.unknown, entry.dottedKey(), &UnknownEntry::dottedKey))
            m_incoming.unknown << entry;
    }
}

bool Import::needsApproval(const Field& field) const
{
    const QStringList existingValues = field.get(m_existing);
    return field.needsTrust && std::ranges::any_of(field.get(m_incoming), [&](const QString& value) {
               return !existingValues.contains(value);
           });
}

QStringList Import::commands() const
{
    QStringList lines;
    for (const Field& field : fields()) {
        if (needsApproval(field))
            lines << field.key + ": " + field.line(m_incoming).replace('\n', "\n    ");
    }
    // A key that this version ignores may run a command in a later version.
    for (const UnknownEntry& entry : m_incoming.unknown) {
        if (!m_existing.unknown.contains(entry))
            lines << entry.dottedKey() + ": " + entry.yaml;
    }
    return lines;
}

Profile Import::result(bool trusted) const
{
    Profile profile = m_incoming;
    if (trusted)
        return profile;
    for (const Field& field : fields()) {
        if (needsApproval(field))
            std::ignore = field.set(profile, field.get(m_existing));
    }
    profile.unknown = m_existing.unknown;
    return profile;
}

QStringList Import::differences(const Profile& updated) const
{
    const auto formatValue = [](const QString& value) { return value.isEmpty() ? tr("(unset)") : value; };
    QStringList lines;
    for (const Field& field : fields()) {
        if (field.get(updated) != field.get(m_existing))
            lines << field.key + ": " + formatValue(field.line(m_existing)) + " → " +
                         formatValue(field.line(updated));
    }
    return lines;
}

} // namespace bd
