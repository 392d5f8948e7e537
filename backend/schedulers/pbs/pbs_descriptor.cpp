#include "backend/schedulers/pbs/pbs_descriptor.h"

namespace bd::pbs {

// clang-format off
SchedulerDescriptor makeDescriptor(bool isTorque)
{
    const DirectiveDialect directives{
        .prefix = "#PBS",
        .options = mapMeanings({
            {"job.queue", "-q"}, {"job.account", "-A"}, {"job.email", "-M"}, {"job.workdir", "-d"},
            {DirectiveDialect::resourceList, "-l"}, {DirectiveDialect::perJobOption, "-N -o -e -j -J -t -m -k -S"}}),
        .switches = {"-h"},
        .roles = mapMeanings({
            {"name", "-N"}, {"hold", "-h"}, {"output", "-o"}, {"errors", "-e"}, {"array", "-J -t"}, {"shell", "-S"},
            {"kept", "-j -k -w"}, {"reply", "-z"}}),
        .arrayVariables = mapMeanings({{"index", "PBS_ARRAY_INDEX PBS_ARRAYID"}}),
        .bareTimeUnit = 1, .bareSizeUnit = "B", .dependencyAttributeOption = "-W", .marker = isTorque ? ":ppn=" : ""};
    return {.type = isTorque ? "torque" : "pbs", .title = isTorque ? "Torque" : "PBS",
            .testCoverage = isTorque ? SchedulerDescriptor::CapturedOutput : SchedulerDescriptor::Real,
            .exampleSubmitArgument = "-W group_list=lab", .directives = directives};
}
// clang-format on

} // namespace bd::pbs
