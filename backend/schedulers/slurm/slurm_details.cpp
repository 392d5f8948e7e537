// Slurm's per-job queries: usage, script and log paths.
#include "backend/schedulers/slurm/slurm.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_listing.h"

#include <QHash>
#include <QRegularExpression>

namespace bd {
namespace {

// Returns the value of `name` in a list such as cpu=2,mem=500M,node=1.
QString getResourceValue(const QString& list, const QString& name)
{
    return QString(',' + list).section(',' + name + '=', 1).section(',', 0, 0);
}

qint64 parseMemoryKibibytes(const QString& list)
{
    return parseSize(getResourceValue(list, "mem")).value_or(Size()).kibibytes;
}

double parseFractionalSeconds(const QString& time)
{
    return double(parseSlurmDuration(time.section('.', 0, 0))) +
           QString("0." + time.section('.', 1)).toDouble();
}

// Parses rows of ID|CPU TIME|ELAPSED|ALLOCATED|USED, for allocations and for their steps, whose IDs have a
// dot.
Result<Usage> parseUsage(const Reply& reply)
{
    Usage usage;
    for (const QString& row : QString::fromUtf8(reply.out).split('\n')) {
        const QStringList cells = row.split('|');
        if (cells.size() < 5)
            continue;
        if (cells[0].contains('.')) {
            // The CPU time of a running step is only in its sampled usage.
            usage.cpuSeconds +=
                parseFractionalSeconds(cells[1] == "0" ? getResourceValue(cells[4], "cpu") : cells[1]);
            usage.peakMemory.kibibytes = std::max(usage.peakMemory.kibibytes, parseMemoryKibibytes(cells[4]));
        } else {
            const int cpus = getResourceValue(cells[3], "cpu").toInt();
            usage.cpus = std::max(usage.cpus, cpus);
            usage.allocatedCpuSeconds += cpus * parseSlurmDuration(cells[2]);
            usage.maxRunSeconds = std::max(usage.maxRunSeconds, parseSlurmDuration(cells[2]));
            usage.allocatedMemory.kibibytes =
                std::max(usage.allocatedMemory.kibibytes, parseMemoryKibibytes(cells[3]));
        }
    }
    return usage;
}

} // namespace

QueryFor<Usage> Slurm::buildUsageQuery(const SchedulerSettings&, const JobStatus& job) const
{
    const bool sampled = !isTerminalState(job.state) && !job.isArray();
    return {withStableOutput({{job.id, sampled ? "running" : "ended"}, loadShellScript("slurm_usage")}),
            parseUsage};
}

std::optional<QueryFor<QString>> Slurm::buildScriptQuery(const JobStatus& job) const
{
    // Once Slurm has purged an ended job, its ID may be reused.
    if (!isActive(job.state))
        return {};
    return QueryFor<QString>{withStableOutput({{"scontrol", "write", "batch_script", job.id, "-"}}),
                             [](const Reply& reply) -> Result<QString> {
                                 if (reply.status != 0 || reply.out.isEmpty())
                                     return fail(Error::Failed,
                                                 tr("Slurm did not return the job’s script: %1")
                                                     .arg(reply.combinedOutput().section(": ", -1)));
                                 return QString::fromUtf8(reply.out);
                             }};
}

std::optional<QueryFor<LogPaths>> Slurm::buildLogPathsQuery(const JobStatus& job, int task) const
{
    static const QRegularExpression needsDetails(R"(%\d*[rS])");
    if (!job.isArray() && !job.outputPath.isEmpty() &&
        !QString(job.outputPath + job.errorPath).contains(needsDetails))
        return {};
    // Accounting has no log paths, so the default pattern is assumed.
    const QString defaultPattern = job.isArray() ? "slurm-%A_%a.out" : "slurm-%j.out";
    const auto parse = [=](const Reply& reply) -> Result<LogPaths> {
        const QStringList taskFields = QString::fromUtf8(reply.out).trimmed().section('\n', -1).split('|');
        const auto getDetail = [&reply](const QString& name) {
            return QRegularExpression("\\b" + name + R"(=(\w+))")
                .match(QString::fromUtf8(reply.err))
                .captured(1);
        };
        const SlurmRun run{job.isArray() ? taskFields.first() : job.id, taskFields.value(1, job.nodes), task,
                           getDetail("Restarts"), getDetail("SLUID")};
        const auto expandPath = [&](const QString& pattern) {
            // A task gets its own id and node only when it starts.
            static const QRegularExpression needsStart(R"(%\d*[jJN])");
            if (job.isArray() && pattern.contains(needsStart) &&
                QStringList{{}, "n/a", "None assigned"}.contains(taskFields.value(1)))
                return QString();
            return expandSlurmLogPath(pattern.isEmpty() ? defaultPattern : pattern, job, run);
        };
        return LogPaths{expandPath(job.outputPath), expandPath(job.errorPath)};
    };
    if (!job.isArray() && job.outputPath.isEmpty())
        return QueryFor<LogPaths>{{{"true"}}, parse};
    return QueryFor<LogPaths>{
        withStableOutput({{job.isArray() ? QString("%1_%2").arg(job.id).arg(task) : job.id},
                          loadShellScript("slurm_task")}),
        parse};
}

} // namespace bd
