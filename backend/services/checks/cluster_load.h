#pragma once

#include "backend/store/backend.h"

namespace bd {

// The load of a cluster, including all users' jobs.
struct ClusterLoad {
    struct Part {
        QString name;
        ResourceCount cpus; // of the available nodes; a node counts for each of its queues
        ResourceCount gpus;
        int running = 0; // an array counts by its tasks
        int waiting = 0;
    };
    std::vector<Node> nodes;
    std::vector<Part> queues;
    Part total;
};

[[nodiscard]] Result<ClusterLoad> readClusterLoad(Backend& backend, const Site& site,
                                                  const OperationContext& context);

struct LoadSample {
    qint64 time = 0;
    int running = 0;
    int waiting = 0;
};
// Returns the running and waiting counts of the `jobs` on `site`, computed from their timestamps at `steps`
// equal intervals from `from` to `to`.
std::vector<LoadSample> computeLoadHistory(const JobList& jobs, const QString& site, qint64 from, qint64 to,
                                           int steps);

} // namespace bd
