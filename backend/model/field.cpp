#include "backend/model/field.h"

#include "core/shell_words.h"
#include "core/variants.h"

#include <QRegularExpression>
#include <QSet>

namespace bd {
namespace {

Result<int> parseCount(const QString& text, int minValue)
{
    static const QRegularExpression digits(R"(^\d{1,7}$)");
    if (!digits.match(text).hasMatch() || text.toInt() < minValue)
        return fail(Error::BadInput,
                    tr("“%1” is not an integer from %2 to 9999999.").arg(text, QString::number(minValue)));
    return text.toInt();
}

Result<> checkType(const Field& field, const QString& value)
{
    static const QRegularExpression control(R"([\x00-\x08\x0a-\x1f\x7f])");
    static const QRegularExpression variable(R"(^[A-Za-z_][A-Za-z0-9_]*=)");
    static const QRegularExpression unexpanded(R"(^~[^/]|\$(?!USER\b|\{USER\}))");
    static const QRegularExpression shellOperator("[|&;<>()`]");
    const bool multiLine = field.type == Field::Script || field.type == Field::Variables;

    if (value.contains(QChar(0)) || (!multiLine && value.contains(control)))
        return fail(Error::BadInput, tr("The value has a line break or another control character."));
    if (field.type == Field::Choice && !field.choices.contains(value))
        return fail(Error::BadInput, tr("“%1” is not one of: %2.").arg(value, field.choices.join(", ")));
    if (field.type == Field::Variables && !value.contains(variable)) {
        return fail(Error::BadInput, tr("“%1” does not set a variable.").arg(value),
                    tr("Write NAME=value, with letters, digits and underscores in the name."));
    }
    if (const auto arguments =
            field.type == Field::CommandLine ? splitShellArguments(value) : ShellArguments();
        !arguments || arguments->shellSyntax.contains(shellOperator)) {
        return fail(Error::BadInput,
                    arguments ? tr("Shell syntax is not supported in “%1”.").arg(value)
                              : arguments.error().message,
                    tr("Give one program and its arguments; put other commands in the job set-up."));
    }
    if ((field.isRemotePath() || field.type == Field::CommandLine) && value.contains(unexpanded)) {
        return fail(Error::BadInput, tr("Only ~/ and $USER are expanded in “%1”.").arg(value),
                    tr("Write the rest of the path literally."));
    }
    return {};
}

QStringList normalizeValues(const Field& field, QStringList values)
{
    for (QString& value : values) {
        if (field.type == Field::Script)
            value.replace("\r\n", "\n");
        if (field.type != Field::Variables)
            value = value.trimmed();
        if (field.type == Field::Choice)
            value = value.toLower();
    }
    values.removeAll(QString());
    if (field.type != Field::Variables)
        return values;

    QStringList deduplicated;
    QSet<QString> names;
    for (auto value = values.crbegin(); value != values.crend(); ++value) {
        if (const QString name = value->section('=', 0, 0); !names.contains(name)) {
            names << name;
            deduplicated.prepend(*value);
        }
    }
    return deduplicated;
}

} // namespace

bool Field::appliesTo(const Profile& profile) const
{
    return (schedulers.isEmpty() || schedulers.contains(profile.scheduler.type)) &&
           !(remoteOnly && profile.connection.isLocal());
}

QStringList Field::getDefaults(const Profile& profile) const
{
    // A scheduler-specific default must not appear in other schedulers' settings.
    if (defaultValue.isEmpty() || (section() == "scheduler" && !appliesTo(profile)))
        return presets.value(profile.scheduler.type);
    return {defaultValue};
}

QStringList Field::get(const Profile& profile) const
{
    Profile copy = profile; // cheap: the members are implicitly shared
    const auto toList = [](const auto& value, auto format) {
        return value ? QStringList{format(*value)} : QStringList();
    };
    return std::visit(
        Overloaded{
            [](QString* text) { return text->isEmpty() ? QStringList() : QStringList{*text}; },
            [](QStringList* items) { return *items; },
            [&](std::optional<bool>* on) {
                return toList(*on, [](bool value) { return value ? "true" : "false"; });
            },
            [&](std::optional<int>* number) {
                return toList(*number, [](int n) { return QString::number(n); });
            },
            [&](std::optional<Seconds>* duration) { return toList(*duration, formatCompactDuration); },
            [&](std::optional<Size>* size) { return toList(*size, formatCompactSize); },
        },
        member(copy));
}

Result<> Field::set(Profile& profile, const QStringList& values) const
{
    const QStringList normalized = normalizeValues(*this, values);
    for (const QString& value : normalized) {
        if (auto valid = checkType(*this, value); !valid)
            return valid;
    }

    Profile changed = profile;
    const QString text = normalized.value(0);
    const auto store = [&text](auto* target, auto parse) -> Result<> {
        target->reset();
        return text.isEmpty() ? Result<>() : parse(text).transform([target](auto value) { *target = value; });
    };
    const auto parseNumber = [this](const QString& value) { return parseCount(value, minValue); };
    const auto parseTime = [this](const QString& value) {
        return parseDuration(value, type == TimeLimit ? std::optional(Seconds(60)) : std::nullopt);
    };
    auto stored = std::visit(Overloaded{
                                 [&](QString* target) { return *target = text, Result<>(); },
                                 [&](QStringList* target) { return *target = normalized, Result<>(); },
                                 [&](std::optional<bool>* target) { return store(target, parseSwitch); },
                                 [&](std::optional<int>* target) { return store(target, parseNumber); },
                                 [&](std::optional<Seconds>* target) { return store(target, parseTime); },
                                 [&](std::optional<Size>* target) { return store(target, parseSize); },
                             },
                             member(changed));
    for (const QString& value : normalized) {
        if (stored && check)
            stored = check(value);
    }
    if (stored)
        profile = changed;
    return stored;
}

QString Field::line(const Profile& profile) const
{
    return isList() ? joinShellArguments(get(profile)) : get(profile).value(0);
}

Result<QStringList> Field::fromLine(const QString& line) const
{
    if (!isList())
        return QStringList{line};
    return splitShellArguments(line).transform(
        [](const ShellArguments& arguments) { return arguments.list; });
}

Result<> Field::setLine(Profile& profile, const QString& line) const
{
    return fromLine(line).and_then([&](const QStringList& values) { return set(profile, values); });
}

QString Field::toDisplayString(const Profile& profile) const
{
    Profile copy = profile;
    return std::visit(Overloaded{
                          [](std::optional<Seconds>* duration) {
                              return *duration ? formatDuration(**duration) : QString();
                          },
                          [](std::optional<Size>* size) { return *size ? formatSize(**size) : QString(); },
                          [](auto*) { return QString(); },
                      },
                      member(copy));
}

} // namespace bd
