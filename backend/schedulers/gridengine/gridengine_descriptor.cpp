#include "backend/schedulers/gridengine/gridengine_descriptor.h"

#include "backend/model/field_checks.h"

namespace bd::gridengine {

// clang-format off
SchedulerDescriptor makeDescriptor()
{
    const DirectiveDialect directives{
        .prefix = "#$",
        .options = mapMeanings({
            {"job.queue", "-q"}, {"job.account", "-A"}, {"job.email", "-M"}, {"job.workdir", "-wd"},
            {DirectiveDialect::resourceList, "-l"}, {DirectiveDialect::slotRequest, "-pe"},
            {DirectiveDialect::perJobOption, "-N -o -e -j -t -tc -m -S -hold_jid"}}),
        .switches = {"-cwd", "-h"},
        .roles = mapMeanings({
            {"name", "-N"}, {"hold", "-h"}, {"output", "-o"}, {"errors", "-e"}, {"array", "-t"}, {"after", "-hold_jid"},
            {"shell", "-S"}, {"kept", "-j -cwd -clear -terse"}, {"reply", "-sync"}}),
        .arrayVariables = mapMeanings({
            {"index", "SGE_TASK_ID"}, {"first", "SGE_TASK_FIRST"}, {"last", "SGE_TASK_LAST"}, {"step", "SGE_TASK_STEPSIZE"}}),
        .bareTimeUnit = 1, .bareSizeUnit = "B", .hasWordOptions = true, .readsWholeScript = true, .appendsToLogs = true};
    const std::vector<Field> fields{
        {.key = "scheduler.parallel_environment", .label = tr("For ranks"),
         .help = tr("The parallel environment of MPI jobs and pools; qconf -spl lists them"),
         .member = PROFILE_MEMBER(scheduler.parallelEnvironment), .defaultValue = "mpi",
         .check = checkIdentifier, .heading = tr("Site-specific names")},
        {.key = "scheduler.shared_environment", .label = tr("For threads"),
         .help = tr("The parallel environment that gives several CPUs on one node"),
         .member = PROFILE_MEMBER(scheduler.sharedEnvironment), .defaultValue = "smp",
         .check = checkIdentifier},
        {.key = "scheduler.memory_resource", .label = tr("For memory"),
         .help = tr("The resource that counts memory for each slot, such as h_vmem or mem_free"),
         .member = PROFILE_MEMBER(scheduler.memoryResource), .defaultValue = "h_vmem",
         .check = checkIdentifier},
        {.key = "scheduler.gpu_resource", .label = tr("For GPUs"), .help = tr("The resource that counts GPUs for each slot"),
         .member = PROFILE_MEMBER(scheduler.gpuResource), .defaultValue = "gpu",
         .check = checkIdentifier},
    };
    return {.type = "gridengine", .title = "Grid Engine", .exampleSubmitArgument = "-l arch=lx-amd64",
            .fields = fields, .directives = directives};
}
// clang-format on

} // namespace bd::gridengine
