#pragma once

#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::hpcpack {

const ReplyClassifier& getReplyClassifier();

// Parses the "Label : value" blocks of "job list" and "job view", with times in seconds since 1970.
[[nodiscard]] Result<Listing> parseJobs(const Reply& reply);
// Parses the output of "node listcores" and "node list", separated by a zero byte.
[[nodiscard]] Result<ClusterInfo> parseClusterInfo(const Reply& reply);

} // namespace bd::hpcpack
