#pragma once

#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::htcondor {

const ReplyClassifier& getReplyClassifier();

// The attributes requested from condor_q and condor_history.
inline constexpr auto jobAttributes =
    "ClusterId,ProcId,TotalSubmitProcs,Owner,JobBatchName,Cmd,JobStatus,JobPrio,QDate,JobCurrentStartDate,"
    "EnteredCurrentStatus,ExitCode,ExitBySignal,ExitSignal,HoldReason,HoldReasonCode,RemoveReason,"
    "RequestCpus,RequestMemory,RemoteHost,LastRemoteHost,Iwd,Out,Err,RemoteUserCpu,RemoteSysCpu,"
    "ResidentSetSize,BatchdeckTimeLimit";
inline constexpr auto slotAttributes =
    "Machine,State,Cpus,GPUs,TotalCpus,TotalGPUs,TotalMemory,CondorVersion";

[[nodiscard]] Result<Listing> parseQueue(const Reply& reply);
[[nodiscard]] Result<Listing> parseHistory(const Reply& reply);
[[nodiscard]] Result<Usage> parseUsage(const Reply& reply);
[[nodiscard]] Result<ClusterInfo> parseClusterInfo(const Reply& reply);

} // namespace bd::htcondor
