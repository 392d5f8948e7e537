#include "backend/profiles/profile_store.h"

#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "core/files.h"
#include "core/yaml_entries.h"

#include <QLockFile>

namespace bd {
namespace {

constexpr auto defaultFileName = "default-profile";

std::unexpected<Error> makeDuplicateNameError(const QString& name)
{
    return fail(Error::BadInput, tr("A profile named %1 already exists.").arg(name),
                tr("Choose another name, or change that profile."));
}

Result<> writeProfile(const QString& path, const Profile& profile)
{
    const QByteArray bytes = profileToYaml(profile);
    // Parsing the output applies every validation rule, so a profile that would not load is never saved.
    return profileFromYaml(bytes).and_then([&](const Profile&) { return writeAtomically(path, bytes); });
}

} // namespace

QString StoredProfile::warning() const
{
    if (!profile || profile->unknown.isEmpty())
        return {};
    QStringList keys;
    for (const UnknownEntry& entry : profile->unknown)
        keys << entry.dottedKey();
    return tr("This version keeps but does not use these keys of the profile %1: %2.")
        .arg(name, keys.join(", "));
}

QStringList ProfileStore::names() const
{
    QStringList found{makeBuiltInProfile().name};
    for (const QFileInfo& file :
         QDir(directory()).entryInfoList({"*.yaml"}, QDir::Files | QDir::CaseSensitive))
        found << file.completeBaseName();
    found.removeDuplicates();
    return found;
}

StoredProfile ProfileStore::read(const QString& name) const
{
    StoredProfile stored{name, directory() + '/' + name + ".yaml"};
    QFile file(stored.path);
    if (!file.exists() && name == makeBuiltInProfile().name) {
        stored.profile = makeBuiltInProfile();
        return stored;
    }
    if (file.open(QIODevice::ReadOnly)) {
        stored.bytes = file.read(std::min(file.size(), yamlSizeLimit + 1));
        stored.profile = profileFromYaml(*stored.bytes);
    } else {
        stored.profile = fail(Error::BadInput, file.errorString() + '.');
    }
    if (stored.profile && stored.profile->name.compare(name, Qt::CaseInsensitive) != 0) {
        stored.profile = fail(Error::BadInput,
                              tr("Its name, “%1”, does not match its file name.").arg(stored.profile->name),
                              tr("Change one to match the other."));
    }
    if (stored.profile) {
        stored.profile->name = name;
    } else {
        const Error cause = stored.profile.error();
        stored.profile = fail(Error::BadInput, tr("The profile %1 is broken. %2").arg(name, cause.text()),
                              tr("Fix %1 in a text editor.").arg(stored.path));
    }
    return stored;
}

std::vector<StoredProfile> ProfileStore::list() const
{
    std::vector<StoredProfile> profiles;
    for (const QString& name : names())
        profiles.push_back(read(name));
    return profiles;
}

Result<StoredProfile> ProfileStore::find(const QString& name) const
{
    const QString requestedName = name.isEmpty() ? defaultName() : name;
    const QStringList knownNames = names();
    for (const auto sensitivity : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
        for (const QString& candidate : knownNames) {
            if (candidate.compare(requestedName, sensitivity) == 0)
                return read(candidate);
        }
    }
    return fail(Error::BadInput, tr("There is no profile “%1”.").arg(requestedName),
                tr("The profiles are: %1.").arg(knownNames.join(", ")));
}

Result<Profile> ProfileStore::load(const QString& name) const
{
    return find(name).and_then([](const StoredProfile& stored) { return stored.profile; });
}

Result<> ProfileStore::create(const Profile& profile) const
{
    QDir().mkpath(directory());
    QLockFile lock(m_config.filePath("profiles.lock"));
    lock.lock();
    if (names().contains(profile.name, Qt::CaseInsensitive))
        return makeDuplicateNameError(profile.name);
    return writeProfile(directory() + '/' + profile.name + ".yaml", profile);
}

Result<QString> ProfileStore::update(const StoredProfile& original, const Profile& profile) const
{
    if (!original.profile)
        return fail(original.profile);
    const bool renamed = profile.name != original.name;
    if (renamed && original.name == makeBuiltInProfile().name)
        return fail(Error::BadInput, tr("The built-in profile cannot be renamed."),
                    tr("Duplicate it instead."));
    if (profile == *original.profile)
        return QString();

    QDir().mkpath(directory());
    QLockFile lock(m_config.filePath("profiles.lock"));
    lock.lock();
    if (read(original.name) != original) {
        return fail(Error::BadInput,
                    tr("%1 was changed by another program, so it was not overwritten.").arg(original.path),
                    tr("Revert to that version, and repeat your change."));
    }
    if (profile.name.compare(original.name, Qt::CaseInsensitive) != 0 &&
        names().contains(profile.name, Qt::CaseInsensitive))
        return makeDuplicateNameError(profile.name);
    QString notice;
    if (original.bytes && original.bytes->count('#') > profileToYaml(*original.profile).count('#')) {
        const QString backup = original.path + ".bak";
        if (auto backupResult = writeAtomically(backup, *original.bytes); !backupResult)
            return fail(backupResult);
        notice = tr("Saving removes comments, so the previous file is kept as %1.").arg(backup);
    }
    auto written = writeProfile(directory() + '/' + profile.name + ".yaml", profile);
    if (written && renamed) {
        if (defaultName() == original.name)
            written = setDefault(profile.name);
        QFile::remove(original.path);
    }
    return written.transform([&] { return notice; });
}

Result<> ProfileStore::remove(const QString& name) const
{
    const auto stored = find(name);
    if (!stored)
        return fail(stored);
    QFile file(stored->path);
    if (!file.exists())
        return fail(Error::BadInput, tr("The built-in profile %1 cannot be deleted.").arg(stored->name));
    if (!file.remove())
        return fail(Error::Failed, tr("Cannot delete %1: %2.").arg(stored->path, file.errorString()));
    if (defaultName() == stored->name)
        QFile::remove(m_config.filePath(defaultFileName));
    return {};
}

QString ProfileStore::defaultName() const
{
    QFile file(m_config.filePath(defaultFileName));
    const QString name =
        file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine(1024)).trimmed() : QString();
    return name.isEmpty() ? makeBuiltInProfile().name : name;
}

Result<> ProfileStore::setDefault(const QString& name) const
{
    return load(name).and_then([this](const Profile& profile) {
        return writeAtomically(m_config.filePath(defaultFileName), profile.name.toUtf8() + '\n');
    });
}

} // namespace bd
