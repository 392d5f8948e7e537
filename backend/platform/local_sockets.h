#pragma once

#include "backend/platform/io.h"

namespace bd {

// Returns the socket directory that all of the user's Batchdeck processes share. Fails unless it is private
// to the user.
[[nodiscard]] Result<QString> getRuntimeDirectory();

// Both take the `path` of a Unix socket. On failure they return an invalid descriptor and set errno.
Fd connectToSocket(const QString& path);
Fd listenOnSocket(const QString& path);
Fd acceptConnection(const Fd& listener);

} // namespace bd
