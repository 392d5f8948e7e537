#include "tests/support/scripted_executor.h"

namespace bd::test {

Result<> ScriptedExecutor::logIn(const ConnectionSettings&, const OperationContext&)
{
    return m_error ? std::unexpected(*m_error) : Result<>();
}

Result<std::vector<Reply>> ScriptedExecutor::run(const ConnectionSettings&,
                                                 const std::vector<Command>& commands,
                                                 const OperationContext&)
{
    if (m_error)
        return std::unexpected(*m_error);
    const std::lock_guard lock(m_mutex);
    std::vector<Reply> replies;
    for (const Command& command : commands) {
        QStringList arguments;
        std::ranges::transform(command.arguments, std::back_inserter(arguments), &Argument::text);
        const QString program = arguments.value(arguments.value(0) == "timeout" ? 2 : 0);
        const QString name = command.script.name.isEmpty() ? program : command.script.name;
        m_calls[name] << arguments.join(' ');
        const auto responder = m_responders.find(name);
        replies.push_back(responder == m_responders.end() ? Reply() : responder->second(command));
    }
    return replies;
}

Result<ShellLease> ScriptedExecutor::shell(const ConnectionSettings&, const OperationContext&)
{
    return fail(Error::Failed, "ScriptedExecutor has no streams");
}

} // namespace bd::test
