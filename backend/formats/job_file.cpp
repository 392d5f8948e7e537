#include "backend/formats/job_file.h"

#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "core/files.h"
#include "core/shell_words.h"

namespace bd {
namespace {

// Keys are case-insensitive, and _ is equivalent to -.
QString normalizeKey(const QString& key)
{
    return key.trimmed().toLower().replace('_', '-');
}

template <typename Reader>
Result<> forEachKey(const YamlEntry& mapping, Reader read)
{
    QHash<QString, int> lines;
    for (const YamlEntry& entry : mapping.children) {
        const QString key = normalizeKey(entry.key);
        const int previousLine = std::exchange(lines[key], entry.line);
        Result<> result = previousLine > 0
                              ? fail(Error::BadInput, tr("It is already set on line %1.").arg(previousLine))
                              : read(key, entry);
        if (!result && result.error().message.startsWith(tr("Line ")))
            return result;
        if (!result)
            return failAtEntry(entry, entry.key, result.error().message, result.error().hint);
    }
    return {};
}

Result<QStringList> readScalars(const YamlEntry& entry, bool isList)
{
    if (entry.shape == YamlEntry::Mapping || (entry.shape == YamlEntry::Sequence && !isList))
        return fail(Error::BadInput, isList ? tr("It must be a list.") : tr("It must be a single value."));
    QStringList texts = entry.shape == YamlEntry::Scalar ? QStringList{entry.text} : QStringList();
    for (const YamlEntry& item : entry.children) {
        if (item.shape != YamlEntry::Scalar)
            return fail(Error::BadInput, tr("Its items must be single values."),
                        tr("Quote values that contain braces, such as {}."));
        texts << item.text;
    }
    return texts;
}

Result<> readCommand(QStringList& command, const YamlEntry& entry)
{
    const auto arguments = entry.shape != YamlEntry::Scalar
                               ? readScalars(entry, true)
                               : splitShellArguments(entry.text).and_then([&](const ShellArguments& split) {
                                     return parseCommandLine(entry.text, !split.shellSyntax.isEmpty());
                                 });
    return arguments.transform([&](const QStringList& read) { command = read; });
}

// YAML would lose the difference between 1 and "1", so the arguments are text.
Result<> readText(QString& text, const YamlEntry& entry, const QString& key)
{
    if (key == "args" && entry.shape == YamlEntry::Sequence)
        return fail(Error::BadInput, tr("It must be text."),
                    tr("Put single quotes around the list, as in '[1, \"a\"]'."));
    return readScalars(entry, false).transform([&](const QStringList& texts) { text = texts.value(0); });
}

Result<> readTasks(std::vector<TaskRequest>& tasks, const YamlEntry& list)
{
    if (list.shape != YamlEntry::Sequence || list.children.empty())
        return fail(Error::BadInput, tr("It must be a list of at least one task."));
    for (const YamlEntry& item : list.children) {
        TaskRequest& task = tasks.emplace_back();
        const auto readKey = [&task](const QString& key, const YamlEntry& entry) -> Result<> {
            if (key == "function" || key == "args")
                return readText(key == "args" ? task.arguments : task.function, entry, key);
            return key == "command"
                       ? readCommand(task.command, entry)
                       : fail(Error::BadInput, tr("A task has a command, or a function and its args."));
        };
        if (auto read = item.shape == YamlEntry::Mapping ? forEachKey(item, readKey)
                                                         : readCommand(task.command, item);
            !read)
            return read;
        if (task.command.isEmpty() == task.function.isEmpty())
            return failAtEntry(item, "tasks", tr("A task has either a command or a function."));
    }
    return {};
}

// A grid may also be written as NAME: [V1, V2].
Result<> readGrid(QStringList& parameters, const YamlEntry& mapping)
{
    for (const YamlEntry& axis : mapping.children) {
        auto values = readScalars(axis, true);
        if (!values)
            return fail(values);
        parameters << axis.key + '=' +
                          values->replaceInStrings("\\", R"(\\)").replaceInStrings(",", R"(\,)").join(',');
    }
    return {};
}

Result<> readOption(JobRequest& request, const JobOption& option, const YamlEntry& entry)
{
    if (option.key == "param" && entry.shape == YamlEntry::Mapping)
        return readGrid(request.parameters, entry);
    if (option.key == "args")
        return readText(request.arguments, entry, option.key);
    if (!option.isSwitch())
        return readScalars(entry, option.isList()).transform([&](const QStringList& texts) {
            option.set(request, texts);
        });
    return parseSwitch(entry.text).transform([&](bool on) { option.set(request, {on ? "true" : "false"}); });
}

Result<> readJobKey(JobRequest& request, const QString& key, const YamlEntry& entry)
{
    QStringList knownKeys{"format", "profile", "folder", "command", "tasks"};
    if (key == "format")
        return {};
    if (key == "profile")
        return readText(request.profile, entry, key);
    if (QString directory; key == "folder")
        return readText(directory, entry, key).transform([&] {
            request.currentDirectory = QDir::cleanPath(resolveLocalPath(directory, request.currentDirectory));
        });
    if (key == "command" || key == "tasks")
        return key == "tasks" ? readTasks(request.tasks, entry) : readCommand(request.command, entry);
    for (const JobOption& option : jobOptions()) {
        if (key == option.key)
            return readOption(request, option, entry);
        knownKeys << option.key;
    }
    for (const Field& field : fields()) {
        if (field.flag.isEmpty())
            continue;
        if (Profile checked; key == field.flag || key == normalizeKey(field.shortKey())) {
            return readFieldValues(field, entry).and_then([&](const QStringList& values) {
                if (!values.isEmpty())
                    request.fieldOverrides[field.key] = values;
                return field.set(checked, values);
            });
        }
        knownKeys << field.flag;
    }
    const QString nearest = findNearestMatch(key, knownKeys);
    return fail(Error::BadInput, tr("There is no such key."),
                nearest.isEmpty() ? tr("The keys are: %1.").arg(knownKeys.join(", "))
                                  : tr("Did you mean %1?").arg(nearest));
}

} // namespace

Result<JobRequest> readJobFile(const QString& path)
{
    return readFile(path, yamlSizeLimit).and_then([&](const QByteArray& bytes) {
        return jobFromYaml(bytes, QFileInfo(path).absolutePath()).transform_error([&](Error error) {
            error.message = tr("%1 is not a valid job file. %2").arg(path, error.message);
            return error;
        });
    });
}

Result<JobRequest> jobFromYaml(const QByteArray& bytes, const QString& directory)
{
    return readYaml(bytes).and_then([&](const YamlEntry& root) -> Result<JobRequest> {
        if (root.shape != YamlEntry::Mapping)
            return fail(Error::BadInput, tr("The file has no “key: value” lines."));
        if (auto formatCheck = checkFormat(root, jobFileFormat); !formatCheck)
            return fail(formatCheck);
        JobRequest request{.currentDirectory = directory};
        return forEachKey(root, [&](const QString& key,
                                    const YamlEntry& entry) { return readJobKey(request, key, entry); })
            .transform([&] { return request; });
    });
}

QByteArray jobToYaml(const JobRequest& request, const QString& directory)
{
    QString yaml = QString("format: %1\n").arg(jobFileFormat);
    const auto formatLine = [](const QString& key, const QStringList& values, bool isList) {
        if (values.isEmpty() || (!isList && values.first().isEmpty()))
            return QString();
        QStringList quoted;
        std::ranges::transform(values, std::back_inserter(quoted), quoteYamlString);
        return key + ": " + (isList ? '[' + quoted.join(", ") + ']' : quoted.first()) + '\n';
    };
    yaml += formatLine("profile", {request.profile}, false);
    // Relative paths from the GUI are relative to the home directory.
    const QString baseDirectory =
        request.currentDirectory.isEmpty() && !directory.isEmpty() && hasRelativePaths(request)
            ? QDir::homePath()
            : request.currentDirectory;
    yaml += formatLine("folder", {baseDirectory == directory ? QString() : baseDirectory}, false) +
            formatLine("command", request.command, true);
    for (const JobOption& option : jobOptions())
        yaml += formatLine(option.key, option.get(request), option.isList());
    // An empty value unsets the profile's value.
    for (const Field& field : fields()) {
        const QStringList values = request.fieldOverrides.value(field.key);
        yaml += values == QStringList{""} && !field.isList() ? QString(field.flag + ": \"\"\n")
                                                             : formatLine(field.flag, values, field.isList());
    }
    if (!request.tasks.empty())
        yaml += "tasks:\n";
    for (const TaskRequest& task : request.tasks) {
        const QString keys = formatLine("command", task.command, true) +
                             formatLine("function", {task.function}, false) +
                             formatLine("args", {task.arguments}, false);
        yaml += "  - " + keys.trimmed().replace('\n', "\n    ") + '\n';
    }
    return yaml.toUtf8();
}

Result<JobRequest> parseStoredRequest(const Job& job)
{
    if (!job.isManaged())
        return fail(Error::BadInput, tr("%1 was not submitted with Batchdeck.").arg(job.label()));
    return jobFromYaml(job.request.toUtf8()).transform([&](JobRequest request) {
        request.profile = job.profile;
        return request;
    });
}

} // namespace bd
