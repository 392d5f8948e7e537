#include "backend/presentation/job_formatting.h"

#include "core/units.h"

#include <QDateTime>

namespace bd {

QString formatElapsedTime(const JobStatus& status, qint64 now)
{
    const auto elapsed = getElapsedSeconds(status, now);
    if (!elapsed)
        return {};
    QString clock = formatClockDuration(Seconds(*elapsed));
    if (status.started == 0)
        return tr("waited %1").arg(clock);
    if (isActive(status.state) && status.timeLimit > 0 && !status.isArray())
        return tr("%1 of %2").arg(clock, formatClockDuration(Seconds(status.timeLimit)));
    return clock;
}

QString formatTimestamp(qint64 timestamp, qint64 now)
{
    if (timestamp <= 0)
        return {};
    const QDateTime time = QDateTime::fromSecsSinceEpoch(timestamp);
    return time.toString(time.date() == QDateTime::fromSecsSinceEpoch(now).date() ? "HH:mm:ss"
                                                                                  : "yyyy-MM-dd HH:mm");
}

QString formatJobCount(size_t count)
{
    return count == 1 ? tr("1 job") : tr("%L1 jobs").arg(count);
}

QString formatTransferProgress(qint64 done, qint64 total)
{
    const QString amount = formatSize({done / 1024});
    return total > 0 ? tr("%1 of %2").arg(amount, formatSize({total / 1024})) : tr("%1 so far").arg(amount);
}

QString formatTaskCounts(const TaskCounts& tasks)
{
    // The most important counts come first, since a narrow column truncates the text.
    QString text = tr("%L1 of %L2 tasks finished").arg(tasks.finished).arg(tasks.total);
    if (tasks.running > 0)
        text.prepend(tr("%L1 running, ").arg(tasks.running));
    if (tasks.held > 0)
        text.prepend(tr("%L1 held, ").arg(tasks.held));
    if (tasks.failed > 0)
        text.prepend(tr("%L1 failed, ").arg(tasks.failed));
    return text;
}

QString formatEvent(const JobEvent& event, qint64 now)
{
    return formatTimestamp(event.time, now) + "  " + (event.state ? stateName(*event.state) : event.text);
}

std::optional<Seconds> getRemainingTime(const JobStatus& status, qint64 now)
{
    if (status.state != State::Running || status.timeLimit == 0 || status.started == 0)
        return {};
    return Seconds(std::max<qint64>(status.started + status.timeLimit - now, 0));
}

QString formatPoolStatus(const Job& job, qint64 now)
{
    const JobStatus& status = job.status;
    const auto formatApproximately = [](qint64 seconds) {
        return formatCompactDuration(
            Seconds(seconds < 60 ? std::max<qint64>(seconds, 1) : seconds / 60 * 60));
    };
    if (!usesPool(job.kind) || status.state != State::Running)
        return {};
    if (job.isOpenPool()) {
        const auto remaining = getRemainingTime(status, now);
        return (remaining ? tr("Open, %1 left, ").arg(formatApproximately(remaining->count()))
                          : tr("Open, ")) +
               (job.ranks == 1 ? tr("1 worker") : tr("%L1 workers").arg(job.ranks));
    }
    const TaskCounts& tasks = status.array;
    const qint64 elapsed = now - status.started;
    const int done = tasks.finished + tasks.failed - job.reusedTaskCount;
    if (status.started == 0 || elapsed < 2 || done <= 0)
        return {};
    const double rate = double(done) / double(elapsed);
    const auto [unit, pattern] = rate >= 1          ? std::pair(1, tr("%L1 per second"))
                                 : rate >= 1.0 / 60 ? std::pair(60, tr("%L1 per minute"))
                                                    : std::pair(3600, tr("%L1 per hour"));
    return tr("%2 left at %1")
        .arg(pattern.arg(rate * unit, 0, 'f', rate * unit < 10 ? 1 : 0),
             formatApproximately(qint64((tasks.waiting() + tasks.running) / rate) + 1));
}

QString formatStatusReason(const Job& job, qint64 now)
{
    const JobStatus& status = job.status;
    if (const QString pool = formatPoolStatus(job, now); !pool.isEmpty())
        return status.array.failed > 0 ? tr("%L1 failed; %2").arg(status.array.failed).arg(pool) : pool;
    if (usesPool(job.kind) && isTerminalState(status.state) && !status.reason.text.isEmpty())
        return status.reason.text;
    if (status.expectedStart > now && !status.isArray())
        return tr("%1; start expected %2")
            .arg(status.reason.text.isEmpty() ? tr("Waiting") : status.reason.text,
                 formatTimestamp(status.expectedStart, now));
    if (status.isArray() && !status.reason.text.isEmpty() &&
        (status.started == 0 || (job.hasTasks() && status.state == State::Failed)))
        return status.reason.text;
    if (status.isArray())
        return formatTaskCounts(status.array) +
               (status.reason.text.isEmpty() ? "" : ". " + status.reason.text);
    return status.reason.text.isEmpty() && status.state == State::Running && !status.nodes.isEmpty()
               ? tr("On %1").arg(status.nodes)
               : status.reason.text;
}

std::vector<std::pair<QString, QString>> buildJobSummary(const Job& job, bool stale, qint64 now)
{
    const JobStatus& status = job.status;
    QString state = stateName(status.state);
    if (!status.nativeState.isEmpty() && status.nativeState != state)
        state += " (" + status.nativeState + ')';
    if (stale && isActive(status.state))
        state = tr("%1, when last seen").arg(state);

    std::vector<std::pair<QString, QString>> rows{
        {tr("Job"), job.isManaged() ? job.label() : QString()},
        {tr("Name"), status.name},
        {tr("State"), state},
        {tr("Note"), status.reason.text},
        {tr("What to do"), status.reason.hint},
        {tr("Expected start"),
         status.expectedStart > now ? formatTimestamp(status.expectedStart, now) : QString()},
        {tr("Exit code"), status.exitCode ? QString::number(*status.exitCode) : QString()},
        {tr("Tasks"), status.isArray() ? formatTaskCounts(status.array) : QString()},
        {job.isOpenPool() ? tr("Pool") : tr("Throughput"), stale ? QString() : formatPoolStatus(job, now)},
        {tr("Workers"), usesPool(job.kind) && job.ranks > 0 ? QString::number(job.ranks) : QString()},
        {tr("Profile"), job.profile},
        {tr("User"), job.isAnotherUsers() ? status.user : QString()},
        {tr("Scheduler id"), status.id},
        {tr("Queue"), status.queue},
        {tr("CPUs"), status.cpus > 0 ? QString::number(status.cpus) : QString()},
        {tr("Nodes"), status.nodes},
        {tr("Submitted"), formatTimestamp(status.submitted, now)},
        {tr("Started"), formatTimestamp(status.started, now)},
        {tr("Ended"), formatTimestamp(status.ended, now)},
        {tr("Time limit"), status.timeLimit > 0 ? formatDuration(Seconds(status.timeLimit)) : QString()},
        {tr("Directory"), job.isManaged() ? job.directory : status.workdir},
        {tr("Working directory"), job.workdir},
        {tr("Command"), job.command},
    };
    std::erase_if(rows, [](const auto& row) { return row.second.isEmpty(); });
    return rows;
}

QString formatJobNames(const JobList& jobs)
{
    constexpr qsizetype maxNames = 12;
    QStringList parts;
    const qsizetype managedCount = std::ranges::count(jobs, true, &Job::isManaged);
    for (const JobRef& job : jobs) {
        if (job->isManaged() && parts.size() < maxNames)
            parts << QString("%1 (%2)").arg(job->label(), job->status.name.simplified().left(24));
    }
    if (managedCount > maxNames)
        parts << tr("%L1 more").arg(managedCount - maxNames);
    if (const size_t unmanagedCount = jobs.size() - size_t(managedCount); unmanagedCount > 0)
        parts << tr("only the records of %1 submitted outside Batchdeck").arg(formatJobCount(unmanagedCount));
    return parts.join(", ");
}

} // namespace bd
