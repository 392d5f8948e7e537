#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"
#include "backend/services/actions/clean_up.h"

namespace bd::cli {
namespace {

struct CleanOptions {
    QString age = "30d";
    QString profile;
    bool includesUnfetched = false;
};

Result<ExitStatus> runClean(Invocation& invocation, const CleanOptions& options)
{
    const auto age = options.age == "0" ? Seconds(0) : parseDuration(options.age);
    const auto site =
        options.profile.isEmpty() ? Site() : invocation.loadProfile(options.profile).transform(Site::of);
    const auto plan = !age    ? fail(age)
                      : !site ? fail(site)
                              : planCleanUp(invocation.backend, *age, site->key, invocation.context());
    if (!plan)
        return fail(plan);
    ExitStatus status = Done;
    for (const Error& error : plan->problems)
        status = std::max(status, reportError(error));

    const CleanUp::Selection choice = plan->selectJobs(options.includesUnfetched);
    if (choice.skippedCount > 0)
        printDiagnostic(tr("Skipping %1 with results that were not fetched; add --unfetched to include them.")
                            .arg(formatJobCount(choice.skippedCount)));
    if (!choice.jobs.empty() && !invocation.isJson)
        printDiagnostic(tr("Selected: %1.").arg(formatJobNames(choice.jobs)));
    CleanUp completed = *plan;
    if (!invocation.isDryRun && !choice.jobs.empty()) {
        if (auto confirmed =
                invocation.confirm(tr("Destroy %1, and free %2?")
                                       .arg(formatJobCount(choice.jobs.size()), formatSize(choice.size)));
            !confirmed)
            return fail(confirmed);
        const auto outcomes =
            applyJobAction(invocation.backend, {Action::Destroy}, choice.jobs, invocation.context());
        status = std::max(status, reportOutcomes(Action::Destroy, outcomes));
        completed = plan->excludeUndestroyed(outcomes);
    }
    const CleanUp::Selection freed = completed.selectJobs(options.includesUnfetched);
    if (invocation.isJson) {
        printJson(cleanUpToJson(freed, choice.skippedCount));
    } else {
        print((invocation.isDryRun ? tr("Would destroy %1, and free %2.") : tr("Destroyed %1, and freed %2."))
                  .arg(formatJobCount(freed.jobs.size()), formatSize(freed.size)));
    }
    return status;
}

} // namespace

void addCleanCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("clean", tr("Destroy old jobs to free disk space"),
                                           "bdeck clean --older-than 14d --dry-run");
    CleanOptions& options = command.setHandler(runClean);
    command
        .addValue("--older-than", "AGE", options.age,
                  tr("Minimum time since the job ended, such as 12h or 14d, or 0 for all (default: 30d)"))
        .addProfileOption(options.profile, tr("Only this profile's cluster"))
        .addFlag("--unfetched", options.includesUnfetched, tr("Include jobs whose results were not fetched"))
        .addDryRunFlag(tr("Only print how much space would be freed"))
        .addYesFlag();
}

} // namespace bd::cli
