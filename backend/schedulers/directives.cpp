#include "backend/schedulers/directives.h"

#include "backend/schedulers/scheduler.h"

#include <QRegularExpression>

namespace bd {
namespace {

Directives findDirectives(const QStringList& lines, const QString& type)
{
    Directives found{type};
    const DirectiveDialect& dialect = found.getDialect();
    bool isAfterCommand = false;
    for (qsizetype index = 0; index < lines.size() && !dialect.prefix.isEmpty(); ++index) {
        const QString line = lines[index].trimmed();
        isAfterCommand |= !line.isEmpty() && !line.startsWith('#');
        const QString options = line.mid(dialect.prefix.size()).trimmed();
        if (!lines[index].startsWith(dialect.prefix) ||
            !(options.startsWith('-') || isComponentSeparator(options)))
            continue;
        if (isAfterCommand && !dialect.readsWholeScript) {
            found.late << options;
        } else {
            found.lines << options;
            found.lineIndices << index;
        }
    }
    return found;
}

} // namespace

const DirectiveDialect& Directives::getDialect() const
{
    return getScheduler(type.isEmpty() ? listSchedulerTypes().first() : type).descriptor.directives;
}

Directives parseDirectives(const QString& script, const QString& preferredType)
{
    const QStringList lines = script.split('\n');
    Directives chosen = preferredType.isEmpty() ? Directives() : findDirectives(lines, preferredType);
    if (!chosen.lines.isEmpty())
        return chosen;
    chosen = {};
    const auto getStart = [](const Directives& directives) {
        return directives.lineIndices.value(0, directives.late.isEmpty() ? LLONG_MAX : INT_MAX);
    };
    for (const QString& type : listSchedulerTypes()) {
        const Directives found = findDirectives(lines, type);
        const QString& marker = found.getDialect().marker;
        if (getStart(found) < getStart(chosen) || (getStart(found) == getStart(chosen) && !marker.isEmpty() &&
                                                   found.lines.join(' ').contains(marker)))
            chosen = found;
    }
    return chosen;
}

SubmitOptions readScriptOptions(const QString& script, const Directives& directives)
{
    const DirectiveDialect& dialect = directives.getDialect();
    // Only the first component of a heterogeneous job runs the script.
    SubmitOptions options = readSubmitOptions(
        dialect, {directives.lines.begin(), std::ranges::find_if(directives.lines, isComponentSeparator)});
    if (directives.type.isEmpty() || dialect.secondaryType.isEmpty() ||
        directives.lines.join(' ').contains(dialect.ignoreSecondaryOption))
        return options;
    const Directives secondary = findDirectives(script.split('\n'), dialect.secondaryType);
    SubmitOptions secondaryOptions = readSubmitOptions(secondary.getDialect(), secondary.lines);
    std::erase_if(secondaryOptions.written, [](const SubmitOptions::Option& option) {
        return !QStringList{"name", "array", "hold"}.contains(option.key);
    });
    options.written.insert_range(options.written.begin(), secondaryOptions.written);
    options.settings = secondaryOptions.settings + options.settings;
    return options;
}

QString formatDirective(const DirectiveDialect& dialect, const QStringList& arguments)
{
    static const QRegularExpression special(R"([\s"'#\\]|^$)");
    QString line = dialect.prefix;
    for (QString argument : arguments)
        line += ' ' + (argument.contains(special)
                           ? '"' + argument.replace('\\', R"(\\)").replace('"', R"(\")") + '"'
                           : argument);
    return line;
}

bool isCondorSubmitFile(const QString& text)
{
    static const QRegularExpression executable(R"((?im)^[ \t]*(executable|universe)[ \t]*=)");
    static const QRegularExpression queueStatement(R"((?im)^[ \t]*queue\b)");
    return text.contains(executable) && text.contains(queueStatement);
}

} // namespace bd
