#include "backend/services/checks/cluster_load.h"

#include "backend/remote/command_batch.h"

namespace bd {
namespace {

void addNode(ClusterLoad::Part& part, const Node& node)
{
    part.cpus.used += node.cpus.used;
    part.gpus.used += node.gpus.used;
    part.cpus.total += node.acceptsJobs() ? node.cpus.total : node.cpus.used;
    part.gpus.total += node.acceptsJobs() ? node.gpus.total : node.gpus.used;
}

void addJob(ClusterLoad::Part& part, const JobStatus& job)
{
    const bool isPending = job.state == State::Queued || job.state == State::Held;
    part.running += job.tasks().running;
    part.waiting += isPending || job.state == State::Running ? job.tasks().waiting() : 0;
}

} // namespace

Result<ClusterLoad> readClusterLoad(Backend& backend, const Site& site, const OperationContext& context)
{
    Result<ClusterInfo> clusterInfo;
    Result<Listing> listing;
    CommandBatch batch;
    batch.add(site.scheduler().buildClusterInfoQuery(site.settings.scheduler), clusterInfo);
    batch.add(site.scheduler().buildAllUsersQueueQuery(site.settings.scheduler), listing);
    if (auto done = batch.run(backend.connections, site.settings.connection, context); !done)
        return fail(done);
    if (!clusterInfo || !listing)
        return clusterInfo ? fail(listing) : fail(clusterInfo);

    ClusterLoad load{std::move(clusterInfo->nodes)};
    std::map<QString, ClusterLoad::Part> queues;
    for (const Node& node : load.nodes) {
        addNode(load.total, node);
        for (const QString& queue : node.queues)
            addNode(queues[queue], node);
    }
    for (const JobStatus& job : listing->jobs) {
        addJob(load.total, job);
        // A job that names no queue waits for any of them.
        if (job.queue.isEmpty()) {
            for (auto& [name, queue] : queues)
                addJob(queue, job);
        }
        for (const QString& name : job.queue.split(',', Qt::SkipEmptyParts)) {
            if (const auto queue = queues.find(name); queue != queues.end())
                addJob(queue->second, job);
        }
    }
    for (auto& [name, queue] : queues) {
        queue.name = name;
        load.queues.push_back(queue);
    }
    return load;
}

std::vector<LoadSample> computeLoadHistory(const JobList& jobs, const QString& site, qint64 from, qint64 to,
                                           int steps)
{
    // Record the change at each step, then take prefix sums. A job shorter than a step counts for one step.
    std::vector<LoadSample> samples(size_t(steps) + 2);
    const auto getStepIndex = [&](qint64 time) {
        return size_t(std::clamp<qint64>((time - from) * steps / (to - from), 0, steps));
    };
    const auto addInterval = [&](int LoadSample::*count, qint64 started, qint64 ended) {
        if (started == 0 || (ended != 0 && (ended < from || ended <= started)))
            return;
        ++(samples[getStepIndex(started)].*count);
        --(samples[ended == 0
                       ? size_t(steps) + 1
                       : std::max(getStepIndex(ended), std::min<size_t>(getStepIndex(started) + 1, steps))].*
           count);
    };
    for (const JobRef& job : jobs) {
        const JobStatus& status = job->status;
        if (job->site != site || (!isActive(status.state) && status.ended == 0))
            continue;
        addInterval(&LoadSample::waiting, status.submitted,
                    status.started > 0 ? status.started : status.ended);
        addInterval(&LoadSample::running, status.started, status.ended);
    }
    samples.pop_back();
    LoadSample sum;
    for (qint64 step = 0; LoadSample & sample : samples)
        sample = sum = {from + (to - from) * step++ / steps, sum.running + sample.running,
                        sum.waiting + sample.waiting};
    return samples;
}

} // namespace bd
