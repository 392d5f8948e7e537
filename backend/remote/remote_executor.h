#pragma once

#include "backend/model/operation_context.h"
#include "backend/model/profile.h"
#include "backend/remote/remote_shell.h"

#include <functional>

namespace bd {

// Exclusive use of a shell, which returns to its pool unless it was closed.
using ShellLease = std::unique_ptr<RemoteShell, std::function<void(RemoteShell*)>>;

// Runs commands on the host that ConnectionSettings describe, and logs in when necessary. Every function is
// thread-safe. An error means that no reply arrived, so a command may or may not have run; a command that
// fails has a Reply with its status.
class RemoteExecutor {
public:
    virtual ~RemoteExecutor() = default;

    // Applies to the start of a shell, and to each reply.
    Milliseconds timeout = Seconds(60);

    [[nodiscard]] virtual Result<> logIn(const ConnectionSettings& settings,
                                         const OperationContext& context) = 0;
    // Sends `commands` in one round trip, and returns their replies in order.
    [[nodiscard]] virtual Result<std::vector<Reply>> run(const ConnectionSettings& settings,
                                                         const std::vector<Command>& commands,
                                                         const OperationContext& context) = 0;
    // Leases a shell, for a command that streams its input or output.
    [[nodiscard]] virtual Result<ShellLease> shell(const ConnectionSettings& settings,
                                                   const OperationContext& context) = 0;

    [[nodiscard]] Result<Reply> runOne(const ConnectionSettings& settings, const Command& command,
                                       const OperationContext& context);
    // Runs a `command` whose output is too large to buffer, and passes the output to `handleChunk`.
    [[nodiscard]] Result<Reply> stream(const ConnectionSettings& settings, const Command& command,
                                       const std::function<void(const QByteArray&)>& handleChunk,
                                       const OperationContext& context);
};

// Returns the host's name for messages.
QString formatHostLabel(const ConnectionSettings& settings);

} // namespace bd
