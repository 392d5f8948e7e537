#pragma once

#include "backend/model/command.h"

namespace bd {

// Encodes commands and frames their replies for one kind of long-lived shell.
class Dialect {
public:
    virtual ~Dialect() = default;

    struct Launcher {
        QString command;  // for the account's shell; starts a shell that evaluates one line at a time
        QByteArray input; // sent before the first reply is awaited
    };
    // The answer to a launcher or a request ends with "MARKER STATUS\n", and its errors with "MARKER\n". A
    // request that a lost connection truncates never runs. Launchers are tried in order.
    [[nodiscard]] virtual std::vector<Launcher> buildLaunchers(const QByteArray& marker) const = 0;
    [[nodiscard]] virtual QByteArray buildSetupRequest(const QString& setup,
                                                       const QByteArray& marker) const = 0;
    // Encodes `command`. `knownTexts` holds the texts already sent to this shell; new ones are appended.
    [[nodiscard]] virtual QByteArray buildRequest(const Command& command, const QByteArray& marker,
                                                  QStringList& knownTexts) const = 0;
    // Encodes one chunk of input for a command that reads a stream.
    [[nodiscard]] virtual QByteArray encodeStreamChunk(QByteArrayView bytes) const = 0;
};

} // namespace bd
