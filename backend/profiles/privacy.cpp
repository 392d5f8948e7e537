#include "backend/profiles/privacy.h"

#include "backend/profiles/harmless_forms.h"

#include <QRegularExpression>

namespace bd {
namespace {

bool isSetup(const Field& field)
{
    return field.shortKey() == "setup";
}

bool isHarmlessForm(const Field& field, const QStringList& values)
{
    const QString& value = values.first();
    if (std::ranges::contains(field.presets, values))
        return true;
    if (field.type == Field::Variables)
        return isHarmlessVariable(value.section('=', 0, 0), value.section('=', 1));
    if (field.key == "scheduler.submit_arguments")
        return isHarmlessSubmitOption(values);
    if (field.type == Field::Script || field.type == Field::CommandLine)
        return isSetup(field) ? isHarmlessSetupLine(value) : isHarmlessCommand(value);
    return true; // names, paths and numbers
}

bool isPrivate(const Field& field, const QStringList& values, const QString& user)
{
    static const QRegularExpression addressOrUrl(R"(\w@\w|://\S*[@?])");
    const QString text = values.join(' ');
    const bool isFreeText = field.needsTrust || field.key == "description" || field.key == "job.account";
    const bool containsUser =
        !user.isEmpty() && field.type != Field::Script &&
        text.contains(QRegularExpression("\\b" + QRegularExpression::escape(user) + "\\b"));
    return field.personal || (isFreeText && (text.contains(addressOrUrl) || containsUser)) ||
           !isHarmlessForm(field, values);
}

// Returns whether the statement on `line` may continue on the following lines.
bool mayContinue(const QString& line)
{
    static const QRegularExpression balancedSyntax(
        R"re(\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<!\S)#.*|\$\{[^{}]*\}|\$\([^()]*\))re");
    static const QRegularExpression continuationSyntax(
        R"(["'`({]|<<|(\\|&&|\|)\s*$|(^|[;&|])\s*(if|for|while|until|case|select|function|return|exit)\b)");
    return QString(line).remove(balancedSyntax).contains(continuationSyntax);
}

std::vector<SettingPart> splitSetup(const Field& field, const QString& script)
{
    const QStringList lines = script.split('\n');
    std::vector<SettingPart> parts;
    for (int index = 0; index < lines.size(); ++index) {
        const bool isPrivateLine = isPrivate(field, {lines[index]}, {});
        if (isPrivateLine && mayContinue(lines[index])) {
            parts.push_back({{lines.mid(index).join('\n')}, true, index + 1});
            break;
        }
        if (!lines[index].trimmed().isEmpty())
            parts.push_back({{lines[index]}, isPrivateLine, index + 1});
    }
    const bool hasPrivatePart = std::ranges::any_of(parts, &SettingPart::isPrivate);
    if (!hasPrivatePart || parts.size() == 1)
        parts.assign(1, SettingPart{.values = {script}, .isPrivate = hasPrivatePart});
    return parts;
}

QStringList listPrivateTexts(const Profile& profile, bool isSetupOnly)
{
    QStringList texts;
    for (const Field& field : fields()) {
        for (const SettingPart& part : splitSetting(field, field.get(profile))) {
            if (part.isPrivate && !field.personal && field.needsTrust && (isSetup(field) || !isSetupOnly))
                texts << (field.type == Field::Variables ? QStringList{part.values.first().section('=', 1)}
                                                         : part.values);
        }
    }
    return texts;
}

} // namespace

std::vector<SettingPart> splitSetting(const Field& field, const QStringList& values, const QString& user)
{
    if (isSetup(field) && !values.isEmpty())
        return splitSetup(field, values.first());
    std::vector<SettingPart> parts;
    for (const QString& value : values) {
        const QString option = parts.empty() ? QString() : parts.back().values.first();
        if (!option.startsWith('-') || option.contains('=') || value.startsWith('-'))
            parts.emplace_back();
        parts.back().values << value;
    }
    for (SettingPart& part : parts)
        part.isPrivate = isPrivate(field, part.values, user);
    return parts;
}

QStringList joinSetting(const Field& field, const QStringList& values)
{
    return field.isList() || values.isEmpty() ? values : QStringList{values.join('\n')};
}

QStringList formatSettingsForSupport(const Profile& profile)
{
    QStringList lines;
    for (const Field& field : fields()) {
        const bool isHidden = field.type == Field::Variables || field.type == Field::Script ||
                              (!field.personal && std::ranges::any_of(splitSetting(field, field.get(profile)),
                                                                      &SettingPart::isPrivate));
        if (!field.get(profile).isEmpty())
            lines << field.key + ": " + (isHidden ? tr("(set)") : field.line(profile));
    }
    return lines;
}

QString redactSecrets(QString text, const Profile& profile)
{
    static const QRegularExpression separators(R"([\s"'`=;|&()<>,]+)");
    static const QRegularExpression shellKeyword(
        "^(export|echo|eval|then|else|elif|done|esac|source|module|load)$");
    QStringList tokens;
    for (const QString& privateText : listPrivateTexts(profile, false))
        tokens << privateText.split(separators, Qt::SkipEmptyParts);
    tokens.removeIf([](const QString& token) { return token.size() < 3 || token.contains(shellKeyword); });
    if (tokens.isEmpty())
        return text;
    // Longest first, because one token may be a prefix of another.
    std::ranges::sort(tokens, std::greater(), [](const QString& token) { return token.size(); });
    std::ranges::transform(tokens, tokens.begin(),
                           [](const QString& token) { return QRegularExpression::escape(token); });
    return text.replace(QRegularExpression("(?<![[:alnum:]])(" + tokens.join('|') + ")(?![[:alnum:]])"),
                        "***");
}

QString redactOutput(const QString& output, const Profile& profile)
{
    static const QRegularExpression diagnostic(R"(^(-?[a-z]\w*|\S*/\S+): \S+ \S)");
    // Matches script text that bash quotes in errors, which may come from a file that the setup or the login
    // sources.
    static const QRegularExpression quotedSource(
        R"(line \d+: (?:[^`\n]*\K`.*|\K\S+(?=: (command not found|No such file))))");
    static const QRegularExpression sourcesFile(R"((^|[\s;&])(source|\.)\s)");
    QStringList lines = redactSecrets(QString(output).replace(quotedSource, "***"), profile).split('\n');
    const bool mayPrintSecret =
        !listPrivateTexts(profile, true).isEmpty() ||
        QString(profile.connection.setup + '\n' + profile.job.setup).contains(sourcesFile);
    if (mayPrintSecret && lines.removeIf([](const QString& line) { return !line.contains(diagnostic); }) > 0)
        lines << tr("(other output is omitted, since the set-up may have printed a secret)");
    return lines.join('\n');
}

} // namespace bd
