#pragma once

#include "backend/model/operation_context.h"
#include "backend/platform/transport.h"
#include "backend/ssh/ssh_config.h"

namespace bd {

// Logs in to each hop of `route` with a shared connection (a ControlMaster) that persists for ten idle
// minutes, so that all Batchdeck processes need only one login.
[[nodiscard]] Result<std::shared_ptr<Transport>> logInWithOpenSsh(const SshRoute& route,
                                                                  const OperationContext& context);

// Returns whether a shared connection to the last host of `route` is open. Sends nothing over the network.
bool hasSharedConnection(std::span<const SshHost> route);

} // namespace bd
