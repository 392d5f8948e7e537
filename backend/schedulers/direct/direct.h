#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// The built-in scheduler. Its host side is resources/shell/direct.sh.
class Direct : public Scheduler {
public:
    Direct();

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings& settings) const override;
    [[nodiscard]] Result<> check(const Allocation& allocation) const override;
    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override;
    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings& settings, int status,
                                           const QString& reply) const override;
    [[nodiscard]] ParallelStart getParallelStart(const Allocation& allocation) const override;
    [[nodiscard]] QueryFor<ClusterInfo>
    buildClusterInfoQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings& settings,
                                          const QStringList& ids) const override;
    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings& settings,
                                                Seconds lookback) const override;
    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings& settings,
                                                  const JobStatus& job) const override;
    [[nodiscard]] QueryFor<PendingQueue>
    buildPendingQueueQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings& settings, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override;
};

inline std::shared_ptr<const Scheduler> makeDirect()
{
    return std::make_shared<Direct>();
}

} // namespace bd
