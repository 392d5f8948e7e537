#pragma once

#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::lsf {

const ReplyClassifier& getReplyClassifier();

inline constexpr auto jobFields =
    "jobid jobindex job_name user queue stat exit_code exit_reason pend_reason submit_time start_time "
    "finish_time runtimelimit nreq_slot exec_host sub_cwd output_file error_file cpu_used max_mem run_time";

[[nodiscard]] Result<Listing> parseJobs(const Reply& reply);
[[nodiscard]] Result<Usage> parseUsage(const Reply& reply);
// Parses the output of resources/shell/lsf_facts.sh.
[[nodiscard]] Result<ClusterInfo> parseClusterInfo(const Reply& reply);

} // namespace bd::lsf
