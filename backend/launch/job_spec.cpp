#include "backend/launch/job_spec.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/execution/worker_count.h"
#include "backend/launch/file_staging.h"
#include "backend/launch/inputs.h"
#include "backend/launch/payload/octave_staging.h"
#include "backend/launch/rerun/earlier_results.h"
#include "backend/launch/windows_job.h"
#include "backend/profiles/fields.h"
#include "core/files.h"

#include <QDirIterator>
#include <QResource>

namespace bd {
namespace {

Result<> applyFieldOverride(JobSpec& spec, const Field& field, QStringList values)
{
    Profile& settings = spec.allocation.settings;
    values = resolveRelativePaths(spec.request.currentDirectory, values, field, settings);
    Profile overrideOnly;
    if (auto valid = field.set(overrideOnly, values); !valid)
        return valid;
    if (!field.appliesTo(settings)) {
        spec.notes << tr("%1 does not apply to the profile %2, and is ignored.")
                          .arg("--" + field.flag, settings.name);
        return {};
    }
    if (!overrideOnly.scheduler.submitArguments.isEmpty()) {
        spec.allocation.arguments = overrideOnly.scheduler.submitArguments;
        return {};
    }
    return field.set(settings, field.isList() ? field.get(settings) + values : values);
}

Result<> applyFieldOverrides(JobSpec& spec)
{
    for (const Field& field : fields()) {
        if (!spec.request.fieldOverrides.contains(field.key))
            continue;
        if (auto applied = applyFieldOverride(spec, field, spec.request.fieldOverrides[field.key]); !applied)
            return fail(Error::BadInput, field.label + ": " + applied.error().message, applied.error().hint);
    }
    spec.effectiveSettings = spec.allocation.settings;
    return {};
}

Result<> chooseTasks(JobSpec& spec, const RemoteLookupResults& lookups)
{
    const QString& file = spec.request.each;
    const int maxTasks = usesPool(spec.getKind()) ? maxTasksInPool : maxTasksInArray;
    // A pipe such as /dev/stdin cannot be read again.
    if (lookups.earlier && !file.isEmpty() &&
        !QFileInfo(resolveLocalPath(file, spec.localDirectory)).isFile()) {
        spec.notes << tr("%1 is no longer available, so the tasks of %2 are reused.")
                          .arg(file, lookups.earlier->label);
        spec.tasks = lookups.earlier->inputs;
        return checkTaskCount(spec.tasks.count(), maxTasks);
    }
    return listInputs(spec.request, spec.localDirectory, maxTasks).transform([&](TaskList list) {
        spec.tasks = std::move(list);
    });
}

Result<> checkCapabilities(const JobSpec& spec)
{
    const Allocation& allocation = spec.allocation;
    const Capabilities capabilities = getProfileCapabilities(allocation.settings);
    const QString title = getDescriptor(allocation.settings).title;
    if (allocation.hold && !(capabilities.supportsAction(Action::Hold) && capabilities.holdsAtSubmit))
        return fail(Error::BadInput,
                    tr("A job cannot be submitted on hold to this scheduler (%1).").arg(title),
                    tr("Save it as a draft instead."));
    if (!(allocation.after + allocation.afterAny).isEmpty() &&
        capabilities.dependencySupport == Capabilities::Never)
        return fail(Error::BadInput,
                    tr("Job dependencies are not supported on this scheduler (%1).").arg(title),
                    tr("Submit it once “bdeck wait” has returned, or from the other job’s callback."));
    if (!capabilities.runsPools && (usesPool(spec.getKind()) || spec.execution.getIf<PvmExecution>()))
        return fail(Error::BadInput, tr("Pools and PVM are not supported on this scheduler (%1).").arg(title),
                    tr("Submit a task job or an MPI program instead."));
    return {};
}

} // namespace

const NativeScript* JobSpec::getNativeScript() const
{
    const ScriptPayload* script = getScript();
    return script && script->native ? &*script->native : nullptr;
}

QStringList JobSpec::getArguments() const
{
    const auto* program = std::get_if<CommandPayload>(&payload);
    return program ? program->arguments : getScript() ? getScript()->arguments : QStringList();
}

void JobSpec::addInternalFile(const QString& name, const QByteArray& content)
{
    const QByteArray path = jobDirectory::getInternalPath(name).toUtf8();
    std::erase_if(files, [&](const Attachment& file) { return file.name == path; });
    files.push_back({.name = path, .size = content.size(), .content = content});
}

void JobSpec::addInternalFile(const QString& name)
{
    addInternalFile(name, QResource(":/job/" + name).uncompressedData());
}

void JobSpec::addInternalFiles(const QString& directory, const QString& pattern, const QString& prefix)
{
    const QDir source(":/" + directory);
    for (QDirIterator iterator(source.path(), {pattern}, QDir::Files, QDirIterator::Subdirectories);
         iterator.hasNext();) {
        const QFileInfo file = iterator.nextFileInfo();
        addInternalFile(prefix + source.relativeFilePath(file.filePath()),
                        QResource(file.filePath()).uncompressedData());
    }
}

QStringList resolveRelativePaths(const QString& directory, QStringList values, const Field& field,
                                 const Profile& profile)
{
    if (field.type != Field::RemotePath || !profile.connection.isLocal() || directory.isEmpty())
        return values;
    for (QString& path : values)
        path = path.startsWith('~') ? path : QDir::cleanPath(QDir(directory).filePath(path));
    return values;
}

void convertTimeLimitToTimeout(Profile& settings)
{
    if (const auto limit = std::exchange(settings.job.timeLimit, std::nullopt))
        settings.task.timeout = std::min(settings.task.timeout.value_or(*limit), *limit);
}

QString expandLauncher(QString launcher, int processCount)
{
    launcher += launcher.contains("{N}") ? "" : " -n {N}";
    return launcher.replace("{N}", QString::number(processCount));
}

Result<JobSpec> buildJobSpec(const Profile& profile, const JobRequest& request,
                             const RemoteLookupResults& lookups)
{
    const auto payload = parsePayload(request);
    const auto execution = payload.and_then([&](const Payload&) { return parseExecution(request); });
    if (!execution)
        return fail(execution);
    JobSpec spec{.request = request,
                 .payload = *payload,
                 .execution = *execution,
                 .allocation = {.name = request.name.trimmed(),
                                .settings = withDefaults(profile),
                                .hold = request.hold,
                                .after = request.after,
                                .afterAny = request.afterAny},
                 .localDirectory =
                     request.currentDirectory.isEmpty() ? QDir::homePath() : request.currentDirectory};
    spec.request.profile = profile.name;
    spec.requestsCpus = profile.task.cpus || request.fieldOverrides.contains("task.cpus");
    const bool isWindows = spec.allocation.settings.connection.isWindows;
    return (isWindows ? checkForWindows(request) : Result<>())
        .and_then([&] { return spec.execution->prepareSettings(spec); })
        .and_then([&] { return applyFieldOverrides(spec); })
        .and_then([&] { return resolveWorkerCount(spec); })
        .and_then([&] { return chooseTasks(spec, lookups); })
        .transform([&] { chooseStartDirectory(spec); })
        .and_then([&] { return spec.execution->acceptPayload(spec); })
        .and_then([&] { return resolvePayload(spec, lookups); })
        .and_then([&] { return collectAttachments(spec, lookups); })
        .and_then([&] { return spec.octaveFile.isEmpty() ? Result<>() : rewriteAttached(spec); })
        .and_then([&] { return lookups.earlier ? reuseEarlierRun(spec, *lookups.earlier) : Result<>(); })
        .and_then([&] { return checkCapabilities(spec); })
        .transform([&] {
            if (!getProfileCapabilities(spec.allocation.settings).limitsTime)
                convertTimeLimitToTimeout(spec.allocation.settings);
            spec.execution->complete(spec);
        })
        .and_then([&] { return isWindows ? completeForWindows(spec) : Result<>(); })
        .and_then([&]() -> Result<> {
            if (spec.allocation.name.size() > maxNameLength)
                return fail(Error::BadInput,
                            tr("The name is longer than the limit of %1 characters.").arg(maxNameLength));
            return getScheduler(profile.scheduler.type).check(spec.allocation);
        })
        .transform([&] { return std::move(spec); });
}

} // namespace bd
