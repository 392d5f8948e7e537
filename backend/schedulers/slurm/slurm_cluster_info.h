#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// Returns an sinfo query for Slurm's version, partitions and nodes.
QueryFor<ClusterInfo> buildSlurmClusterInfoQuery(const QString& separator);

} // namespace bd
