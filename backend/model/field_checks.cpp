#include "backend/model/field_checks.h"

#include "core/units.h"

#include <QRegularExpression>

namespace bd {
namespace {

Result<> expectPattern(const QString& value, const char* pattern, const QString& description,
                       const QString& hint)
{
    if (QRegularExpression(QRegularExpression::anchoredPattern(pattern)).match(value).hasMatch())
        return {};
    return fail(Error::BadInput, tr("“%1” is not %2.").arg(value, description), hint);
}

// Braces that contain more than a name, or that follow a $, are shell or awk syntax.
Result<> checkPlaceholders(const QString& value, const QStringList& names)
{
    static const QRegularExpression placeholder(R"((?<!\$)\{([a-z_]+)\})");
    static const QRegularExpression quoted(R"('[^']*'(*SKIP)(*FAIL)|\\.(*SKIP)(*FAIL)|"(?:\\.|[^"\\])*")");
    // In these contexts, the shell would treat a value's quotes as literal text or as closing quotes.
    bool isUnquotable = value.contains('`') || value.section("<<", 1).contains(placeholder);
    for (const auto& match : quoted.globalMatch(value)) {
        const QString command = match.captured().section("$(", 1);
        isUnquotable |= match.captured().contains("$(") &&
                        (command.contains(placeholder) || command.count('(') >= command.count(')'));
    }
    if (isUnquotable)
        return fail(Error::BadInput,
                    tr("Values cannot be quoted safely with backticks, in a here-document or in \"$(…)\"."),
                    tr("Write out=$(…) without quotes around it, or call a script of your own."));
    for (const auto& match : placeholder.globalMatch(value)) {
        if (!names.contains(match.captured(1)))
            return fail(Error::BadInput, tr("%1 is not a placeholder.").arg(match.captured()),
                        tr("The placeholders are: {%1}.").arg(names.join("}, {")));
    }
    return {};
}

} // namespace

Result<> checkName(const QString& value)
{
    return expectPattern(value, R"([\p{L}\p{N}][\p{L}\p{N}._-]{0,63})", tr("a profile name"),
                         tr("Use up to 64 letters, digits, dots, dashes and underscores, starting with a "
                            "letter or digit."));
}

Result<> checkHost(const QString& value)
{
    return expectPattern(
        value, R"(([\w][\w.@\\-]*@)?([\w][\w.+-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[\w:.%]*))", tr("a host name"),
        tr("Give a name like login.example.org or an SSH alias; the port has its own field."));
}

Result<> checkUser(const QString& value)
{
    return expectPattern(value, R"([\p{L}\w][\p{L}\w.@\\+-]*)", tr("a user name"),
                         tr("Remove spaces and quotes."));
}

Result<> checkPort(const QString& value)
{
    if (value.toInt() > 65535)
        return fail(Error::BadInput, tr("%1 is not a port: the highest is 65535.").arg(value));
    return {};
}

Result<> checkJump(const QString& value)
{
    return expectPattern(value, R"(([\w\[][\w.@:\[\]-]*)(,(?1))*)", tr("a list of jump hosts"),
                         tr("Write [user@]host[:port], and separate hosts with commas."));
}

Result<> checkIdentifier(const QString& value)
{
    return expectPattern(value, R"([^\s'"\\#-][^\s'"\\]*)", tr("a valid name"),
                         tr("Remove spaces, quotes and any leading dash."));
}

Result<> checkNoDash(const QString& value)
{
    return expectPattern(value, R"([^-].*)", tr("a name or a directory"), {});
}

Result<> checkEmail(const QString& value)
{
    return expectPattern(value, R"([\w][\w.+-]*@[\w.-]+)", tr("an e-mail address"), {});
}

Result<> checkGpus(const QString& value)
{
    return expectPattern(value, R"((\w[\w.-]*:)?\d{1,4})", tr("a number of GPUs"),
                         tr("Write a count such as 2, or a type and count such as a100:2."));
}

Result<> checkSubmitArgument(const QString& value)
{
    static const QRegularExpression optionAndValue(R"(^-[\w-]+\s)");
    if (optionAndValue.match(value).hasMatch()) {
        return fail(Error::BadInput, tr("“%1” contains two arguments.").arg(value),
                    tr("Give them separately, or join them with “=”."));
    }
    return {};
}

Result<> checkPollInterval(const QString& value)
{
    if (parseDuration(value).value_or(Seconds(0)) < Seconds(2))
        return fail(Error::BadInput,
                    tr("The poll interval must be at least 2 seconds, to limit the load on the scheduler."));
    return {};
}

Result<> checkSearchPath(const QString& value)
{
    static const QRegularExpression separator(R"((?<!^[A-Za-z]):|^.:(?![/\\])|;)");
    if (value.contains(separator))
        return fail(Error::BadInput, tr("A search path cannot contain a colon or a semicolon."),
                    tr("Give each directory as a separate entry."));
    return {};
}

Result<> checkVariableName(const QString& value)
{
    return expectPattern(value, R"([A-Za-z_]\w*)", tr("a variable name"), tr("Omit the $."));
}

Result<> checkPattern(const QString& value)
{
    const QRegularExpression pattern(value);
    if (!pattern.isValid())
        return fail(Error::BadInput, tr("It is not a regular expression: %1, at character %2.")
                                         .arg(pattern.errorString())
                                         .arg(pattern.patternErrorOffset()));
    return {};
}

Result<> checkIdPattern(const QString& value)
{
    return checkPattern(value).and_then([&]() -> Result<> {
        if (QRegularExpression(value).captureCount() == 0)
            return fail(Error::BadInput, tr("The pattern has no capture group for the job id."),
                        tr("Put the id in parentheses, as in: Submitted job (\\d+)"));
        return {};
    });
}

Result<> checkRowPattern(const QString& value)
{
    static const QStringList knownGroups{"id",     "state", "name",   "user", "queue",
                                         "folder", "nodes", "reason", "exit", "task"};
    return checkPattern(value).and_then([&]() -> Result<> {
        const QStringList groups = QRegularExpression(value).namedCaptureGroups();
        for (const QString& group : groups) {
            if (!group.isEmpty() && !knownGroups.contains(group))
                return fail(Error::BadInput, tr("“%1” is not a valid capture group name.").arg(group),
                            tr("The valid names are: %1.").arg(knownGroups.join(", ")));
        }
        if (!groups.contains("id") || !groups.contains("state"))
            return fail(Error::BadInput, tr("The pattern must have the named groups id and state."),
                        tr(R"(For example: (?<id>\d+) +(?<state>\w+))"));
        return {};
    });
}

Result<> checkStateMapping(const QString& value)
{
    return expectPattern(value, "(?i).+=(queued|held|running|suspended|finishing|finished|failed|cancelled)",
                         tr("a state mapping"),
                         tr("Write CODE=STATE, such as R=running, where STATE is queued, held, running, "
                            "suspended, finishing, finished, failed or cancelled."));
}

Result<> checkSubmitTemplate(const QString& value)
{
    return checkPlaceholders(value, getSubmitPlaceholders()).and_then([&]() -> Result<> {
        if (!value.contains("{script}") && !value.contains("{program}"))
            return fail(Error::BadInput, tr("The command has no placeholder for the job script."),
                        tr("Add {script}."));
        return {};
    });
}

Result<> checkActionTemplate(const QString& value)
{
    return checkPlaceholders(value, {"id"}).and_then([&]() -> Result<> {
        if (!value.contains("{id}"))
            return fail(Error::BadInput, tr("The command has no placeholder for the job id."),
                        tr("Add {id}."));
        return {};
    });
}

const QStringList& getSubmitPlaceholders()
{
    static const QStringList names{"script",  "program", "folder",  "log",   "name",     "queue",
                                   "account", "email",   "minutes", "time",  "ranks",    "nodes",
                                   "cpus",    "memory",  "gpus",    "tasks", "arguments"};
    return names;
}

} // namespace bd
