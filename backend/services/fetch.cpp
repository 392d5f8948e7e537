#include "backend/services/fetch.h"

#include "backend/tracking/poll/poll.h"
#include "core/logging.h"

namespace bd {

Result<FetchReport> fetchJob(Backend& backend, const Job& stored, const QString& destination, bool overwrite,
                             const OperationContext& context)
{
    const auto site = backend.findSite(stored);
    if (!site)
        return fail(site);
    Job job = stored;
    const bool sharesDirectory = !job.workdir.isEmpty() && !site->settings.connection.isLocal();
    if (sharesDirectory || (isActive(job.status.state) && job.status.started == 0)) {
        if (auto loggedIn = backend.connections.logIn(site->settings.connection, context); !loggedIn)
            return fail(loggedIn);
        // The files can be fetched while the scheduler is down; the job may then have run since its
        // submission.
        if (pollSite(backend, *site, {.scanHistory = sharesDirectory}, context))
            job = getValueOr(backend.jobs.reloadJob(job), job);
        else if (isActive(job.status.state) && job.status.started == 0)
            job.status.started = job.status.submitted;
    }
    return fetchResults(backend, job, destination, overwrite, context);
}

} // namespace bd
