#include "backend/schedulers/limits.h"
#include "backend/schedulers/scheduler.h"

namespace bd {
namespace {

// A site that does not schedule memory reports 1M.
bool limitsMemory(const Queue& queue)
{
    return queue.maxMemory.kibibytes > 1024;
}

struct Limit {
    const char* key;
    bool (*isExceeded)(const Profile&, const Queue&);
    QString (*toDisplayString)(const Queue&);
};

constexpr std::array queueLimits{
    Limit{"job.time_limit",
          [](const Profile& settings, const Queue& queue) {
              return queue.timeLimit > 0 && settings.job.timeLimit > Seconds(queue.timeLimit);
          },
          [](const Queue& queue) {
              return queue.timeLimit > 0 ? formatDuration(Seconds(queue.timeLimit)) : QString();
          }},
    Limit{
        "task.cpus",
        [](const Profile& settings, const Queue& queue) {
            return queue.maxCpus > 0 && settings.task.cpus > queue.maxCpus;
        },
        [](const Queue& queue) { return queue.maxCpus > 0 ? tr("%1 CPUs").arg(queue.maxCpus) : QString(); }},
    Limit{"task.memory",
          [](const Profile& settings, const Queue& queue) {
              return limitsMemory(queue) &&
                     settings.task.memory.value_or(Size()).kibibytes > queue.maxMemory.kibibytes;
          },
          [](const Queue& queue) { return limitsMemory(queue) ? formatSize(queue.maxMemory) : QString(); }},
};

} // namespace

const Queue* findSelectedQueue(const Profile& settings, const ClusterInfo& clusterInfo)
{
    const auto found = std::ranges::find_if(clusterInfo.queues, [&](const Queue& queue) {
        return settings.job.queue.isEmpty() ? queue.isDefault : queue.name == settings.job.queue;
    });
    return found == clusterInfo.queues.end() ? nullptr : &*found;
}

std::vector<FieldProblem> checkQueueLimits(const Profile& settings, const ClusterInfo& clusterInfo, int ranks)
{
    const auto joinQueueNames = [&](auto predicate) {
        QStringList names;
        for (const Queue& queue : clusterInfo.queues) {
            if (predicate(queue))
                names << queue.name;
        }
        return names.join(", ");
    };
    const Queue* queue = findSelectedQueue(settings, clusterInfo);
    if (settings.scheduler.type.isEmpty() || getDescriptor(settings).runsOnHost)
        return {};
    // A queue list, a wildcard or QUEUE@HOST is left to the scheduler to validate.
    static const QRegularExpression queueExpression("[,*@]");
    if (!queue && (clusterInfo.queues.empty() || settings.job.queue.isEmpty() ||
                   settings.job.queue.contains(queueExpression)))
        return {};
    if (!queue) {
        return {{"job.queue",
                 {Error::Failed, tr("There is no queue “%1”.").arg(settings.job.queue),
                  tr("The queues are: %1.").arg(joinQueueNames([](const Queue&) { return true; }))}}};
    }
    std::vector<FieldProblem> problems;
    for (const Limit& limit : queueLimits) {
        if (!limit.isExceeded(settings, *queue))
            continue;
        const QString suitableQueues =
            joinQueueNames([&](const Queue& other) { return !limit.isExceeded(settings, other); });
        problems.push_back(
            {limit.key,
             {Error::Failed,
              tr("The queue %1 allows at most %2.").arg(queue->name, limit.toDisplayString(*queue)),
              suitableQueues.isEmpty() ? tr("Request less.")
                                       : tr("Request less, or choose: %1.").arg(suitableQueues)}});
    }
    qint64 maxRanks = 0;
    int maxGpus = 0;
    for (const Node& node : clusterInfo.nodes) {
        maxRanks += node.queues.contains(queue->name) ? node.cpus.total / settings.task.cpus.value_or(1) : 0;
        maxGpus = std::max(maxGpus, node.queues.contains(queue->name) ? node.gpus.total : 0);
    }
    if (maxRanks > 0 && ranks > maxRanks)
        problems.push_back({"ranks",
                            {Error::Failed,
                             tr("The queue %1 has capacity for at most %L2 ranks of this size.")
                                 .arg(queue->name)
                                 .arg(maxRanks),
                             tr("Request fewer ranks.")}});
    if (const QString type = settings.task.gpus.section(':', 0, -2);
        !type.isEmpty() && !clusterInfo.gpuTypes.isEmpty() && !clusterInfo.gpuTypes.contains(type))
        problems.push_back({"task.gpus",
                            {Error::Failed, tr("The cluster has no GPU of the type %1.").arg(type),
                             tr("Its GPU types are: %1.").arg(clusterInfo.gpuTypes.join(", "))}});
    if (maxRanks > 0 && clusterInfo.countsGpus && settings.task.gpuCount() > maxGpus)
        problems.push_back(
            {"task.gpus",
             {Error::Failed, tr("A node of the queue %1 has at most %2 GPUs.").arg(queue->name).arg(maxGpus),
              tr("Request fewer GPUs, or choose another queue.")}});
    return problems;
}

int countIdleCpus(const ClusterInfo& clusterInfo, const Queue* queue)
{
    int idle = 0;
    for (const Node& node : clusterInfo.nodes) {
        if (queue && node.acceptsJobs() && node.queues.contains(queue->name))
            idle += node.cpus.total - node.cpus.used;
    }
    return idle;
}

QString formatLimits(const Queue& queue)
{
    QStringList parts;
    for (const Limit& limit : queueLimits)
        parts << limit.toDisplayString(queue);
    parts.removeAll(QString());
    return parts.isEmpty() ? tr("no known limits") : tr("up to %1").arg(parts.join(", "));
}

} // namespace bd
