#pragma once

#include "core/result.h"

#include <QStringList>

namespace bd {

// Quotes `argument` for a POSIX shell; all POSIX quoting goes through this function. An argument without
// special characters stays unquoted, for readability.
QString quoteShellArgument(const QString& argument);
QString joinShellArguments(const QStringList& arguments);

// Returns at most `maxCount` of `names` for a message, such as "a, b, c and 7 more".
QString formatNameList(const QStringList& names, qsizetype maxCount = 10);

struct ShellArguments {
    QStringList list;
    QList<qsizetype> homeRelativeIndices; // indices of the arguments that are an unquoted ~ or start with ~/
    QString shellSyntax;                  // the other unquoted shell metacharacters
};

// Splits `line` at whitespace with a shell's quoting and backslash rules, but expands nothing. Fails on an
// unclosed quote.
[[nodiscard]] Result<ShellArguments> splitShellArguments(const QString& line);

} // namespace bd
