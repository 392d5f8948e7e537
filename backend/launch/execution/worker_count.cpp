#include "backend/launch/execution/worker_count.h"

#include <QThread>

namespace bd {

std::pair<int, int> getDefaultWorkerRange(const Profile& profile, bool isPool)
{
    const JobSettings& job = profile.job;
    const int maxCount = job.maxWorkers.value_or(job.minWorkers.value_or(0));
    if (maxCount > 0 || !isPool || !getDescriptor(profile).runsOnHost)
        return {job.minWorkers.value_or(1), maxCount};
    // On the direct scheduler, the default is as many workers as fit on the host.
    const int cores = profile.connection.isLocal() ? QThread::idealThreadCount() : 0;
    const int cpus = profile.task.cpus.value_or(1);
    const int limit = profile.scheduler.maxWorkers.value_or(cores);
    const int workerCount = limit > 0 ? std::max(limit / cpus, 1) : 0;
    return {workerCount, workerCount};
}

Result<> resolveWorkerCount(JobSpec& spec)
{
    const JobRequest& request = spec.request;
    Allocation& allocation = spec.allocation;
    const Profile& settings = allocation.settings;
    allocation.nodes = request.nodes.toInt();
    if (!request.nodes.isEmpty() && allocation.nodes <= 0)
        return fail(Error::BadInput, tr("“%1” is not a number of nodes.").arg(request.nodes));
    const bool isPool = usesPool(spec.getKind());
    const QString& text = spec.execution->requestedWorkers;
    if (text.isEmpty())
        return {};
    const QString noun = isPool ? tr("workers") : tr("ranks");
    const int requestedCount = text.toInt();
    if ((requestedCount <= 0 && text != "auto") || requestedCount == INT_MAX)
        return fail(Error::BadInput, tr("“%1” is not a number of %2, or “auto”.").arg(text, noun));
    const auto [minCount, maxCount] = requestedCount > 0 ? std::pair(requestedCount, requestedCount)
                                                         : getDefaultWorkerRange(settings, isPool);
    allocation.ranks = maxCount;
    spec.minRanks = std::max(minCount, allocation.nodes);
    // Every rank gets its GPUs, so then the coordinator shares the first worker's rank.
    allocation.coordinators = isPool && settings.task.gpuCount() == 0 ? 1 : 0;
    if (maxCount == 0)
        return fail(Error::BadInput,
                    tr("The profile %1 sets neither job.min_workers nor job.max_workers.").arg(settings.name),
                    tr("Give the number of %1.").arg(noun));
    if (allocation.nodes > maxCount)
        return fail(Error::BadInput,
                    tr("%1 %2 are too few for %3 nodes.").arg(maxCount).arg(noun).arg(allocation.nodes));
    if (const auto limit = settings.scheduler.maxWorkers; limit && maxCount > limit) {
        return fail(Error::BadInput,
                    tr("The job requests %1 %2, but the profile allows %3 workers.")
                        .arg(maxCount)
                        .arg(noun)
                        .arg(*limit),
                    tr("Request fewer, or raise scheduler.max_workers."));
    }
    return {};
}

} // namespace bd
