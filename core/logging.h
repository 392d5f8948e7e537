#pragma once

#include "core/result.h"

#include <QLoggingCategory>
#include <source_location>

// The diagnostic log. Never log the arguments, input, environment or output of a command, or the answer to a
// prompt.
namespace bd {

Q_DECLARE_LOGGING_CATEGORY(loginLog)
Q_DECLARE_LOGGING_CATEGORY(commandLog)
Q_DECLARE_LOGGING_CATEGORY(pollLog)
Q_DECLARE_LOGGING_CATEGORY(stateLog)
Q_DECLARE_LOGGING_CATEGORY(errorLog)

// Sends the categories' messages to a private, rotating file in `dataDirectory`; until then they are
// disabled. `isVerbose` adds the debug messages, and copies all to standard error. A file that cannot be
// written is skipped.
void startLogging(const QString& dataDirectory, bool isVerbose);
// Returns the last `maxLineCount` lines that all processes have logged in `dataDirectory`.
QStringList readRecentLog(const QString& dataDirectory, qsizetype maxLineCount);

// Returns "KIND: MESSAGE". Error::raw is omitted, because a program's output can contain a secret.
QString formatForLog(const Error& error);
void logError(const Error& error, std::source_location location = std::source_location::current());

// Logs the error of `result`, if any. For an operation whose failure must not stop the caller.
template <typename T>
void logIfFailed(const Result<T>& result, std::source_location location = std::source_location::current())
{
    if (!result)
        logError(result.error(), location);
}

// Returns the value of `result`, or logs its error and returns `fallback`.
template <typename T>
T getValueOr(Result<T> result, std::type_identity_t<T> fallback = {},
             std::source_location location = std::source_location::current())
{
    logIfFailed(result, location);
    return result ? std::move(*result) : std::move(fallback);
}

} // namespace bd
