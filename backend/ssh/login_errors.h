#pragma once

#include "backend/ssh/ssh_config.h"

// Login errors, shared by both SSH transports.
namespace bd::loginError {

std::unexpected<Error> makeUnreachableError(const SshHost& host, const QString& cause,
                                            const QString& raw = {});
std::unexpected<Error> makeDisconnectedError(const SshHost& host, bool wasSecretSent, const QString& raw);
std::unexpected<Error> makeUnknownHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw = {});
std::unexpected<Error> makeChangedHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw = {});
std::unexpected<Error> makeRevokedHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw = {});
std::unexpected<Error> makeKeysRejectedError(const SshHost& host, const QString& raw);
std::unexpected<Error> makeTicketRequiredError(const SshHost& host, const QString& raw = {});
std::unexpected<Error> makeSecretRejectedError(const SshHost& host, const QString& raw = {});
std::unexpected<Error> makeWrongPassphraseError(const QString& keyFile);
std::unexpected<Error> makeSecretRequiredError(const SshHost& host);
std::unexpected<Error> makeCancelledError(const SshHost& host);
std::unexpected<Error> makeOpenSshRequiredError();

} // namespace bd::loginError
