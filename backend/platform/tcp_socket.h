#pragma once

#include "backend/platform/io.h"

namespace bd {

// Opens a TCP connection. On failure, the error's message is only the cause, such as "Connection refused".
[[nodiscard]] Result<Fd> connectTcp(const QString& host, int port, int family, Deadline deadline,
                                    const std::stop_token& stop);

} // namespace bd
