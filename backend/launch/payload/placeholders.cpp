#include "backend/launch/payload/placeholders.h"

#include "backend/profiles/fields.h"
#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

QRegularExpression buildPlaceholderPattern(const TaskList& tasks)
{
    return QRegularExpression(R"(\{(|)" + (QStringList{"#"} + tasks.parameterNames()).join('|') + R"()\})");
}

template <typename LiteralFormatter, typename PlaceholderFormatter>
QString substitutePlaceholders(const QString& word, const QRegularExpression& pattern,
                               LiteralFormatter formatLiteral, PlaceholderFormatter formatPlaceholder)
{
    QString result;
    qsizetype copiedLength = 0;
    for (const auto& match : pattern.globalMatch(word)) {
        if (match.capturedStart() > copiedLength)
            result += formatLiteral(word.mid(copiedLength, match.capturedStart() - copiedLength));
        result += formatPlaceholder(match.captured(1));
        copiedLength = match.capturedEnd();
    }
    return copiedLength == word.size() && copiedLength > 0 ? result
                                                           : result + formatLiteral(word.mid(copiedLength));
}

QString getVariableName(const QString& placeholder)
{
    return placeholder == "#"      ? "BATCHDECK_TASK"
           : placeholder.isEmpty() ? "BATCHDECK_INPUT"
                                   : "BATCHDECK_PARAM_" + placeholder;
}

// Returns the argument of each sh -c in `command`, and a null string if the command ends before that
// argument.
QStringList extractShellCode(const QStringList& command)
{
    static const QRegularExpression shell(R"((^|/)(ba|da|z|k|c|tc|fi|a)?sh$)");
    static const QRegularExpression commandOption(R"(^-[a-zA-Z]*c[a-zA-Z]*$|^--command$)");
    static const QRegularExpression optionWithOperand(R"(^[-+][a-zA-Z]*[oO]$)");
    QStringList words;
    for (qsizetype index = 0; index < command.size(); ++index)
        words << (index > 0 && command[index - 1] == "-S"
                      ? command[index].split(' ')
                      : QStringList{command[index]}); // env -S splits its argument
    QStringList texts;
    bool afterShell = false;
    bool textFollows = false;
    for (qsizetype index = 0; index < words.size(); ++index) {
        if (textFollows && !words[index].startsWith('-') && !words[index].startsWith('+') &&
            !words[index - 1].contains(optionWithOperand)) {
            texts << words[index];
            afterShell = textFollows = false;
        }
        textFollows |= afterShell && words[index].contains(commandOption);
        afterShell |= words[index].contains(shell);
    }
    return textFollows ? texts << QString() : texts;
}

// A misspelled placeholder would cause its parameter to be silently appended instead.
Result<> checkParameterNames(const QStringList& command, const QStringList& names)
{
    static const QRegularExpression braced(R"((?<!\$)\{(\w+)\})");
    for (const auto& match : braced.globalMatch(names.isEmpty() ? QString() : command.join(' '))) {
        const QString nearest = findNearestMatch(match.captured(1), names);
        if (!nearest.isEmpty() && nearest != match.captured(1) &&
            !command.join(' ').contains('{' + nearest + '}'))
            return fail(Error::BadInput, tr("%1 is not a parameter.").arg(match.captured()),
                        tr("Did you mean {%1}?").arg(nearest));
    }
    return {};
}

// Whether the braces of `match`, in the argument at `index`, are syntax of the program that reads it.
bool isProgramSyntax(const QStringList& command, qsizetype index, const QRegularExpressionMatch& match)
{
    static const QRegularExpression toolsWithPlaceholders(R"((^|/)(jq|parallel|xargs|fd)$)");
    static const QRegularExpression interpreters(
        R"((^|/)([gmn]?awk|perl|python[\d.]*|ruby|R|Rscript|julia|node|octave(-cli)?|matlab)$)");
    static const QRegularExpression regexTools(R"((^|/)([gmn]?awk|perl|sed|[ez]?grep|rg|find)$)");
    static const QRegularExpression code(R"([()$;]|\{(print|next|exit)\b)");
    static const QRegularExpression inputVariable(R"(BATCHDECK_(INPUT|PARAM|TASK)|\$\{?[\d@*])");
    const QString& argument = command[index];
    const auto follows = [&](const QRegularExpression& program) {
        return !command.first(index).filter(program).isEmpty();
    };
    const bool isQuantifier = match.capturedStart() > 0 && match.captured(1).toInt() > 0;
    return follows(toolsWithPlaceholders) || (follows(interpreters) && argument.contains(code)) ||
           (follows(regexTools) && isQuantifier) ||
           (extractShellCode(command).contains(argument) && argument.contains(inputVariable));
}

