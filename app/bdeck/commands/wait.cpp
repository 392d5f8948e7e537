#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/json.h"

#include <QSet>

namespace bd::cli {
namespace {

Result<ExitStatus> runWait(Invocation& invocation, const JobSelection& selection)
{
    auto jobs = invocation.resolveJobs(selection);
    if (!jobs)
        return fail(jobs);
    ExitStatus status = Done;
    QJsonArray json;
    QSet<QString> failedSites;
    for (const JobRef& job : *jobs) {
        // Waiting for one job also updates the other jobs on its cluster.
        const Job current = getValueOr(invocation.backend.jobs.reloadJob(*job), *job);
        if (failedSites.contains(current.site) && isActive(current.status.state)) {
            json << jobToJson(current, true);
            continue;
        }
        const auto ended = invocation.waitForJob(current);
        if (!ended) {
            status = std::max(status, reportError(ended.error()) == BadInput ? BadInput : Unreachable);
            if (ended.error().kind != Error::BadInput)
                failedSites << current.site;
            json << jobToJson(*job, true);
            continue;
        }
        status = std::max(status, getJobExitStatus(*ended));
        json << jobToJson(*ended, false);
        if (!invocation.isJson)
            print(formatOutcome(*ended));
        if (jobs->size() == 1 && status != Done)
            suggestNextCommands(*ended);
    }
    if (invocation.isJson)
        printJson(json);
    return status;
}

} // namespace

void addWaitCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("wait", tr("Wait until jobs have ended; exit 0 if all finished"),
                                           "bdeck wait job7 job8");
    command.addJobs(command.setHandler(runWait), Subcommand::OneOrMore);
}

} // namespace bd::cli
