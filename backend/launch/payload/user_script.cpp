#include "backend/launch/payload/user_script.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/file_staging.h"
#include "backend/launch/payload/native_script.h"
#include "backend/launch/payload/script_files.h"
#include "backend/launch/payload/translated_script.h"
#include "backend/profiles/fields.h"
#include "core/files.h"
#include "core/yaml_entries.h"

namespace bd {
namespace {

struct ScriptSource {
    QString local;       // path on this computer, if the script is read from there
    QString clusterPath; // path on the cluster otherwise
    QString text;
};

Result<ScriptSource> readScriptSource(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const QString& path = spec.getScript()->path;
    ScriptSource source;
    auto bytes = findFile(spec, path, lookups).and_then([&](const FoundFile& found) {
        source = {found.local, found.clusterPath};
        return found.local.isEmpty() ? found.bytes.value_or("#!/bin/bash")
                                     : readFile(found.local, yamlSizeLimit);
    });
    if (!bytes && lookups.earlier && !lookups.earlier->script.isEmpty() &&
        !QFileInfo::exists(resolveLocalPath(path, spec.localDirectory))) {
        spec.notes
            << tr("%1 no longer exists, so the copy from %2 is used.").arg(path, lookups.earlier->label);
        bytes = lookups.earlier->script;
    }
    if (bytes && bytes->size() > yamlSizeLimit)
        return fail(Error::BadInput, tr("%1 is larger than the limit of 1 MiB.").arg(path));
    const auto text = bytes.and_then(decodeText);
    if (bytes && (!text || text->trimmed().isEmpty()))
        return fail(Error::BadInput,
                    tr("%1 is not a script. %2").arg(path, text ? tr("It is empty.") : text.error().message),
                    text ? QString() : text.error().hint);
    // A blank line before #! would make it a comment.
    return text.transform([&](const QString& content) {
        source.text = content.trimmed().startsWith("#!") ? content.mid(content.indexOf("#!")) : content;
        return source;
    });
}

// Sets the tasks from --array, from --range in place of the script's array, or from that array.
Result<> resolveArray(JobSpec& spec, const SubmitOptions& options)
{
    const ScriptPayload& script = *spec.getScript();
    const QString scriptArray = options.getValue("array");
    QString array = script.array.isEmpty() ? scriptArray : script.array;
    if (array.isEmpty())
        return {};
    if (spec.execution.getIf<PvmExecution>())
        return fail(Error::BadInput, tr("An array cannot run in a PVM virtual machine."));
    spec.execution = ArrayExecution();
    const TaskList inputs = std::exchange(spec.tasks, TaskList(TaskList::Lines));
    if (inputs.count() > 0) {
        const int first = inputs.toDisplayString(1).toInt();
        const int last = inputs.toDisplayString(inputs.count()).toInt();
        if (inputs.type() != TaskList::Range || first < 0 || last < first)
            return fail(Error::BadInput,
                        tr("%1 already defines an array (%2), so it cannot have other task inputs.")
                            .arg(script.path, scriptArray),
                        tr("Choose its indices with --array, or remove that directive."));
        array = formatTaskRange({first, last, std::max(inputs.toDisplayString(2).toInt() - first, 1)});
    }
    spec.allocation.maxConcurrentElements =
        (array.contains('%') || !script.array.isEmpty() ? array : scriptArray)
            .section('%', 1)
            .remove(']')
            .toInt();
    return ArrayIndices::parse(array, maxTasksInArray).transform([&](const ArrayIndices& indices) {
        spec.arrayIndices = indices;
        for (const int index : indices.toList())
            spec.tasks.add({inputs.count() > 0 ? inputs.toDisplayString(spec.tasks.count() + 1)
                                               : QString::number(index)});
    });
}

// Applies the options that hold on every scheduler. Precedence, highest first: flags, directives, profile.
Result<> applyCommonOptions(JobSpec& spec, const SubmitOptions& options)
{
    const Profile& settings = spec.allocation.settings;
    for (const auto& [key, value] : options.settings) {
        const Field& field = *findField(key);
        if (const auto limit = settings.scheduler.maxWorkers;
            key == "job.max_workers" && spec.allocation.ranks == 0 && limit && value.toInt() > limit)
            return fail(
                Error::BadInput,
                tr("The script requests %1 ranks, but the profile allows %2 workers.").arg(value).arg(*limit),
                tr("Request fewer, or raise scheduler.max_workers."));
        if (!spec.request.fieldOverrides.contains(key) && !field.flag.isEmpty() && field.appliesTo(settings))
            std::ignore = field.set(spec.effectiveSettings, {value});
    }
    if (options.has("after") && !(spec.request.after + spec.request.afterAny).isEmpty())
        return fail(
            Error::BadInput,
            tr("The script already has a dependency directive, so another dependency cannot be added."));
    if (options.has("name") && spec.request.name.trimmed().isEmpty())
        spec.allocation.name = options.getValue("name");
    spec.allocation.hold |= options.has("hold");
    return resolveArray(spec, options);
}

} // namespace

QString resolveScriptDirectory(const JobSpec& spec, const QString& directory)
{
    const QString& workdir = spec.allocation.settings.job.workdir;
    const QString& start = workdir.isEmpty() ? spec.startDirectory : workdir;
    return !isRelativePath(directory) ? directory : start.isEmpty() ? QString() : start + '/' + directory;
}

QStringList buildArrayVariables(const ArrayIndices& indices, const SubmitOptions& options)
{
    const std::vector<TaskRange>& ranges = indices.ranges();
    const QHash<QString, int> values{{"count", indices.count()},
                                     {"first", ranges.front().first},
                                     {"last", ranges.back().last},
                                     {"step", ranges.size() == 1 ? ranges.front().step : 1}};
    QStringList assignments;
    for (const auto& [name, meaning] : options.arrayVariables.asKeyValueRange())
        assignments << name + '=' +
                           (meaning == "index" ? R"("$BATCHDECK_TASK")" : QString::number(values[meaning]));
    assignments.sort();
    return assignments;
}

Result<QString> prepareScript(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const auto script = readScriptSource(spec, lookups);
    if (!script)
        return fail(script);
    const QString& text = script->text;
    if (!text.startsWith("#!") && isCondorSubmitFile(text))
        return fail(Error::BadInput,
                    tr("%1 is an HTCondor submit file, not a script.").arg(spec.getScript()->path),
                    tr("Import it as a profile, and submit its executable."));
    spec.addInternalFile(jobDirectory::userScriptFile, text.toUtf8());
    spec.files.back().isProgram = true;
    const QString& schedulerType = spec.allocation.settings.scheduler.type;
    Directives directives = parseDirectives(text, schedulerType);
    if (!directives.late.isEmpty())
        spec.notes << tr("Directives after the script’s first command are ignored: %1")
                          .arg(directives.late.join(", "));
    const QString& prefix = getDescriptor(spec.allocation.settings).directives.prefix;
    const bool isNative =
        !prefix.isEmpty() && (directives.lines.isEmpty() || directives.getDialect().prefix == prefix);
    if (isNative)
        directives.type = schedulerType;
    const SubmitOptions options = readScriptOptions(text, directives);
    return applyCommonOptions(spec, options).and_then([&] {
        const QString path = script->local.isEmpty() ? script->clusterPath
                                                     : addScriptFiles(spec, script->local, text, options);
        return isNative ? prepareNativeScript(spec, {path, text, directives, options})
                        : prepareTranslatedScript(spec, {path, text, directives, options});
    });
}

} // namespace bd
