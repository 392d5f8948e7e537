#include "backend/formats/submit_flags.h"

#include "backend/profiles/fields.h"
#include "core/files.h"
#include "core/shell_words.h"

namespace bd {
namespace {

// Relative paths in flags are relative to bdeck's working directory, which may differ from the job file's.
JobRequest makePathsAbsolute(JobRequest flags, const QString& fileDirectory)
{
    if (flags.currentDirectory == fileDirectory)
        return flags;
    const auto makeAbsolute = [&flags](QString& path) {
        path = path.isEmpty() ? path : resolveLocalPath(path, flags.currentDirectory);
    };
    makeAbsolute(flags.each);
    for (QString* path : {&flags.script, &flags.function}) {
        if (QFileInfo::exists(resolveLocalPath(path->section(':', 0, 0), flags.currentDirectory)))
            makeAbsolute(*path);
    }
    if (flags.fieldOverrides.contains("job.attached_files"))
        for (QString& path : flags.fieldOverrides["job.attached_files"])
            path = isRelativePath(path) ? flags.currentDirectory + "/./" + path : path;
    return flags;
}

} // namespace

JobRequest applyOverrides(JobRequest file, const JobRequest& rawFlags)
{
    const JobRequest flags = makePathsAbsolute(rawFlags, file.currentDirectory);
    const auto hasFlagInGroup = [&](JobOption::Group group) {
        return (group == JobOption::Program && !flags.command.isEmpty()) ||
               std::ranges::any_of(jobOptions(), [&](const JobOption& option) {
                   return option.group == group && !option.get(flags).isEmpty();
               });
    };
    if (hasFlagInGroup(JobOption::Program)) {
        file.command = flags.command;
        file.arguments.clear();
        file.tasks.clear();
    }
    if (hasFlagInGroup(JobOption::Inputs))
        file.step.clear();
    for (const JobOption& option : jobOptions()) {
        if (option.group == JobOption::Ungrouped ? !option.get(flags).isEmpty()
                                                 : hasFlagInGroup(option.group))
            option.set(file, option.get(flags));
    }
    for (const auto& [key, values] : flags.fieldOverrides.asKeyValueRange())
        file.fieldOverrides[key] =
            findField(key)->isList() ? file.fieldOverrides.value(key) + values : values;
    if (!flags.profile.isEmpty())
        file.profile = flags.profile;
    return file;
}

QString formatCommandLine(const JobRequest& request)
{
    QStringList arguments{"bdeck", "submit", "-p", request.profile};
    if (!request.tasks.empty())
        return joinShellArguments(arguments << "--file"
                                            << "job.yaml") +
               "  # " + tr("save it as a job file first");
    const QString lineContinuation = " \\\n  ";
    QString text = joinShellArguments(arguments);
    for (const JobOption& option : jobOptions()) {
        for (const QString& value : option.get(request))
            text += lineContinuation +
                    quoteShellArgument("--" + option.key + (option.isSwitch() ? QString() : '=' + value));
    }
    for (const Field& field : fields()) {
        for (const QString& value : request.fieldOverrides.value(field.key))
            text += lineContinuation + quoteShellArgument("--" + field.flag + '=' + value);
    }
    if (!request.command.isEmpty())
        text += lineContinuation + "-- " + joinShellArguments(request.command);
    if (!request.currentDirectory.isEmpty())
        return "cd " + quoteShellArgument(request.currentDirectory) + " &&\n" + text;
    // Relative paths from the GUI are relative to the home directory.
    return hasRelativePaths(request) ? "cd ~ &&\n" + text : text;
}

} // namespace bd
