#include "app/bdeck/job_output.h"

namespace bd::cli {

ExitStatus getJobExitStatus(const Job& job)
{
    if (job.status.state == State::Finished)
        return Done;
    return isTerminalState(job.status.state) ? Failure : Unreachable;
}

QString formatOutcome(const Job& job)
{
    const QString line = job.label() + ' ' + stateName(job.status.state);
    return sanitizeForTerminal(job.status.reason.text.isEmpty() ? line
                                                                : line + ": " + job.status.reason.text);
}

void suggestNextCommands(const Job& job)
{
    const auto suggest = [&job](const QString& purpose, const QString& command) {
        printHint("  " + purpose + ' ' + command.arg(job.label()));
    };
    if (job.status.state == State::Draft || job.status.state == State::Held)
        suggest(tr("To release it:"), "bdeck release %1");
    if (!job.isManaged() || job.status.started == 0)
        return;
    if (job.hasReturnValues || job.hasTasks())
        suggest(tr("Its results:"), "bdeck outputs %1");
    suggest(tr("Its log:"), "bdeck logs %1");
    if (job.hasTasks() && job.status.state == State::Failed)
        suggest(tr("To rerun the failed tasks:"), "bdeck rerun %1 --failed");
}

ExitStatus reportOutcomes(Action::Type action, const std::vector<ActionOutcome>& outcomes)
{
    ExitStatus status = Done;
    for (const ActionOutcome& outcome : outcomes) {
        if (outcome.status == ActionOutcome::NotDone)
            status = std::max(status, getExitStatus(outcome.error));
    }
    for (const Error& problem : collectActionErrors(action, outcomes))
        reportError(problem);
    return status;
}

} // namespace bd::cli
