// Slurm's job actions and pending queue.
#include "backend/schedulers/slurm/slurm.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_listing.h"
#include "backend/schedulers/slurm/slurm_states.h"

#include <QRegularExpression>
#include <QSet>

namespace bd {
namespace {

Result<PendingQueue> parsePendingQueue(const Reply& reply)
{
    if (auto checkResult = checkController(reply, "squeue"); !checkResult)
        return fail(checkResult);
    if (reply.status != 0)
        return fail(Error::Failed, tr("squeue failed: %1").arg(reply.combinedOutput().section('\n', -1)), {},
                    reply.combinedOutput());
    PendingQueue pendingQueue;
    for (const QString& row : QString::fromUtf8(reply.out).split('\n')) {
        const QStringList cells = row.split('|');
        if (const State state = mapSlurmState(cells.value(4), {});
            cells.size() == 6 && (state == State::Queued || state == State::Held))
            pendingQueue.push_back({cells[0].section('_', 0, 0).section('+', 0, 0), cells[1], cells[2] == "0",
                                    cells[2].toLongLong(), cells[3].toLongLong()});
    }
    std::ranges::sort(pendingQueue, {}, [](const PendingJob& pendingJob) {
        return std::pair(-pendingJob.priority, pendingJob.id.toLongLong());
    });
    return pendingQueue;
}

// Returns one nice value for all `ids` that puts the highest of them below the lowest other job.
qint64 computeDemoteNice(const QStringList& ids, const PendingQueue& pendingQueue)
{
    const QSet<QString> selectedIds(ids.begin(), ids.end());
    qint64 highest = 0;
    QSet<QString> queues;
    for (const PendingJob& pendingJob : pendingQueue) {
        if (selectedIds.contains(pendingJob.id)) {
            highest = std::max(highest, pendingJob.priority + pendingJob.nice);
            queues << pendingJob.queue;
        }
    }
    qint64 lowest = highest;
    for (const PendingJob& pendingJob : pendingQueue) {
        if (!selectedIds.contains(pendingJob.id) && !pendingJob.isHeld && queues.contains(pendingJob.queue))
            lowest = std::min(lowest, pendingJob.priority);
    }
    constexpr qint64 maxNice = 2147483645;
    return std::min(highest - lowest + 1, maxNice);
}

Result<> parseCancel(const Reply& reply)
{
    static const QRegularExpression realError("error(?!.*(already complet|Invalid job id))");
    const QString output = reply.combinedOutput();
    return checkController(reply, "scancel").and_then([&]() -> Result<> {
        if (output.contains("Kill job error") ? output.section("Kill job ", 1).contains(realError)
                                              : reply.status != 0)
            return fail(Error::Failed, tr("Slurm refused: %1").arg(output.section('\n', -1)), {}, output);
        return {};
    });
}

Result<> parseControl(const Reply& reply, Action::Type action)
{
    const QString output = reply.combinedOutput();
    return checkController(reply, "scontrol").and_then([&]() -> Result<> {
        if (reply.status == 0)
            return {};
        if (!output.contains("permission denied", Qt::CaseInsensitive))
            return fail(Error::Failed, tr("Slurm refused: %1").arg(output.section('\n', -1)), {}, output);
        if (action == Action::Promote)
            return fail(Error::Failed, tr("The site does not let users promote their jobs."),
                        tr("Demote your other jobs instead."), output);
        return fail(Error::Failed, tr("The site restricts this action to administrators."),
                    tr("Ask the help desk."), output);
    });
}

} // namespace

QueryFor<PendingQueue> Slurm::buildPendingQueueQuery(const SchedulerSettings&) const
{
    return {withStableOutput({{"squeue", "--me", "--all", "--states=all", "--noheader",
                               "--Format=JobArrayID:|,Partition:|,PriorityLong:|,Nice:|,State:|"}}),
            parsePendingQueue};
}

QueryFor<void> Slurm::buildActionQuery(const SchedulerSettings&, Action::Type action, const QStringList& ids,
                                       const PendingQueue& pendingQueue) const
{
    if (action == Action::Cancel) {
        // Each of these variables would silently filter the jobs that scancel cancels.
        Command cancel{.arguments = {"scancel"},
                       .unset = addPrefixToEach(
                           "SCANCEL_", "ACCOUNT BATCH FULL INTERACTIVE NAME PARTITION QOS STATE USER WCKEY")};
        return {cancel << ids, parseCancel};
    }
    Command control = withStableOutput({{"scontrol"}});
    if (action == Action::Demote)
        control << QStringList{"update", "JobId=" + ids.join(','),
                               QString("Nice=%1").arg(computeDemoteNice(ids, pendingQueue))};
    else // uhold makes a user hold even if the user is also an operator.
        control << QStringList{action == Action::Hold      ? "uhold"
                               : action == Action::Release ? "release"
                                                           : "top",
                               ids.join(',')};
    return {control, [action](const Reply& reply) { return parseControl(reply, action); }};
}

} // namespace bd
