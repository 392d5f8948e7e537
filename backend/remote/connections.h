#pragma once

#include "backend/remote/remote_executor.h"

#include <map>
#include <mutex>

namespace bd {

// This process's logins and their open shells. Thread-safe. Each operation has exclusive use of a shell, so a
// slow poll never delays a cancel.
class Connections : public RemoteExecutor {
public:
    // After a login is rejected, non-interactive callers get the same error without another attempt.
    [[nodiscard]] Result<> logIn(const ConnectionSettings& settings,
                                 const OperationContext& context) override;
    [[nodiscard]] Result<std::vector<Reply>> run(const ConnectionSettings& settings,
                                                 const std::vector<Command>& commands,
                                                 const OperationContext& context) override;
    [[nodiscard]] Result<ShellLease> shell(const ConnectionSettings& settings,
                                           const OperationContext& context) override;

private:
    class Login;
    Result<std::shared_ptr<Login>> acquireLogin(const ConnectionSettings& settings,
                                                const OperationContext& context);

    std::mutex m_mutex;
    std::map<QString, std::shared_ptr<Login>> m_byRoute;
    std::map<QString, std::shared_ptr<Login>> m_bySettings; // avoids an `ssh -G` for each query
};

} // namespace bd
