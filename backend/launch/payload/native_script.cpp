#include "backend/launch/payload/native_script.h"

#include "backend/formats/job_directory.h"
#include "backend/profiles/fields.h"
#include "core/files.h"
#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

// Returns whether `path` is a shell in which the supervisor's first line is valid.
bool isShell(const QString& path)
{
    static const QRegularExpression shell(R"((^|/)(ba|da|k|z|t?c)?sh$)");
    return path.contains(shell);
}

// Parses the #! line as the kernel does: a program, and at most one argument.
QString parseShebang(const QString& text)
{
    static const QRegularExpression shebang(R"(\A#![ \t]*(\S+)[ \t]*([^\n]*?)[ \t]*(\n|\z))");
    const auto match = shebang.match(text);
    QStringList words{match.captured(1), match.captured(2)};
    words.removeAll(QString());
    return joinShellArguments(words);
}

bool isReplaced(const JobSpec& spec, const SubmitOptions::Option& option)
{
    return option.key == "reply" || (option.key == "shell" && !isShell(option.value)) ||
           (option.key != "job.workdir" && spec.request.fieldOverrides.contains(option.key)) ||
           (option.key == "ranks" && spec.allocation.ranks > 0) ||
           (option.key == "nodes" && spec.allocation.nodes > 0);
}

// Returns the script's lines. Only a line with an option that the request replaces is rewritten, without that
// option.
QStringList removeReplacedOptions(JobSpec& spec, const UserScript& script)
{
    static const QStringList perJobKeys{"name", "array", "output", "errors",     "log mode",
                                        "hold", "kept",  "shell",  "job.workdir"};
    const Directives& directives = script.directives;
    QStringList lines = script.text.split('\n');
    for (qsizetype index = 0; index < directives.lines.size(); ++index) {
        QStringList remaining;
        bool hasChanged = false;
        for (const SubmitOptions::Option& option :
             readSubmitOptions(directives.getDialect(), {directives.lines[index]}).written) {
            hasChanged |= isReplaced(spec, option);
            if (isReplaced(spec, option))
                continue;
            remaining << formatDirective(directives.getDialect(), option.words);
            if (!perJobKeys.contains(option.key))
                spec.allocation.scriptArguments << option.words;
            // The profile's memory for a node would conflict with the script's for a CPU, and so on.
            if (const Field* field = findField(option.key); field && !field->isRemotePath())
                std::ignore = field->set(spec.allocation.settings, {});
        }
        remaining.removeDuplicates();
        if (hasChanged)
            lines[directives.lineIndices[index]] = remaining.isEmpty() ? "#" : remaining.join('\n');
    }
    for (const auto& [key, value] : script.options.settings) {
        if (const Field& field = *findField(key);
            !spec.request.fieldOverrides.contains(key) && !field.flag.isEmpty() && !field.isRemotePath())
            std::ignore = field.set(spec.allocation.settings, {});
    }
    // --memory keeps the script's form, which divides it by the script's CPUs.
    Profile& settings = spec.allocation.settings;
    if (settings.task.memory && std::ranges::contains(script.options.settings, "scheduler.memory_option",
                                                      &std::pair<QString, QString>::first))
        settings.scheduler.memoryOption = "mem-per-cpu";
    if (settings.task.memory && settings.scheduler.memoryOption == "mem-per-cpu")
        settings.task.cpus = spec.effectiveSettings.task.cpus;
    return lines;
}

Result<> checkNativeRequest(const JobSpec& spec, const UserScript& script)
{
    const auto& overrides = spec.request.fieldOverrides;
    if (std::ranges::any_of(script.directives.lines, isComponentSeparator) &&
        (overrides.contains("task.cpus") || overrides.contains("task.memory") ||
         overrides.contains("task.gpus") || spec.allocation.ranks > 0 || spec.allocation.nodes > 0 ||
         spec.tasks.count() > 0))
        return fail(
            Error::BadInput,
            tr("%1 is a heterogeneous job, so its CPUs, memory, GPUs, ranks and tasks cannot be replaced.")
                .arg(spec.getScript()->path),
            tr("Change the directives of its components instead."));
    if (getProfileCapabilities(spec.allocation.settings).hasOneArrayRange &&
        spec.arrayIndices.ranges().size() > 1)
        return fail(Error::BadInput,
                    tr("An array on this scheduler (%1) must be a single range, and %2 is not.")
                        .arg(getScheduler(script.directives.type).descriptor.title,
                             spec.arrayIndices.toString().left(80)),
                    tr("Give FIRST-LAST or FIRST-LAST:STEP."));
    return {};
}

// Returns the directories that the directives assume to exist, which a new job directory lacks.
QStringList listMissingDirectories(const SubmitOptions& options)
{
    const QString start = options.getValue("job.workdir");
    QStringList directories{start};
    for (const char* key : {"output", "errors"})
        directories << QDir(start).filePath(
            options.getValue(key).section('/', 0, -2, QString::SectionIncludeTrailingSep));
    for (QString& directory : directories)
        directory = QDir::cleanPath(directory);
    static const QRegularExpression unusable(R"(^(\.?$|[/~]|\.\.)|[%$])");
    directories.removeIf([](const QString& directory) { return directory.contains(unusable); });
    return directories;
}

} // namespace

Result<QString> prepareNativeScript(JobSpec& spec, const UserScript& script)
{
    if (auto valid = checkNativeRequest(spec, script); !valid)
        return fail(valid);
    const SubmitOptions& options = script.options;
    const QString shell = options.getValue("shell");
    NativeScript native{.path = script.path.isEmpty()
                                    ? jobDirectory::getInternalPath(jobDirectory::userScriptFile)
                                    : script.path,
                        .componentQueue = spec.allocation.settings.job.queue,
                        .interpreter = shell.isEmpty() || isShell(shell) ? parseShebang(script.text)
                                                                         : quoteShellArgument(shell),
                        .hasCustomInterpreter = !shell.isEmpty() && !isShell(shell),
                        .hasOwnName = options.has("name"),
                        .scriptArray = ArrayIndices::parse(options.getValue("array"), maxTasksInArray)
                                           .value_or(ArrayIndices())
                                           .toString(),
                        .scriptArrayLimit = options.getValue("array").section('%', 1).remove(']').toInt()};
    native.lines = removeReplacedOptions(spec, script);
    getScheduler(script.directives.type).reconcileWithScript(spec.allocation, options);
    if (options.has("job.workdir"))
        native.runDirectory = resolveScriptDirectory(spec, options.getValue("job.workdir"));
    if (spec.runsInJobDirectory())
        native.newDirectories = listMissingDirectories(options);
    if (!spec.arrayIndices.isEmpty())
        native.arrayVariables = buildArrayVariables(spec.arrayIndices, options);
    native.arrayVariables.removeIf([](const QString& assignment) { return assignment.contains('$'); });
    spec.getScript()->native = std::move(native);
    return jobDirectory::getInternalShellPath(jobDirectory::userScriptFile);
}

} // namespace bd
