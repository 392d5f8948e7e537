#pragma once

#include "backend/model/cluster_info.h"
#include "backend/model/field.h"

namespace bd {

// Returns the queue that `settings` names, or the default queue if it names none; null if there is no such
// queue.
const Queue* findSelectedQueue(const Profile& settings, const ClusterInfo& clusterInfo);
// Returns a problem for each request that exceeds the selected queue's limits. The key for the rank count is
// "ranks".
std::vector<FieldProblem> checkQueueLimits(const Profile& settings, const ClusterInfo& clusterInfo,
                                           int ranks = 0);
int countIdleCpus(const ClusterInfo& clusterInfo, const Queue* queue);
// Formats the limits of `queue`, as in "up to 1 day, 8 CPUs, 16 GiB".
QString formatLimits(const Queue& queue);

} // namespace bd
