#pragma once

#include <QString>

// Quotes paths and text so that a shell evaluates them literally.
namespace bd::posix {

// Returns a shell argument that evaluates to `path`, with ~ and $USER expanded.
QString quotePath(const QString& path, const QString& homeExpression = R"("$HOME")");
// Quotes each argument of a profile's command `line`; ~ and $USER expand in those that are paths.
QString quoteCommandLine(const QString& line);

} // namespace bd::posix

namespace bd::powershell {

// Returns `text` as a PowerShell string literal. All PowerShell quoting goes through this function.
QString quote(const QString& text);
// Returns an expression that evaluates to `path`, with ~ and $USER expanded.
QString quotePath(const QString& path);

} // namespace bd::powershell
