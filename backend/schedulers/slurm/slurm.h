#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

class Slurm : public Scheduler {
public:
    Slurm();

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings& settings) const override;
    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override;
    [[nodiscard]] Result<> check(const Allocation& allocation) const override;
    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation,
                                              const QString& directory) const override;
    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override;
    [[nodiscard]] QStringList buildScriptDirectives(const Allocation& allocation) const override;
    void reconcileWithScript(Allocation& allocation, const SubmitOptions& options) const override;
    [[nodiscard]] Command buildScriptSubmitCommand(const Allocation& allocation,
                                                   const ScriptSubmission& script) const override;
    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings& settings, int status,
                                           const QString& reply) const override;
    [[nodiscard]] ParallelStart getParallelStart(const Allocation& allocation) const override;
    [[nodiscard]] QueryFor<ClusterInfo>
    buildClusterInfoQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] std::optional<Command> buildAccountsCommand() const override;
    [[nodiscard]] QStringList buildNodeArguments(const QString& name) const override
    {
        return {"--nodelist=" + name};
    }
    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override;
    [[nodiscard]] std::optional<QueryFor<int>>
    buildMaxTimeLimitQuery(const Allocation& allocation) const override;
    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] Query buildHistoryQuery(const SchedulerSettings& settings,
                                          const QStringList& ids) const override;
    [[nodiscard]] Query buildRecentHistoryQuery(const SchedulerSettings& settings,
                                                Seconds lookback) const override;
    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] Query buildRecentlyEndedQuery(const SchedulerSettings& settings,
                                                Seconds lookback) const override;
    [[nodiscard]] std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& job,
                                                                       int task) const override;
    [[nodiscard]] QueryFor<Usage> buildUsageQuery(const SchedulerSettings& settings,
                                                  const JobStatus& job) const override;
    [[nodiscard]] std::optional<QueryFor<QString>> buildScriptQuery(const JobStatus& job) const override;
    [[nodiscard]] QueryFor<PendingQueue>
    buildPendingQueueQuery(const SchedulerSettings& settings) const override;
    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings& settings, Action::Type action,
                                                  const QStringList& ids,
                                                  const PendingQueue& pendingQueue) const override;
    [[nodiscard]] const ElementControl* getElementControl() const override;
};

inline std::shared_ptr<const Scheduler> makeSlurm()
{
    return std::make_shared<Slurm>();
}

} // namespace bd
