#include "core/shell_words.h"

#include <QLocale>
#include <QRegularExpression>
#include <optional>

namespace bd {

QString quoteShellArgument(const QString& argument)
{
    static const QRegularExpression safePattern(R"(\A[A-Za-z0-9_@%+=:,./-]+\z)");
    if (safePattern.match(argument).hasMatch())
        return argument;
    // No line may start with #: some schedulers find their directives anywhere in a script.
    return '\'' + QString(argument).replace('\'', R"('\'')").replace("\n#", "\n''#") + '\'';
}

QString joinShellArguments(const QStringList& arguments)
{
    QStringList quoted;
    for (const QString& argument : arguments)
        quoted << quoteShellArgument(argument);
    return quoted.join(' ');
}

QString formatNameList(const QStringList& names, qsizetype maxCount)
{
    const QString shown = names.mid(0, maxCount).join(", ");
    return names.size() <= maxCount
               ? shown
               : tr("%1 and %2 more").arg(shown, QLocale().toString(names.size() - maxCount));
}

Result<ShellArguments> splitShellArguments(const QString& line)
{
    ShellArguments arguments;
    std::optional<QString> argument;
    QChar quote;
    const auto append = [&argument](QStringView text) {
        (argument ? *argument : argument.emplace()).append(text);
    };

    for (qsizetype i = 0; i < line.size(); ++i) {
        const QChar c = line[i];
        const QStringView next = QStringView(line).mid(i + 1, 1);
        const bool isEscape = c == '\\' && !next.isEmpty() &&
                              (quote.isNull() || (quote == '"' && QStringView(u"\"\\$`").contains(next)));
        if (isEscape) {
            append(next);
            ++i;
        } else if (!quote.isNull() && c == quote) {
            quote = {};
        } else if (quote.isNull() && (c == '\'' || c == '"')) {
            quote = c;
            append({});
        } else if (quote.isNull() && (c == ' ' || c == '\t' || c == '\n')) {
            if (argument)
                arguments.list << *argument;
            argument.reset();
        } else {
            const bool isAssignment = c == '=' && arguments.list.isEmpty();
            const bool isMetacharacter = QStringView(u"|&;<>()$`*?").contains(c) || isAssignment;
            if (quote.isNull() && c == '~' && !argument && (next.isEmpty() || next == u"/" || next == u" "))
                arguments.homeRelativeIndices << arguments.list.size();
            if (quote.isNull() && isMetacharacter)
                arguments.shellSyntax += c;
            append(QStringView(&c, 1));
        }
    }
    if (!quote.isNull())
        return fail(Error::BadInput, tr("The quote %1 is never closed.").arg(quote));
    if (argument)
        arguments.list << *argument;
    return arguments;
}

} // namespace bd
