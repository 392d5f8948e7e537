#include "backend/tracking/pool_lookup.h"

#include "backend/tracking/poll/poll.h"

namespace bd {

Result<Job> findOpenPool(Backend& backend, const QString& jobReference, const OperationContext& context)
{
    return backend.jobs.findByReference(jobReference)
        .and_then([&](const std::optional<Job>& job) -> Result<Job> {
            if (!job || !job->isOpenPool())
                return fail(Error::BadInput,
                            job ? tr("%1 is not an open pool.").arg(jobReference)
                                : tr("There is no job “%1”.").arg(jobReference),
                            tr("Open one with “bdeck pool open”."));
            return refreshJob(backend, *job, context);
        });
}

bool acceptsJobs(const Job& pool)
{
    return pool.isOpenPool() && isActive(pool.status.state) && pool.status.state != State::Finishing &&
           !pool.status.id.isEmpty();
}

JobRef findParentPool(const JobStore& store, const Job& pooledJob)
{
    const auto found = store.findByIdsOrTokens(pooledJob.site, {}, {pooledJob.poolToken});
    return found && !found->list.empty() ? found->list.front() : nullptr;
}

} // namespace bd
