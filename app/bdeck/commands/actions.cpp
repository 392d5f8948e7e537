#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"

namespace bd::cli {
namespace {

struct ActionOptions {
    Action::Type action = Action::Cancel;
    JobSelection jobs;
    bool forget = false;
    QString tasks;
};

Result<ExitStatus> runAction(Invocation& invocation, const ActionOptions& options)
{
    const Action::Type action = options.action;
    const auto tasks =
        options.tasks.isNull() ? ArrayIndices() : ArrayIndices::parse(options.tasks, maxTasksInArray);
    if (!tasks)
        return fail(Error::BadInput, tr("--task: “%1” is not a list of tasks.").arg(options.tasks),
                    tr("Use a list such as 3,7-9."));
    const auto jobs = invocation.resolveJobs(options.jobs, options.forget);
    if (!jobs)
        return fail(jobs);
    if (action == Action::Destroy) {
        const QString subject = jobs->size() == 1 ? jobs->front()->label() : formatJobCount(jobs->size());
        if (auto confirmed = invocation.confirm(
                (options.forget ? tr("Forget %1? Nothing on the cluster is cancelled or deleted.")
                                : tr("Destroy %1, with the logs and results in the job’s directory?"))
                    .arg(subject));
            !confirmed)
            return fail(confirmed);
    }
    const auto outcomes =
        options.forget ? forgetJobs(invocation.backend, *jobs)
                       : applyJobAction(invocation.backend, {action, *tasks}, *jobs, invocation.context());
    if (invocation.isJson)
        printJson(actionOutcomesToJson(outcomes));
    return reportOutcomes(action, outcomes);
}

} // namespace

void addActionCommands(const Subcommand& parent)
{
    const std::array<std::tuple<Action::Type, const char*, QString>, 6> actions{{
        {Action::Cancel, "cancel", tr("Cancel jobs")},
        {Action::Hold, "hold", tr("Prevent waiting jobs from starting")},
        {Action::Release, "release", tr("Release held jobs, and submit drafts")},
        {Action::Promote, "promote", tr("Move waiting jobs ahead of your other jobs")},
        {Action::Demote, "demote", tr("Move waiting jobs behind your other jobs")},
        {Action::Destroy, "destroy",
         tr("Cancel jobs if necessary, and delete their directories and records")},
    }};
    for (const auto& [action, name, summary] : actions) {
        Subcommand command = parent.addCommand(name, summary, QString("bdeck %1 job7 job8").arg(name));
        ActionOptions& options = command.setHandler(runAction);
        options.action = action;
        command.addJobs(options.jobs, Subcommand::OneOrMore);
        if (action == Action::Cancel || action == Action::Hold || action == Action::Release)
            command.addValue("--task", "LIST", options.tasks,
                             tr("Only these tasks of an array, such as 3,7-9"));
        if (action == Action::Destroy)
            command.addYesFlag().addFlag("--forget", options.forget,
                                         tr("Delete only the records, for a cluster that no longer exists"));
    }
}

} // namespace bd::cli
