#pragma once

#include <QSize>
#include <QString>
#include <cstdio>
#include <optional>

namespace bd {

// Returns whether `stream`, which is stdin, stdout or stderr, is a terminal.
bool isTerminal(FILE* stream);
// Returns the size in characters, or std::nullopt if `stream` is not a terminal. An unreported dimension is
// 0.
std::optional<QSize> getTerminalSize(FILE* stream);

bool hasControllingTerminal();
// Writes `text` to the controlling terminal and returns the typed line; std::nullopt at the end of input.
std::optional<QString> askOnTerminal(const QString& text, bool hidden);

} // namespace bd
