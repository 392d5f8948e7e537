#include "backend/services/open_pool.h"

#include "backend/formats/pool_inbox.h"
#include "backend/services/actions/actions.h"
#include "backend/services/console.h"

namespace bd {

Result<JobList> closePool(Backend& backend, const Job& pool, const OperationContext& context)
{
    const auto site = backend.findSite(pool);
    auto pooledJobs =
        site.and_then([&](const Site&) { return backend.jobs.findActiveJobs(pool.site, JobOrigin::Managed); })
            .transform([](const JobStore::Jobs& activeJobs) { return activeJobs.list; });
    if (!pooledJobs)
        return pooledJobs;
    std::erase_if(*pooledJobs, [&](const JobRef& job) { return job->poolToken != pool.token; });
    // Otherwise it would wait in the queue only to close.
    if (pooledJobs->empty() && pool.status.started == 0)
        return cancelJob(backend, pool, context).and_then([&] { return pooledJobs; });
    // A console would wait for more lines.
    return Console::find(backend, pool)
        .and_then([&](const std::optional<Console>& console) {
            return console ? console->close(context) : Result<>();
        })
        .and_then([&] { return backend.runQuery(*site, buildClosePoolQuery(pool), context); })
        .and_then([&] { return pooledJobs; });
}

QString formatPoolClosing(const Job& pool, const JobList& pooledJobs)
{
    return tr("%1 closes once %2 has ended.")
        .arg(pool.label(), std::ranges::max(pooledJobs, {}, &Job::number)->label());
}

} // namespace bd
