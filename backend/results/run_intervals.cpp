#include "backend/results/run_intervals.h"

#include <QSet>

namespace bd {
namespace {

constexpr qint64 secondsPerDay = 86400;

QString getWorkingDirectory(const Job& job)
{
    return job.isManaged() ? job.workdir : job.status.workdir;
}

RunInterval getCurrentInterval(const Job& job, qint64 now)
{
    const JobStatus& status = job.status;
    const qint64 started = job.firstStarted > 0 && (status.started == 0 || job.firstStarted < status.started)
                               ? job.firstStarted
                               : status.started;
    const qint64 ended = isActive(status.state) ? 0 : status.ended > 0 ? status.ended : job.missingSince;
    // The job's times are rounded down to whole seconds.
    return started == 0 ? RunInterval()
                        : RunInterval{job.token, started - 1, ended > 0 ? ended + 1 : now + secondsPerDay};
}

Result<JobList> findOverlappingJobs(Backend& backend, const Site& site, const Job& job)
{
    const RunIntervals intervals = getRunIntervals(job, backend.now());
    const auto sites = backend.jobs.findSitesOnHost(site);
    if (!sites || intervals.empty())
        return sites.transform([](const QSet<QString>&) { return JobList(); });
    return backend.jobs.findRunningBetween(intervals.front().from - 1, intervals.back().to + 1)
        .transform([&](JobStore::Jobs running) {
            std::erase_if(running.list, [&](const JobRef& other) {
                const RunInterval otherInterval = getCurrentInterval(*other, backend.now());
                return !sites->contains(other->site) || getWorkingDirectory(*other).isEmpty() ||
                       other->isOpenPool() ||
                       std::ranges::contains(intervals, other->token, &RunInterval::token) ||
                       std::ranges::none_of(intervals, [&](const RunInterval& interval) {
                           return interval.from < otherInterval.to && otherInterval.from < interval.to;
                       });
            });
            return running.list;
        });
}

} // namespace

RunIntervals getRunIntervals(const Job& job, qint64 now)
{
    RunIntervals intervals;
    for (const QString& encoded : job.previousRuns.split(' ', Qt::SkipEmptyParts)) {
        const QStringList fields = encoded.split(':');
        intervals.push_back({fields.first(), fields.value(1).toLongLong(), fields.value(2).toLongLong()});
    }
    if (const RunInterval current = getCurrentInterval(job, now); current.from > 0)
        intervals.push_back(current);
    return intervals;
}

QString encodeRunIntervals(const RunIntervals& intervals)
{
    QStringList encoded;
    for (const RunInterval& interval : intervals)
        encoded << QString("%1:%2:%3").arg(interval.token).arg(interval.from).arg(interval.to);
    return encoded.join(' ');
}

Result<std::vector<ConcurrentJob>> findConcurrentJobs(Backend& backend, const Site& site, const Job& job,
                                                      const OperationContext& context)
{
    const auto others = findOverlappingJobs(backend, site, job);
    if (!others || others->empty())
        return others.transform([](const JobList&) { return std::vector<ConcurrentJob>(); });
    Command command{{remotePath(job.workdir)}, loadShellScript("resolve_paths")};
    QHash<QString, qsizetype> indexByDirectory;
    for (const JobRef& other : *others) {
        if (const QString directory = getWorkingDirectory(*other); !indexByDirectory.contains(directory)) {
            indexByDirectory.insert(directory, command.arguments.size());
            command.arguments << remotePath(directory);
        }
    }
    return backend.connections.runOne(site.settings.connection, command, context)
        .transform([&](const Reply& reply) {
            const QByteArrayList paths = reply.out.split('\0');
            const QByteArray jobPath = paths.first() + '/';
            std::vector<ConcurrentJob> concurrent;
            for (const JobRef& other : *others) {
                const QByteArray otherPath = paths.value(indexByDirectory[getWorkingDirectory(*other)]) + '/';
                if (otherPath.startsWith(jobPath) || jobPath.startsWith(otherPath))
                    concurrent.push_back({other->label(), otherPath.mid(jobPath.size()),
                                          getCurrentInterval(*other, backend.now())});
            }
            return concurrent;
        });
}

} // namespace bd
