#include "backend/launch/payload/script_files.h"

#include "backend/formats/job_directory.h"
#include "core/files.h"
#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

constexpr qint64 maxImplicitUploadBytes = qint64(100) << 20;

// Returns the relative paths that the script may read, in the order of their first use.
QStringList extractPaths(QString text, const SubmitOptions& options)
{
    static const QRegularExpression comment(R"((?m)(^|\s)#.*$)");
    static const QRegularExpression submitDirectory(
        R"re("?\$\{?(SLURM_SUBMIT_DIR|PBS_O_WORKDIR|SGE_O_WORKDIR|LS_SUBCWD|PWD)\}?"?/)re");
    static const QRegularExpression word(
        R"((?<redirection>(?<!>)>\s*["']?)?(?<![\w./$~+@-])(?<path>[\w.][\w./+@-]*))",
        QRegularExpression::UseUnicodePropertiesOption);
    text.remove(comment).replace(submitDirectory, " ");
    for (const SubmitOptions::Option& option : options.written) {
        if (option.key.isEmpty())
            text += '\n' + option.value;
    }
    QStringList paths;
    QSet<QString> overwritten{".", ""};
    for (const auto& match : word.globalMatch(text)) {
        const QString path = QDir::cleanPath(match.captured("path"));
        if (match.hasCaptured(u"redirection"))
            overwritten << path;
        else if (!overwritten.contains(path))
            paths << path;
    }
    static const QRegularExpression quoted(
        R"re((?<![>\w])(?:"([\w.][^"$\n]* [^"$\n]*)"|'([\w.][^'\n]* [^'\n]*)'))re");
    for (const auto& match : quoted.globalMatch(text))
        paths << QDir::cleanPath(match.captured(1) + match.captured(2));
    // The paths may also be relative to the script's --chdir.
    if (const QString start = options.getValue("job.workdir"); isRelativePath(start))
        paths += QStringList(paths).replaceInStrings(QRegularExpression("^"), QDir::cleanPath(start) + '/');
    paths.removeIf([](const QString& path) { return path.startsWith(".."); });
    paths.removeDuplicates();
    return paths;
}

} // namespace

QString addScriptFiles(JobSpec& spec, const QString& localPath, const QString& text,
                       const SubmitOptions& options)
{
    if (!spec.startDirectory.isEmpty())
        return localPath;
    // A relative path means that the script would have been submitted from the current directory.
    const QString requestedPath = QDir::cleanPath(spec.getScript()->path);
    const bool usesCurrentDirectory = !spec.request.currentDirectory.isEmpty() &&
                                      isRelativePath(requestedPath) && !requestedPath.startsWith("..");
    const QDir base = usesCurrentDirectory ? QDir(spec.localDirectory) : QFileInfo(localPath).dir();
    const QString name = base.relativeFilePath(localPath);
    const auto addFile = [&](const QString& path) {
        spec.getScript()->uploadPatterns << base.absolutePath() + "/./" + path;
    };
    if (!jobDirectory::isReservedName(name.toUtf8()))
        addFile(name);

    QStringList uploaded;
    QStringList omitted;
    qint64 totalBytes = 0;
    for (const QString& path : spec.runsInJobDirectory() ? extractPaths(text, options) : QStringList()) {
        const QFileInfo file(base, path);
        if (path == name || !file.exists() || jobDirectory::isReservedName(path.section('/', 0, 0).toUtf8()))
            continue;
        // A hidden file often holds credentials.
        const bool isHidden = path.startsWith('.') || path.contains("/.");
        if (file.isFile() && file.isReadable() && !isHidden &&
            totalBytes + file.size() <= maxImplicitUploadBytes) {
            totalBytes += file.size();
            addFile(path);
            uploaded << path;
        } else {
            omitted << path;
        }
    }
    if (!uploaded.isEmpty())
        spec.notes
            << tr("Also uploaded, because the script refers to them: %1.").arg(formatNameList(uploaded));
    spec.getScript()->omittedPaths = omitted;
    return name;
}

} // namespace bd
