#include "backend/launch/payload/octave_staging.h"

#include "backend/octave/rewrite.h"
#include "core/files.h"

#include <QSet>

namespace bd {
namespace {

// The result has no code if the file needs no rewriting.
Result<octave::Rewritten> rewriteFile(const JobSpec& spec, const QString& path, const QByteArray& source,
                                      bool isStaged, QStringList& notes)
{
    if (!spec.execution->hasOctaveDriver())
        return source.contains("parfor") && source.size() <= octave::maxSourceSize
                   ? octave::rewriteForSerialRun(source, isStaged)
                   : octave::Rewritten();
    const bool isDriver = path == spec.octaveFile;
    const QString name = path.section('/', -1);
    if (!isDriver && !source.contains("parfor") && !source.contains("spmd"))
        return {};
    const auto rewritten =
        source.size() <= octave::maxSourceSize
            ? octave::rewrite(source, name, isStaged)
            : fail(Error::BadInput,
                   tr("%1 is larger than the limit of 4 MiB for a file with parfor.").arg(name));
    if (isDriver)
        return rewritten && !rewritten->blockErrors.empty() ? std::unexpected(rewritten->blockErrors.front())
                                                            : rewritten;
    if (isStaged && rewritten && rewritten->accessesCaller && !rewritten->code.isEmpty()) {
        notes
            << tr("%1 accesses its caller’s workspace, so its loops run in parallel only if it is attached.")
                   .arg(name);
        return {};
    }
    if (!rewritten)
        notes << tr("%1 Its loops will not run in parallel.").arg(rewritten.error().message);
    else if (!rewritten->blockErrors.empty())
        notes << tr("%1 The job fails if it reaches that block.").arg(rewritten->blockErrors.front().message);
    return rewritten.value_or(octave::Rewritten());
}

Command buildSourcesCommand(const JobSpec& spec)
{
    const JobSettings& job = spec.allocation.settings.job;
    const bool isAttached = isRelativePath(spec.octaveFile);
    Command command{{QString::number(octave::maxSourceSize / 1024), isAttached ? QString() : spec.octaveFile},
                    loadShellScript("octave_sources")};
    // The directories are in Octave's search order.
    if (!job.workdir.isEmpty() || !spec.startDirectory.isEmpty())
        command.arguments << (job.workdir.isEmpty() ? Argument(spec.startDirectory)
                                                    : remotePath(job.workdir));
    if (!isAttached)
        command.arguments << QFileInfo(spec.octaveFile).path();
    std::ranges::transform(job.paths, std::back_inserter(command.arguments), remotePath);
    return command;
}

Result<> stageSources(JobSpec& spec, const QByteArray& reply)
{
    QByteArrayView files = reply;
    QSet<QString> names{QFileInfo(spec.octaveFile).completeBaseName()};
    QStringList directories;
    QByteArray originals;
    for (bool isFirst = true; files.indexOf('\0', files.indexOf('\0') + 1) > 0; isFirst = false) {
        const QByteArrayView path = files.first(files.indexOf('\0'));
        const qsizetype start = files.indexOf('\0', path.size() + 1) + 1;
        const qsizetype size = files.sliced(path.size() + 1, start - path.size() - 2).trimmed().toLongLong();
        const QByteArray source =
            files.sliced(start).first(std::min(size, files.size() - start)).toByteArray();
        files = files.sliced(start + source.size());
        const QString name = QFileInfo(QString::fromUtf8(path)).completeBaseName();
        if (names.contains(name) && !(isFirst && QString::fromUtf8(path) == spec.octaveFile))
            continue;
        names << name;
        QStringList notes;
        const auto rewritten = rewriteFile(spec, QString::fromUtf8(path), source, true, notes);
        // Report only files whose name occurs elsewhere, since the directory may contain unrelated files.
        if (!notes.isEmpty() &&
            reply.count(name.toUtf8()) > source.count(name.toUtf8()) + path.count(name.toUtf8()))
            spec.notes << notes;
        if (!rewritten)
            return fail(rewritten);
        if (rewritten->code.isEmpty())
            continue;
        // Each source directory has its own staging directory, so that it can keep its private functions.
        const QString directory = QString::fromUtf8(path).section('/', 0, -2);
        if (!directories.contains(directory))
            directories << directory;
        const QString copy =
            QString("staged/%1/").arg(directories.indexOf(directory) + 1) + octave::stagedPrefix + name;
        spec.addInternalFile(copy + ".m", rewritten->code);
        if (rewritten->isScript)
            spec.addInternalFile(copy + ".functions", rewritten->functions);
        // Octave parses an original before it looks at any other function of that name, except a class
        // constructor.
        if (!octave::rewriteForSerialRun(source, false).code.isEmpty())
            spec.addInternalFile(
                QString("staged/%1/@%2/%2.m").arg(directories.indexOf(directory) + 1).arg(name),
                QString(rewritten->isScript ? "function %1()\nevalin('caller', '%2%1');\nend\n"
                                            : "function varargout = %1(varargin)\n[varargout{1:nargout}] = "
                                              "%2%1(varargin{:});\nend\n")
                    .arg(name, octave::stagedPrefix)
                    .toUtf8());
        originals += path.toByteArray() + '\n';
    }
    if (!originals.isEmpty())
        spec.addInternalFile("staged/originals", originals);
    return {};
}

} // namespace

Result<> rewriteAttached(JobSpec& spec)
{
    std::vector<Attachment> added;
    for (Attachment& file : spec.files) {
        // Octave cannot call a file whose name is not UTF-8.
        if (!file.source.endsWith(".m") || file.size == 0 || !file.source.isValidUtf8())
            continue;
        if (!spec.execution->hasOctaveDriver() && file.size > octave::maxSourceSize)
            continue;
        const auto rewritten =
            readFile(QString::fromUtf8(file.source), octave::maxSourceSize)
                .and_then([&](const QByteArray& source) {
                    return rewriteFile(spec, QString::fromUtf8(file.name), source, false, spec.notes);
                });
        if (!rewritten)
            return fail(rewritten);
        if (rewritten->code.isEmpty())
            continue;
        file = {.name = file.name, .size = rewritten->code.size(), .content = rewritten->code};
        if (rewritten->isScript)
            added.push_back({.name = file.name.chopped(2) + ".functions",
                             .size = rewritten->functions.size(),
                             .content = rewritten->functions});
    }
    spec.files.append_range(added);
    return {};
}

Result<> stageUnattached(Backend& backend, JobSpec& spec, const OperationContext& context)
{
    const Command command = buildSourcesCommand(spec);
    if (spec.octaveFile.isEmpty() || std::holds_alternative<ConsolePayload>(spec.payload) ||
        command.arguments.size() == 2)
        return {};
    return backend.connections.runOne(spec.allocation.settings.connection, command, context)
        .and_then([&](const Reply& reply) { return stageSources(spec, reply.out); });
}

} // namespace bd