// Another tool's placeholder, or a name that is no parameter, would reach every task as literal text. A name
// is accepted if the command already uses the whole input, since programs have templates such as
// ckpt_{epoch}.
Result<> checkUnknownPlaceholders(const QStringList& command, const TaskList& tasks, QStringList& notes)
{
    static const QRegularExpression candidate(
        R"((?:\\[A-Za-z]+|[$%@{\\])\{[^{}]*\}(*SKIP)(*FAIL)|\{([+\d]*(?:\.+|//?|/\.)|-?\d+|%|([A-Za-z_][\w -]*)(:[\d.<>]*[dfegs])?)\})");
    const QStringList names = tasks.parameterNames();
    const QString line = command.join(' ');
    const bool usesWholeInput =
        line.contains("{}") || (!names.isEmpty() && std::ranges::all_of(names, [&](const QString& name) {
            return line.contains('{' + name + '}');
        }));
    QStringList literals;
    for (qsizetype index = 0; index < command.size(); ++index) {
        for (const auto& match : candidate.globalMatch(command[index])) {
            if (names.contains(match.captured(1)) || isProgramSyntax(command, index, match))
                continue;
            literals << match.captured();
            if (usesWholeInput && match.hasCaptured(2) && !names.contains(match.captured(2)))
                continue;
            return fail(Error::BadInput, tr("%1 is not a placeholder of this job.").arg(match.captured()),
                        tr("Its placeholders are {%1}. For anything else, including literal braces, use sh "
                           "-c with \"$BATCHDECK_INPUT\".")
                            .arg((QStringList{"", "#"} + names).join("}, {")));
        }
    }
    literals.removeDuplicates();
    if (!literals.isEmpty())
        notes << tr("Passed as literal text, since no parameter has that name: %1.")
                     .arg(formatNameList(literals));
    return {};
}

} // namespace

Result<QString> buildTaskArguments(const QStringList& command, const TaskList& tasks, QStringList& notes)
{
    if (tasks.type() == TaskList::None)
        return joinShellArguments(command);
    const QRegularExpression pattern = buildPlaceholderPattern(tasks);
    if (auto valid = checkParameterNames(command, tasks.parameterNames()); !valid)
        return fail(valid);
    for (const QString& text : extractShellCode(command)) {
        if (text.isNull())
            return fail(Error::BadInput, tr("The shell would run each input as a command."),
                        tr("Pass the shell a command string that uses \"$BATCHDECK_INPUT\"."));
        if (const auto match = pattern.match(text); match.hasMatch()) {
            const QString name = match.captured(1);
            return fail(
                Error::BadInput,
                tr("%1 is inside shell code, where an input could run as a command.").arg(match.captured()),
                name.isEmpty() ? tr("Write \"$BATCHDECK_INPUT\" there instead.")
                               : tr("Write \"$%1\" there instead, as you would \"$BATCHDECK_INPUT\" for {}.")
                                     .arg(getVariableName(name)));
        }
    }
    if (auto valid = checkUnknownPlaceholders(command, tasks, notes); !valid)
        return fail(valid);
    QStringList words;
    for (const QString& word : command) {
        words << substitutePlaceholders(
            word, pattern, quoteShellArgument,
            [](const QString& name) -> QString { return "\"$" + getVariableName(name) + '"'; });
    }
    if (command.filter(pattern).isEmpty())
        words << R"("${batchdeck_fields[@]}")";
    return words.join(' ');
}

QStringList expandTaskCommand(const QStringList& command, const TaskList& tasks, int task)
{
    const QStringList fields = tasks.getFields(task);
    const QRegularExpression pattern = buildPlaceholderPattern(tasks);
    QStringList words;
    for (const QString& word : command) {
        words << substitutePlaceholders(
            word, pattern, [](const QString& text) { return text; },
            [&](const QString& name) {
                return name == "#"      ? QString::number(task)
                       : name.isEmpty() ? fields.join(' ')
                                        : fields.value(tasks.parameterNames().indexOf(name));
            });
    }
    return command.filter(pattern).isEmpty() ? words + fields : words;
}

} // namespace bd
