#include "backend/schedulers/generic/generic_descriptor.h"

#include "backend/model/field_checks.h"

namespace bd::generic {

// clang-format off
SchedulerDescriptor makeDescriptor()
{
    const std::vector<Field> fields{
        {.key = "scheduler.submit_command", .label = tr("Submit"),
         .help = tr("A shell command, run in the job directory, with: {%1}").arg(getSubmitPlaceholders().join("} {")),
         .type = Field::Script, .member = PROFILE_MEMBER(scheduler.templates.submit),
         .needsTrust = true, .check = checkSubmitTemplate, .heading = tr("Scheduler commands")},
        {.key = "scheduler.id_pattern", .label = tr("Id pattern"),
         .help = tr("A regular expression for the submit output; its capture group is the job id"),
         .member = PROFILE_MEMBER(scheduler.templates.idPattern), .check = checkIdPattern},
        {.key = "scheduler.list_command", .label = tr("List"),
         .help = tr("A shell command that prints one line per job"),
         .type = Field::Script, .member = PROFILE_MEMBER(scheduler.templates.list),
         .needsTrust = true},
        {.key = "scheduler.row_pattern", .label = tr("Row pattern"),
         .help = tr("Captures (?<id>…) and (?<state>…), and optionally "
                    "name, user, queue, folder, nodes, reason, exit and task"),
         .member = PROFILE_MEMBER(scheduler.templates.rowPattern), .check = checkRowPattern},
        {.key = "scheduler.ignore_pattern", .label = tr("Ignore pattern"),
         .help = tr("Matches lines to skip, such as headers; a line that matches neither pattern is reported"),
         .member = PROFILE_MEMBER(scheduler.templates.ignorePattern), .unsetDescription = tr("Only blank lines"),
         .check = checkPattern},
        {.key = "scheduler.states", .label = tr("States"),
         .help = tr("Maps the scheduler’s state codes to Batchdeck states, such as R=running"),
         .type = Field::List, .member = PROFILE_MEMBER(scheduler.templates.states),
         .check = checkStateMapping},
        {.key = "scheduler.list_delay", .label = tr("List delay"),
         .help = tr("How far the list may lag behind the queue"),
         .type = Field::Duration, .member = PROFILE_MEMBER(scheduler.templates.listDelay),
         .unsetDescription = tr("No delay")},
        {.key = "scheduler.cancel_command", .label = tr("Cancel"),
         .help = tr("A shell command that cancels the job {id}"),
         .type = Field::Script, .member = PROFILE_MEMBER(scheduler.templates.cancel),
         .needsTrust = true, .check = checkActionTemplate},
        {.key = "scheduler.hold_command", .label = tr("Hold"), .help = tr("A shell command that holds the job {id}"),
         .type = Field::Script, .member = PROFILE_MEMBER(scheduler.templates.hold),
         .unsetDescription = tr("Not supported"), .needsTrust = true, .check = checkActionTemplate},
        {.key = "scheduler.release_command", .label = tr("Release"),
         .help = tr("A shell command that releases the job {id}"),
         .type = Field::Script, .member = PROFILE_MEMBER(scheduler.templates.release),
         .unsetDescription = tr("Not supported"), .needsTrust = true, .check = checkActionTemplate},
        {.key = "scheduler.id_variable", .label = tr("Job id"),
         .help = tr("The variable with the id inside a job; used to find a job whose submit reply was lost"),
         .member = PROFILE_MEMBER(scheduler.templates.idVariable), .unsetDescription = tr("None"),
         .check = checkVariableName, .heading = tr("Scheduler variables")},
        {.key = "scheduler.task_variable", .label = tr("Task number"),
         .help = tr("The variable with the array index, from 1 to {tasks}"),
         .member = PROFILE_MEMBER(scheduler.templates.taskVariable),
         .unsetDescription = tr("No arrays: a job runs its tasks sequentially"), .check = checkVariableName},
        {.key = "scheduler.rank_variables", .label = tr("Rank"),
         .help = tr("Only if the scheduler starts the script once per rank: "
                    "variables with the rank, from 0; the first that is set is used"),
         .type = Field::List, .member = PROFILE_MEMBER(scheduler.templates.rankVariables),
         .check = checkVariableName},
    };
    return {.type = "generic", .title = tr("Generic"), .fields = fields,
            .requiredFieldKeys = {"scheduler.submit_command", "scheduler.id_pattern", "scheduler.list_command",
                                  "scheduler.row_pattern", "scheduler.states", "scheduler.cancel_command"}};
}

SchedulerDescriptor makeSuppzDescriptor()
{
    const QHash<QString, QStringList> presets{
        {"scheduler.submit_command", {"\"$(command -v mqrun || echo mpirun)\" -np {ranks} -maxtime {minutes} {arguments} {program}"}},
        {"scheduler.id_pattern", {R"((job\d+-\w+\.\d+))"}},
        {"scheduler.list_command", {"mqinfo"}},
        {"scheduler.row_pattern", {R"(^\s*(?<id>(?<name>[^\s:]+)\.\d+)\s*:\s*(?<user>\S+)\s[^<>]*(?<state>[<>]):[^<>]*$)"}},
        {"scheduler.ignore_pattern", {R"(^\s*(--|Current time|Queue state|Free:))"}},
        {"scheduler.states", {"<=queued", ">=running"}},
        {"scheduler.list_delay", {"10m"}},
        {"scheduler.cancel_command", {"mqdel {id} || mkill {id}"}},
        {"scheduler.rank_variables", {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "MPIRUN_RANK", "SLURM_PROCID"}}};
    return {.type = "suppz", .title = "SUPPZ", .testCoverage = SchedulerDescriptor::Fakes,
            .minPollInterval = Seconds(2), .fields = makeDescriptor().fields, .presets = presets};
}
// clang-format on

} // namespace bd::generic
