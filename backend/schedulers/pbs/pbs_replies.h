#pragma once

#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::pbs {

enum class Flavour { Pro, Torque };

const ReplyClassifier& getReplyClassifier(Flavour flavour);

// Parses qstat output: XML for Torque, and qstat -f text for PBS Pro, where one job's variables can corrupt
// the entire JSON output.
[[nodiscard]] Result<Listing> parseJobs(const Reply& reply, Flavour flavour);
[[nodiscard]] Result<Usage> parseUsage(const Reply& reply, Flavour flavour);
// Parses the concatenated output of qstat -Bf, qstat -Qf and pbsnodes.
[[nodiscard]] Result<ClusterInfo> parseClusterInfo(const Reply& reply, Flavour flavour);

} // namespace bd::pbs
