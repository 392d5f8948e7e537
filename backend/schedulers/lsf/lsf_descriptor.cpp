#include "backend/schedulers/lsf/lsf_descriptor.h"

namespace bd::lsf {

// clang-format off
SchedulerDescriptor makeDescriptor()
{
    const DirectiveDialect directives{
        .prefix = "#BSUB",
        .options = mapMeanings({
            {"job.queue", "-q"}, {"job.account", "-P"}, {"job.time_limit", "-W"}, {"job.email", "-u"}, {"ranks", "-n"},
            {"job.workdir", "-cwd"}, {DirectiveDialect::perJobOption, "-J -o -oo -e -eo -w"}}),
        .switches = {"-B", "-N", "-H"},
        .roles = mapMeanings({
            {"name", "-J"}, {"hold", "-H"}, {"output", "-o -oo"}, {"errors", "-e -eo"}, {"after", "-w"},
            {"kept", "-outdir"}, {"reply", "-K"}}),
        .arrayVariables = mapMeanings({{"index", "LSB_JOBINDEX"}, {"last", "LSB_JOBINDEX_END"}, {"step", "LSB_JOBINDEX_STEP"}}),
        .twoPartTimeUnit = 60, .readsWholeScript = true, .hasArrayInName = true, .appendsToLogs = true,
        .truncatingOption = "-oo"};
    return {.type = "lsf", .title = "LSF", .testCoverage = SchedulerDescriptor::CapturedOutput,
            .exampleSubmitArgument = "-G lab", .directives = directives};
}
// clang-format on

} // namespace bd::lsf
