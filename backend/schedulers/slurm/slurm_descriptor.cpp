#include "backend/schedulers/slurm/slurm_descriptor.h"

namespace bd {

// clang-format off
SchedulerDescriptor makeSlurmDescriptor()
{
    const DirectiveDialect directives{
        .prefix = "#SBATCH",
        .options = mapMeanings({
            {"job.queue", "-p --partition"}, {"job.account", "-A --account"}, {"job.time_limit", "-t --time"},
            {"job.email", "--mail-user"}, {"job.workdir", "-D --chdir"}, {"task.cpus", "-c --cpus-per-task"},
            {"ranks", "-n --ntasks"}, {"nodes", "-N --nodes"}, {"ranks per node", "--ntasks-per-node --tasks-per-node"},
            {"node memory", "--mem"}, {"cpu memory", "--mem-per-cpu"}, {"gres", "--gres"}, {"job gpus", "-G --gpus"},
            {"node gpus", "--gpus-per-node"}, {"task.gpus", "--gpus-per-task"},
            {DirectiveDialect::perJobOption, "-J --job-name -o --output -e --error -i --input -a --array "
                                             "-d --dependency -b --begin --deadline --mail-type --open-mode"}}),
        .switches = {"-H", "--hold", "-W", "--wait", "--parsable", "-Q", "--quiet"},
        .roles = mapMeanings({
            {"name", "-J --job-name"}, {"output", "-o --output"}, {"errors", "-e --error"}, {"array", "-a --array"},
            {"hold", "-H --hold"}, {"after", "-d --dependency"}, {"log mode", "--open-mode"},
            {"task.memory", "--mem-per-gpu"}, {"task.cpus", "--cpus-per-gpu"}, {"kept", "--parsable"},
            {"reply", "-W --wait -Q --quiet"}}),
        .arrayVariables = mapMeanings({
            {"index", "SLURM_ARRAY_TASK_ID"}, {"count", "SLURM_ARRAY_TASK_COUNT"}, {"first", "SLURM_ARRAY_TASK_MIN"},
            {"last", "SLURM_ARRAY_TASK_MAX"}, {"step", "SLURM_ARRAY_TASK_STEP"}}),
        .bareSizeUnit = "M", .hasSlurmLogPatterns = true, .cpuMemoryOption = "mem-per-cpu",
        .componentQueueOption = "--partition=", .secondaryType = "pbs", .ignoreSecondaryOption = "--ignore-pbs"};
    const std::vector<Field> fields{
        {.key = "scheduler.memory_option", .label = tr("Memory option"),
         .help = tr("Choose mem-per-cpu if the site rejects --mem"), .type = Field::Choice,
         .member = PROFILE_MEMBER(scheduler.memoryOption), .unsetDescription = tr("mem; mem-per-cpu for ranks"),
         .choices = {"mem", "mem-per-cpu"}},
    };
    return {.type = "slurm", .title = "Slurm", .fields = fields, .fieldLabels = {{"job.queue", tr("Partition")}},
            .directives = directives};
}
// clang-format on

} // namespace bd
