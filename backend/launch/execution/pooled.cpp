#include "backend/launch/execution/script_parts.h"

namespace bd {

Result<> PooledExecution::prepareSettings(JobSpec& spec) const
{
    const JobRequest& request = spec.request;
    QStringList flags;
    for (const QString& key : request.fieldOverrides.keys()) {
        if (!allowsField(key))
            flags << findField(key)->flag;
    }
    for (const JobOption& option : jobOptions()) {
        if (QStringList{"nodes", "after", "after-any", "hold"}.contains(option.key) &&
            !option.get(request).isEmpty())
            flags << option.key;
    }
    if (!flags.isEmpty())
        return fail(Error::BadInput,
                    tr("--%1 cannot be used with --on: a pool’s settings are fixed when it is opened.")
                        .arg(flags.first()),
                    tr("Remove the option, or run this job in a new pool with --pool."));
    Profile& settings = spec.allocation.settings;
    const JobSettings job = settings.job;
    settings.job = {.poolIdle = job.poolIdle,
                    .workdir = job.workdir,
                    .attachedFiles = job.attachedFiles,
                    .python = job.python,
                    .matlab = job.matlab};
    settings.task.cpus = 1;
    settings.task.memory.reset();
    return {};
}

bool PooledExecution::allowsField(const QString& key)
{
    return QStringList{"job.workdir", "job.attached_files", "job.environment", "task.timeout", "task.retries"}
        .contains(key);
}

Result<> PooledExecution::acceptPayload(JobSpec& spec) const
{
    // Without inputs, a command is one task.
    if (spec.tasks.count() == 0 && std::holds_alternative<CommandPayload>(spec.payload)) {
        spec.tasks = TaskList(TaskList::None);
        spec.tasks.add({});
    }
    return PoolExecution::acceptPayload(spec);
}

QStringList PooledExecution::buildScriptBody(const JobSpec& spec) const
{
    return buildRecordedRun(spec, {.setupLines = buildWorkFunction(spec),
                                   .command = "batchdeck_run_work",
                                   .appliesTaskSettings = false,
                                   .hasErrorFiles = true});
}

} // namespace bd
