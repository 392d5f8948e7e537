#pragma once

#include "backend/remote/remote_executor.h"

#include <map>
#include <mutex>

namespace bd::test {

// A RemoteExecutor for unit tests, which answers from a table and records the commands. It starts no process.
class ScriptedExecutor : public RemoteExecutor {
public:
    using Responder = std::function<Reply(const Command&)>;

    // `name` is that of a script in resources/shell, or a program. Any other command succeeds without output.
    void setResponder(const QString& name, Responder responder) { m_responders[name] = std::move(responder); }
    // Every call then fails with `error`, until it is reset to std::nullopt.
    void setError(std::optional<Error> error) { m_error = std::move(error); }
    // The arguments of each command with that name so far, joined by spaces.
    [[nodiscard]] QStringList listCalls(const QString& name) const { return m_calls.value(name); }

    Result<> logIn(const ConnectionSettings& settings, const OperationContext& context) override;
    Result<std::vector<Reply>> run(const ConnectionSettings& settings, const std::vector<Command>& commands,
                                   const OperationContext& context) override;
    // Always fails: streams are tested on real shells.
    Result<ShellLease> shell(const ConnectionSettings& settings, const OperationContext& context) override;

private:
    std::mutex m_mutex;
    std::map<QString, Responder> m_responders;
    std::optional<Error> m_error;
    QHash<QString, QStringList> m_calls;
};

} // namespace bd::test
