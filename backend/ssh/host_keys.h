#pragma once

#include "backend/model/operation_context.h"
#include "backend/ssh/libssh_handles.h"
#include "backend/ssh/ssh_config.h"

namespace bd {

// A host's entries in the known_hosts files. They are read with ssh-keygen, because libssh skips the lines
// for revoked keys and certificate authorities.
class KnownHostKeys {
public:
    [[nodiscard]] static Result<KnownHostKeys> lookUp(const SshHost& host, const std::stop_token& stop);

    [[nodiscard]] bool hasAuthority() const { return m_hasAuthority; }
    // Returns the host's configured key algorithms, with those of its known keys first.
    [[nodiscard]] QStringList preferredAlgorithms() const;
    // Verifies the server key of `session`. Depending on StrictHostKeyChecking, an unknown key is rejected,
    // confirmed by the user or accepted, and then saved. Fails for a changed or revoked key.
    [[nodiscard]] Result<> verify(ssh_session session, const OperationContext& context) const;

private:
    explicit KnownHostKeys(SshHost host) : m_host(std::move(host)) {}
    Result<QStringList> findKeys(const QString& name, const std::stop_token& stop);
    [[nodiscard]] Result<> saveKey(const QString& key) const;

    SshHost m_host;
    // Each key is "TYPE BASE64".
    QStringList m_knownKeys;
    QStringList m_knownKeysWithoutPort;
    QStringList m_revokedKeys;
    bool m_hasAuthority = false;
};

} // namespace bd
