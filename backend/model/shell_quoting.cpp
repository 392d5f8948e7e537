#include "backend/model/shell_quoting.h"

#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd::posix {

QString quoteCommandLine(const QString& line)
{
    QStringList arguments = splitShellArguments(line).value_or(ShellArguments()).list;
    for (QString& argument : arguments)
        argument = argument.startsWith('/') || argument.startsWith("~/") ? quotePath(argument)
                                                                         : quoteShellArgument(argument);
    return arguments.join(' ');
}

QString quotePath(const QString& path, const QString& homeExpression)
{
    static const QRegularExpression user(R"(\$USER\b|\$\{USER\})");
    const bool isHomeRelative = !path.startsWith('/');
    QString rest = path;
    if (isHomeRelative)
        rest = path == "~" || path.startsWith("~/") ? path.mid(1) : '/' + path;

    QStringList segments = rest.split(user);
    for (QString& segment : segments)
        segment = segment.isEmpty() ? segment : quoteShellArgument(segment);
    return (isHomeRelative ? homeExpression : QString()) + segments.join(R"("$USER")");
}

} // namespace bd::posix

namespace bd::powershell {

QString quote(const QString& text)
{
    // PowerShell treats curly single quotes as ASCII ones.
    static const QRegularExpression quotes("(['‘’‚‛])");
    return '\'' + QString(text).replace(quotes, R"(\1\1)") + '\'';
}

QString quotePath(const QString& path)
{
    return "(Resolve-RemotePath " + quote(path) + ')';
}

} // namespace bd::powershell
