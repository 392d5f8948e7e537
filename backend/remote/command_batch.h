#pragma once

#include "backend/remote/remote_executor.h"

namespace bd {

// Commands that are sent in one round trip, each with a handler for its reply.
class CommandBatch {
public:
    using ReplyHandler = std::function<void(const Reply&)>;

    void add(Command command, ReplyHandler handler = {})
    {
        m_commands.push_back(std::move(command));
        m_handlers.push_back(std::move(handler));
    }

    // Adds a scheduler `query`, whose parsed reply is stored in `result`. `result` must outlive the call to
    // run().
    template <typename AnyQuery, typename Value>
    void add(const AnyQuery& query, Result<Value>& result)
    {
        add(query.command,
            ReplyHandler([&result, parse = query.parse](const Reply& reply) { result = parse(reply); }));
    }

    [[nodiscard]] Result<> run(RemoteExecutor& connections, const ConnectionSettings& settings,
                               const OperationContext& context) const
    {
        return connections.run(settings, m_commands, context)
            .transform([this](const std::vector<Reply>& replies) {
                for (size_t i = 0; i < replies.size(); ++i) {
                    if (m_handlers[i])
                        m_handlers[i](replies[i]);
                }
            });
    }

private:
    std::vector<Command> m_commands;
    std::vector<ReplyHandler> m_handlers;
};

} // namespace bd
