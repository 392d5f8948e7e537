#pragma once

#include "backend/platform/io.h"

#include <memory>

namespace bd {

// A running command. Destroying the stream ends the command's input and output.
struct Stream {
    std::shared_ptr<void> owner; // keeps alive the objects that the sockets depend on
    Fd io;                       // its standard input and output
    Fd errors;
};

// Opens byte streams to commands on one host. Thread-safe.
class Transport {
public:
    virtual ~Transport() = default;
    // Runs `command` in the account's shell. If the command cannot start, the returned stream reaches end of
    // file.
    [[nodiscard]] virtual Result<Stream> open(const QString& command) = 0;
    [[nodiscard]] virtual bool isAlive() const = 0;
    // Closes any session that the transport holds in reserve, when the server's session limit is reached.
    virtual void releaseSpareSession() {}
};

} // namespace bd
