#include "backend/schedulers/scheduler.h"

#include "core/result.h"

namespace bd {

Query Scheduler::buildHistoryQuery(const SchedulerSettings&, const QStringList&) const
{
    return makeConstantQuery(Listing{.hasAccounting = false});
}

Query Scheduler::buildRecentHistoryQuery(const SchedulerSettings&, Seconds) const
{
    return makeConstantQuery(Listing{.hasAccounting = false});
}

QueryFor<Usage> Scheduler::buildUsageQuery(const SchedulerSettings&, const JobStatus&) const
{
    return makeConstantQuery(Usage());
}

QueryFor<PendingQueue> Scheduler::buildPendingQueueQuery(const SchedulerSettings& settings) const
{
    const Query query = buildQueueQuery(settings);
    return {query.command, [parse = query.parse](const Reply& reply) {
                return parse(reply).transform([](const Listing& listing) { return listing.pendingQueue; });
            }};
}

void Usage::add(int runCpus, qint64 runSeconds, double usedCpuSeconds, Size peak)
{
    const qint64 run = std::clamp<qint64>(runSeconds, 0, INT_MAX);
    cpus = std::clamp(runCpus, 0, 1'000'000);
    cpuSeconds += usedCpuSeconds;
    allocatedCpuSeconds += run * cpus;
    maxRunSeconds = std::max(maxRunSeconds, run);
    peakMemory.kibibytes = std::max(peakMemory.kibibytes, peak.kibibytes);
}

} // namespace bd
