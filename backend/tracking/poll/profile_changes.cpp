#include "backend/tracking/poll/profile_changes.h"

#include "backend/formats/job_directory.h"
#include "backend/tracking/poll/poll.h"
#include "core/logging.h"

#include <QSet>

namespace bd {
namespace {

constexpr int sampleSizePerSite = 20;

Result<> moveJobsIfFound(Backend& backend, const Site& site, const JobList& sample,
                         const OperationContext& context)
{
    if (sample.empty())
        return {};
    const auto reply = backend.connections.runOne(site.settings.connection,
                                                  jobDirectory::buildEventLogsCommand(sample), context);
    if (!reply)
        return fail(reply);
    const auto records = jobDirectory::parseEventLogs(*reply);
    QSet<QString> movedSites;
    for (const JobRef& job : sample) {
        if (!records.contains(job->token) || movedSites.contains(job->site))
            continue;
        movedSites << job->site;
        if (auto moved = backend.jobs.moveEndedJobs(*job, site); !moved)
            return moved;
    }
    return {};
}

} // namespace

Result<> moveEndedJobsToSite(Backend& backend, const Site& site, const OperationContext& context)
{
    Result<> moved;
    for (const QString& profile : site.profiles) {
        moved = moved
                    .and_then([&] {
                        return backend.jobs.findEndedOnOtherSites(profile, site.key, sampleSizePerSite);
                    })
                    .and_then([&](const JobStore::Jobs& sample) {
                        return moveJobsIfFound(backend, site, sample.list, context);
                    });
    }
    return moved;
}

Job followProfileChange(Backend& backend, const Job& job, const OperationContext& context)
{
    const auto site = backend.profiles.load(job.profile).transform(Site::of);
    if (!job.isManaged() || job.directory.isEmpty() || !site || site->key == job.site)
        return job;
    // An active job moves only if the new site's scheduler knows it too. On any failure, it keeps its site.
    if (isActive(job.status.state))
        logIfFailed(pollSite(backend, *site, {.recheck = true}, context));
    else
        logIfFailed(moveJobsIfFound(backend, *site, {std::make_shared<const Job>(job)}, context));
    return getValueOr(backend.jobs.reloadJob(job), job);
}

} // namespace bd
