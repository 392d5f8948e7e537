#include "backend/schedulers/hpcpack/hpcpack_descriptor.h"

#include "backend/model/field_checks.h"

namespace bd::hpcpack {

// clang-format off
SchedulerDescriptor makeDescriptor()
{
    const std::vector<Field> fields{
        {.key = "scheduler.head_node", .label = tr("Head node"), .help = tr("The computer that runs the scheduler"),
         .member = PROFILE_MEMBER(scheduler.headNode), .unsetDescription = tr("The host’s CCP_SCHEDULER"),
         .check = checkHost, .heading = "HPC Pack"},
        {.key = "scheduler.version", .label = tr("Version"),
         .help = tr("2003 is Compute Cluster Server; 2012 also covers later versions"), .type = Field::Choice,
         .member = PROFILE_MEMBER(scheduler.version), .unsetDescription = tr("2012 or later"), .choices = {"2012", "2008", "2003"}},
        {.key = "scheduler.job_template", .label = tr("Job template"),
         .help = tr("The administrator’s defaults and limits; jobtemplate list shows the names"),
         .member = PROFILE_MEMBER(scheduler.jobTemplate), .unsetDescription = tr("Cluster default")},
        {.key = "scheduler.job_file", .label = tr("Job XML file"),
         .help = tr("A job description on the host that provides each job’s default settings"),
         .type = Field::RemotePath,
         .member = PROFILE_MEMBER(scheduler.jobFile), .unsetDescription = tr("None"), .needsTrust = true},
        {.key = "scheduler.program_folder", .label = tr("Program directory"),
         .help = tr("The directory of your program on the nodes; prepended to PATH"), .type = Field::RemotePath,
         .member = PROFILE_MEMBER(scheduler.programDirectory), .unsetDescription = tr("None"), .needsTrust = true},
    };
    return {.type = "hpcpack", .title = "HPC Pack", .testCoverage = SchedulerDescriptor::Fakes,
            .exampleSubmitArgument = "/nodegroup:Compute", .isWindows = true, .fields = fields,
            .omittedFieldKeys = {"job.queue", "job.pool_idle", "job.modules", "job.conda", "job.python", "job.matlab",
                                 "task.gpus"}};
}
// clang-format on

} // namespace bd::hpcpack
