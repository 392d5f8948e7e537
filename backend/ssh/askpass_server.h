#pragma once

#include "backend/model/operation_context.h"
#include "backend/ssh/ssh_config.h"

namespace bd {

// Runs an ssh `command` that logs in to `host` and goes to the background. Its prompts reach context.prompter
// through batchdeck-askpass, over a private socket, and its error output is converted to an Error.
[[nodiscard]] Result<> runOpenSshLogin(const QStringList& command, const SshHost& host,
                                       const OperationContext& context);

} // namespace bd
