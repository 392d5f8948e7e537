#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/json.h"
#include "backend/profiles/fields.h"

namespace bd::cli {
namespace {

struct UpdateOptions {
    JobSelection jobs;
    JobChanges changes;
};

Result<ExitStatus> runUpdate(Invocation& invocation, const UpdateOptions& options)
{
    const auto jobs =
        checkJobChanges(options.changes).and_then([&] { return invocation.resolveJobs(options.jobs); });
    if (!jobs)
        return fail(jobs);
    const bool needsConfirmation = shortensRunningJob(options.changes, *jobs);
    if (needsConfirmation) {
        if (auto confirmed =
                invocation.confirm(tr("Lower the time limit of a running job? You cannot raise it again."));
            !confirmed)
            return fail(confirmed);
    }
    const auto outcomes = applyJobAction(invocation.backend,
                                         {.type = Action::Update,
                                          .mayShortenRunningJob = needsConfirmation || invocation.assumesYes,
                                          .changes = options.changes},
                                         *jobs, invocation.context());
    if (invocation.isJson)
        printJson(actionOutcomesToJson(outcomes));
    return reportOutcomes(Action::Update, outcomes);
}

} // namespace

void addUpdateCommand(const Subcommand& parent)
{
    Subcommand command =
        parent.addCommand("update", tr("Change the resources, queue, account or name of waiting jobs"),
                          "bdeck update job7 job8 --time 4h --memory 8G");
    UpdateOptions& options = command.setHandler(runUpdate);
    command.addJobs(options.jobs, Subcommand::OneOrMore);
    for (const QString& key : JobChanges::listKeys()) {
        const Field* field = findField(key);
        command.addValues(
            "--" + field->flag, field->flag.toUpper(),
            [field, &options](const QString& value) { return field->set(options.changes.settings, {value}); },
            field->help);
    }
    command.addValue("--name", "TEXT", options.changes.name, tr("The job’s name")).addYesFlag();
}

} // namespace bd::cli
