#include "backend/services/job_lookup.h"

#include "backend/tracking/poll/poll.h"
#include "backend/tracking/poll/profile_changes.h"

namespace bd {

Result<JobList> resolveJobs(Backend& backend, const QStringList& references, const QString& profileName,
                            const OperationContext& context, bool isOffline)
{
    JobList found;
    std::optional<Site> site;
    std::optional<JobList> ofOtherUsers;
    for (const QString& reference : references) {
        const bool isId = !parseJobNumber(reference);
        if (isId && !site) {
            // A bare 7 could be a typo for job7, and would then name another job.
            if (profileName.isEmpty()) {
                return fail(Error::BadInput,
                            tr("“%1” is not a Batchdeck job name, such as job7.").arg(reference),
                            tr("For a scheduler job id, specify its profile with -p."));
            }
            const auto polled = backend.profiles.load(profileName).and_then([&](const Profile& profile) {
                site = Site::of(profile);
                return isOffline ? PollReport()
                                 : pollSite(backend, *site, {.recheck = true, .scanHistory = true}, context);
            });
            if (!polled)
                return fail(polled);
        }
        const auto job = backend.jobs.findByReference(reference, site ? site->key : QString());
        if (!job)
            return fail(job);
        if (*job) {
            found.push_back(std::make_shared<const Job>(
                isOffline ? **job : followProfileChange(backend, **job, context)));
            continue;
        }
        if (isId && !ofOtherUsers)
            ofOtherUsers =
                getValueOr(pollSite(backend, *site, {.includesOtherUsers = true}, context)).ofOtherUsers;
        const JobList others = ofOtherUsers.value_or(JobList());
        const auto other = std::ranges::find(others, reference, &Job::label);
        if (other == others.end())
            return fail(Error::BadInput, tr("There is no job “%1”.").arg(reference),
                        reference.contains('_')
                            ? tr("An array counts as one job; give its id without a task index.")
                            : tr("“bdeck jobs” lists them."));
        found.push_back(*other);
    }
    return found;
}

} // namespace bd
