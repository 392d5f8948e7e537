#pragma once

#include "backend/model/operation_context.h"
#include "backend/ssh/libssh_handles.h"
#include "backend/ssh/ssh_config.h"

namespace bd {

enum class Secrets {
    Ask,
    LeaveToOpenSsh, // its shared connection lets many processes use one login
};

// Authenticates `session` with the methods that the server offers, in the configured order. Fails at the
// first rejected secret.
[[nodiscard]] Result<> authenticate(ssh_session session, const SshHost& host, Secrets secrets,
                                    const OperationContext& context);

// Returns whether a key file of `host` needs a passphrase or a touch.
bool hasLockedKey(const SshHost& host);

// Returns whether `question` asks for the account's password rather than a one-time code.
bool asksForPassword(const QString& question);

} // namespace bd
