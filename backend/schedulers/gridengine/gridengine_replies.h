#pragma once

#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::gridengine {

const ReplyClassifier& getReplyClassifier();

// These parse the output of resources/shell/gridengine_*.sh.
[[nodiscard]] Result<Listing> parseQueue(const Reply& reply);
[[nodiscard]] Result<Listing> parseHistory(const Reply& reply);
[[nodiscard]] Result<Usage> parseUsage(const Reply& reply);
// These parse the output of qstat -f -xml and of qstat -j, respectively.
[[nodiscard]] Result<ClusterInfo> parseClusterInfo(const Reply& reply);
LogPaths parseLogPaths(const Reply& reply, const JobStatus& job, int task);

} // namespace bd::gridengine
