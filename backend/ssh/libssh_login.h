#pragma once

#include "backend/platform/transport.h"
#include "backend/ssh/ssh_auth.h"

namespace bd {

// Logs in to each hop of `route` in order. If a hop needs a feature that libssh lacks, fails with
// NeedsOpenSsh before prompting for any secret of that hop.
[[nodiscard]] Result<std::shared_ptr<Transport>> logInWithLibssh(const SshRoute& route, Secrets secrets,
                                                                 const OperationContext& context);

} // namespace bd
