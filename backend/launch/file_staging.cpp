#include "backend/launch/file_staging.h"

#include "core/files.h"
#include "core/shell_words.h"
#include "core/yaml_entries.h"

#include <QRegularExpression>

namespace bd {
namespace {

constexpr qint64 maxComparedFileSize = 256 * 1024;

// Compares the local file `path` with `remoteBytes`, which was read with the same size limit.
bool hasSameText(const QString& path, const QByteArray& remoteBytes)
{
    const auto bytes = readFile(path, yamlSizeLimit);
    const auto text = bytes.and_then(decodeText);
    return bytes == remoteBytes || (text && text == decodeText(remoteBytes));
}

// Returns the entries of the earlier job's `attachments` that `pattern` matches.
Manifest selectAttachedBy(const QString& pattern, const QString& base, Manifest attachments)
{
    const QString name =
        QString::fromUtf8(getAttachedName(pattern, QFile::encodeName(resolveLocalPath(pattern, base)), base));
    const QRegularExpression wildcard = QRegularExpression::fromWildcard(name, Qt::CaseSensitive);
    attachments.removeIf([&](const Manifest::iterator& entry) {
        const QString start = QString::fromUtf8(entry.key()).section('/', 0, name.count('/'));
        return name != "." && start != name && !start.contains(wildcard);
    });
    return attachments;
}

// The command would use the working directory's file, which may be an old version of the attached one.
Result<> checkShadowedAttachments(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const QString& workdir = spec.allocation.settings.job.workdir;
    for (const QString& argument : workdir.isEmpty() ? QStringList() : spec.getArguments().mid(0, 50)) {
        const auto file =
            std::ranges::find(spec.files, QDir::cleanPath(argument).toUtf8(), &Attachment::name);
        if (file == spec.files.end() || file->type != Attachment::File || file->source.isEmpty())
            continue;
        const QString remote = workdir + '/' + argument;
        const RemoteLookupResults::File found = lookups.files.value(remote);
        if (!lookups.files.contains(remote))
            spec.unresolvedRemotePaths << remote;
        else if (!found.path.isEmpty() && !hasSameText(QString::fromUtf8(file->source), found.bytes))
            return fail(
                Error::BadInput,
                tr("%1 is attached, but the job would use %2, which differs.").arg(argument, found.path),
                tr("To use the cluster’s file, do not attach yours. To use yours, omit the working "
                   "directory, or refer to it as \"$BATCHDECK_FOLDER/%1\" in an sh -c command.")
                    .arg(argument));
    }
    return {};
}

// The command runs the working directory's program or script, though the user may have edited the local one.
void reportDifferingLocalCopies(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const QString& workdir = spec.allocation.settings.job.workdir;
    for (const QString& argument : workdir.isEmpty() ? QStringList() : spec.getArguments().mid(0, 3)) {
        const QFileInfo local(resolveLocalPath(argument, spec.localDirectory));
        if (!isRelativePath(argument) || !local.isFile() || local.size() > maxComparedFileSize ||
            std::ranges::contains(spec.files, QDir::cleanPath(argument).toUtf8(), &Attachment::name))
            continue;
        const QString remote = workdir + '/' + argument;
        const RemoteLookupResults::File found = lookups.files.value(remote);
        if (!lookups.files.contains(remote))
            spec.unresolvedRemotePaths << remote;
        else if (!found.path.isEmpty() && !hasSameText(local.filePath(), found.bytes))
            spec.notes << tr("The job uses %1, which differs from %2 on this computer.")
                              .arg(QDir::cleanPath(found.path), argument);
    }
}

void warnAboutUnattachedFiles(JobSpec& spec)
{
    for (const QString& argument :
         spec.allocation.settings.job.workdir.isEmpty() ? QStringList() : spec.getArguments().mid(0, 50)) {
        if ((argument != spec.getArguments().first() || argument.contains('/')) &&
            std::ranges::contains(spec.files, QDir::cleanPath(argument).toUtf8(), &Attachment::name))
            spec.notes
                << tr("%1 is attached to the job’s directory, $BATCHDECK_FOLDER, but the job runs in its "
                      "working directory.")
                       .arg(argument);
    }
    if (!spec.runsInJobDirectory())
        return;
    QStringList arguments = spec.getArguments().mid(spec.getScript() ? 0 : 1, 50);
    for (int task = 1; task <= 3 && spec.tasks.type() != TaskList::Range; ++task)
        arguments << spec.tasks.getFields(task);
    QStringList missing = spec.getScript() ? spec.getScript()->omittedPaths : QStringList();
    missing.removeIf([&](const QString& path) {
        return std::ranges::any_of(spec.files, [name = path.toUtf8()](const Attachment& file) {
            return file.name == name || file.name.startsWith(name + '/');
        });
    });
    for (const QString& argument : arguments) {
        const QString path = QDir::cleanPath(argument.startsWith('-') ? argument.section('=', 1) : argument);
        const bool isReachable = (path.startsWith('/') && (spec.allocation.settings.connection.isLocal() ||
                                                           !path.startsWith(QDir::homePath() + '/'))) ||
                                 std::ranges::contains(spec.files, path.toUtf8(), &Attachment::name);
        if (!path.isEmpty() && !isReachable && !missing.contains(path) &&
            QFileInfo(QDir(spec.localDirectory), path).isFile())
            missing << path;
    }
    if (!missing.isEmpty())
        spec.notes << tr("%1 is on this computer but not attached, so the job may not find it. Use --attach.")
                          .arg(missing.mid(0, 3).join(", "));
}

} // namespace

void chooseStartDirectory(JobSpec& spec)
{
    const Profile& settings = spec.allocation.settings;
    if (settings.connection.isLocal() && settings.job.attachedFiles.isEmpty())
        spec.startDirectory = spec.request.currentDirectory;
}

Result<FoundFile> findFile(JobSpec& spec, const QString& path, const RemoteLookupResults& lookups)
{
    const Profile& settings = spec.allocation.settings;
    const QString local = resolveLocalPath(path, spec.localDirectory);
    const bool existsLocally = QFileInfo(local).isFile();
    const bool isRelative = isRelativePath(path);
    QString remote;
    if (isRelative && !settings.job.workdir.isEmpty())
        remote = settings.job.workdir + '/' + path;
    else if (!isRelative && !existsLocally && !settings.connection.isLocal())
        remote = path;

    if (!remote.isEmpty() && !lookups.files.contains(remote)) {
        spec.unresolvedRemotePaths << remote;
        return existsLocally ? FoundFile{local} : FoundFile{.clusterPath = remote};
    }
    if (const RemoteLookupResults::File found = lookups.files.value(remote); !found.path.isEmpty()) {
        if (existsLocally && !hasSameText(local, found.bytes))
            return fail(
                Error::BadInput,
                tr("%1 exists both on this computer and in the working directory, and the two differ.")
                    .arg(path),
                tr("Give the full path of the one to run: %1 or %2.")
                    .arg(QDir::cleanPath(local), found.path));
        return FoundFile{{}, found.path, found.bytes};
    }
    if (existsLocally && !remote.isEmpty())
        spec.notes
            << tr("The working directory has no %1, so the one on this computer is uploaded.").arg(path);
    if (existsLocally)
        return FoundFile{local};
    return fail(Error::BadInput,
                remote.isEmpty() ? tr("There is no file %1.").arg(local)
                                 : tr("There is no file %1, here or on the cluster.").arg(remote),
                remote.isEmpty() && !settings.connection.isLocal()
                    ? tr("If it is on the cluster, give its working directory or full path.")
                    : QString());
}

QString attachIfNeeded(JobSpec& spec, const QString& path)
{
    if (!spec.startDirectory.isEmpty())
        return resolveLocalPath(path, spec.localDirectory);
    if (QStringList& attached = spec.allocation.settings.job.attachedFiles; !attached.contains(path))
        attached << path;
    return QString::fromUtf8(getAttachedName(
        path, QFile::encodeName(resolveLocalPath(path, spec.localDirectory)), spec.localDirectory));
}

Result<> attachProgram(JobSpec& spec, const QString& program, const RemoteLookupResults& lookups)
{
    const JobSettings& job = spec.allocation.settings.job;
    if (!program.contains('/') || program.startsWith('/') || program.mid(1).startsWith(':') ||
        program.contains('{') || !spec.runsInJobDirectory())
        return {};
    const bool existsLocally =
        !program.contains("../") && QFileInfo(resolveLocalPath(program, spec.localDirectory)).isFile();
    if ((existsLocally && !spec.request.currentDirectory.isEmpty()) ||
        (!existsLocally && lookups.earlier && job.attachedFiles.isEmpty()))
        attachIfNeeded(spec, program);
    // An attached directory may contain the program, or the set-up may build it.
    if (job.attachedFiles.isEmpty() && job.setup.isEmpty()) {
        return fail(Error::BadInput,
                    tr("%1 would not be found: the job starts in a new, empty directory.").arg(program),
                    tr("Attach it, or give its full path or the working directory that contains it."));
    }
    return {};
}

Result<> collectAttachments(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const Profile& settings = spec.allocation.settings;
    QStringList patterns = settings.job.attachedFiles;
    patterns.removeIf([&](const QString& pattern) {
        const Manifest missing =
            lookups.earlier && !hasMatches(pattern, spec.localDirectory)
                ? selectAttachedBy(pattern, spec.localDirectory, lookups.earlier->attachments)
                : Manifest();
        spec.missingAttachments.insert(missing);
        return !missing.isEmpty();
    });
    if (const ScriptPayload* script = spec.getScript())
        patterns << script->uploadPatterns;
    const QString storage =
        settings.connection.isLocal() ? resolveLocalPath(settings.scheduler.storage) : QString();
    return listAttachments(patterns, spec.localDirectory, storage)
        .and_then([&](const AttachmentListing& listing) {
            spec.files.insert_range(spec.files.begin(), listing.files);
            if (!listing.skipped.isEmpty())
                spec.notes
                    << tr("Not attached, because Batchdeck uses these names for logs and job data: %1.")
                           .arg(formatNameList(listing.skipped));
            warnAboutUnattachedFiles(spec);
            reportDifferingLocalCopies(spec, lookups);
            return checkShadowedAttachments(spec, lookups);
        });
}

} // namespace bd
