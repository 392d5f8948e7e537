#include "backend/results/usage.h"

#include "backend/formats/row_matching.h"
#include "backend/remote/command_batch.h"
#include <QLocale>
#include <cmath>

namespace bd {
namespace {

// Schedulers sample memory about every 30 seconds, and startup costs dominate a shorter run.
constexpr qint64 minRepresentativeSeconds = 60;

double getAverageBusyCpus(const Usage& usage)
{
    return usage.cpuSeconds / double(usage.allocatedCpuSeconds) * usage.cpus;
}

QString formatRoundedUpSize(qint64 kibibytes)
{
    const qint64 step = kibibytes > (qint64(2) << 20) ? qint64(1) << 20 : qint64(128) << 10;
    return formatSize({(kibibytes + step - 1) / step * step});
}

} // namespace

Result<Usage> readUsage(Backend& backend, const Job& job, const OperationContext& context)
{
    if (job.status.started == 0 || job.status.id.isEmpty() || job.runsOnPool())
        return Usage();
    return backend.findSite(job).and_then([&](const Site& site) -> Result<Usage> {
        const Scheduler& scheduler = site.scheduler();
        Result<Usage> usage;
        Result<Listing> history;
        CommandBatch batch;
        batch.add(scheduler.buildUsageQuery(site.settings.scheduler, job.status), usage);
        if (!isActive(job.status.state))
            batch.add(scheduler.buildHistoryQuery(site.settings.scheduler, {job.status.id}), history);
        if (auto result = batch.run(backend.connections, site.settings.connection, context); !result)
            return fail(result);
        // The ID of a job that ended long ago may have been reused.
        const auto isThisJob = [&](const JobStatus& row) { return isRowOf(job, row); };
        return isActive(job.status.state) || (history && std::ranges::any_of(history->jobs, isThisJob))
                   ? usage
                   : Usage();
    });
}

std::vector<std::pair<QString, QString>> formatUsage(const Usage& usage, const JobStatus& status)
{
    std::vector<std::pair<QString, QString>> rows;
    if (usage.allocatedCpuSeconds > 0 && usage.cpuSeconds > 0)
        rows.emplace_back(
            tr("CPUs used"),
            tr("%L1 of %2, on average").arg(getAverageBusyCpus(usage), 0, 'f', 1).arg(usage.cpus));
    if (usage.peakMemory.kibibytes > 0) {
        const bool isLowerBound = usage.maxRunSeconds < minRepresentativeSeconds || isActive(status.state);
        const QString memory =
            (isLowerBound ? tr("Sampled peak %1") : tr("Peak %1")).arg(formatSize(usage.peakMemory));
        rows.emplace_back(tr("Memory used"),
                          usage.allocatedMemory.kibibytes > 1024
                              ? tr("%1, limit %2").arg(memory, formatSize(usage.allocatedMemory))
                              : memory);
    }
    return rows;
}

QString formatUsageAdvice(const Usage& usage, const JobStatus& status)
{
    const qint64 peak = usage.peakMemory.kibibytes;
    const qint64 memory = usage.allocatedMemory.kibibytes;
    if (status.state == State::Failed && memory > 1024 && peak > memory * 9 / 10)
        return tr("Request more memory, such as %1 in total.").arg(formatRoundedUpSize(memory * 2));
    if (status.state != State::Finished || usage.maxRunSeconds < minRepresentativeSeconds ||
        usage.allocatedCpuSeconds == 0)
        return {};
    QStringList advice;
    if (const int requiredCpus = std::max(int(std::ceil(getAverageBusyCpus(usage))), 1);
        usage.cpuSeconds > 0 && requiredCpus * 2 <= usage.cpus)
        advice << (requiredCpus == 1 ? tr("1 CPU") : tr("%1 CPUs").arg(requiredCpus));
    if (peak > 0 && memory > 1024 &&
        ((peak * 2 < memory && memory > (qint64(1) << 20)) || peak > memory * 9 / 10))
        advice << tr("%1 of memory in total").arg(formatRoundedUpSize(peak * 5 / 4));
    if (const qint64 suggestedLimit = (usage.maxRunSeconds * 3 / 2 / 300 + 1) * 300;
        suggestedLimit * 2 <= status.timeLimit)
        advice << tr("a time limit of %1").arg(formatDuration(Seconds(suggestedLimit)));
    return advice.isEmpty() ? tr("Keep the same request; it matched the usage.")
                            : tr("Request %1.").arg(QLocale(QLocale::English).createSeparatedList(advice));
}

} // namespace bd
