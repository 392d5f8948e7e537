#include "backend/importers/draft.h"

#include "backend/profiles/fields.h"
#include "backend/schedulers/directives.h"
#include "backend/schedulers/scheduler.h"
#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

// A handwritten file does not have more items than this.
constexpr qsizetype maxImportedItems = 200;

// Matches values such as <project code>, [project], {{ account }} or PLACEHOLDER_KEY.
bool isPlaceholder(const QString& value)
{
    static const QRegularExpression pattern(R"(^<.*>$|^\[.*\]$|\{\{.*\}\}|^PLACEHOLDER|^(YOUR_\w+|X{4,})$)");
    return value.contains(pattern);
}

// Splits `line` into arguments. Returns an empty list if it has shell syntax or expansions.
QStringList splitLiteralArguments(const QString& line)
{
    static const QRegularExpression comment(R"(\s+#[^'"]*$)");
    const auto arguments = splitShellArguments(QString(line).remove(comment));
    const bool isLiteral =
        arguments && arguments->shellSyntax.isEmpty() && !line.contains(QRegularExpression("[$`~]"));
    return isLiteral ? arguments->list : QStringList();
}

} // namespace

DraftBuilder::DraftBuilder(const QString& name, const QString& source) : m_draft{.source = source}
{
    static const QRegularExpression invalidCharacters(R"([^\p{L}\p{N}._-]+)");
    static const QRegularExpression edgePunctuation(R"(^[._-]+|-+$)");
    m_draft.profile.name = QString(name).replace(invalidCharacters, "-").left(64).remove(edgePunctuation);
    if (m_draft.profile.name.isEmpty() || isPlaceholder(name))
        m_draft.profile.name = "imported";
}

void DraftBuilder::set(const QString& key, const QString& value, const QString& origin)
{
    static const QRegularExpression home(R"(^\$(HOME\b|\{HOME\}))");
    if (value.trimmed().isEmpty())
        return;
    const Field& field = *findField(key);
    QStringList values = field.isList() ? field.get(m_draft.profile) : QStringList();
    values << (field.isRemotePath() ? value.trimmed().replace(home, "~") : value);
    if (values.size() > maxImportedItems)
        return skip(origin, tr("There are more than %1.").arg(maxImportedItems));
    if (field.type != Field::Script && isPlaceholder(value.trimmed()))
        skip(origin, tr("“%1” is a placeholder.").arg(value));
    else if (const auto result = field.set(m_draft.profile, values); !result)
        skip(origin, result.error().message);
}

void DraftBuilder::setScheduler(const QString& type)
{
    m_scheduler = type;
    if (listSchedulerTypes().contains(type))
        m_draft.profile.scheduler.type = type;
    else if (!type.isEmpty())
        skip(tr("The scheduler %1").arg(type), tr("This version cannot submit to it."));
}

void DraftBuilder::addSubmitOptions(const QStringList& lines)
{
    const SubmitOptions options = readSubmitOptions(listSchedulerTypes().contains(m_scheduler)
                                                        ? getScheduler(m_scheduler).descriptor.directives
                                                        : DirectiveDialect(),
                                                    lines);
    for (const auto& [key, value] : options.settings)
        set(key, value, findField(key)->label);
    if (!options.perJob.isEmpty())
        skip(options.perJob.join(", "), tr("They apply to a single job, not to a profile."));

    for (qsizetype index = 0; index < options.arguments.size();) {
        QStringList option{options.arguments[index++]};
        while (index < options.arguments.size() && !options.arguments[index].startsWith('-'))
            option << options.arguments[index++];
        const QString optionText = option.join(' ');
        if (m_draft.profile.scheduler.type.isEmpty())
            skip(optionText, tr("It is specific to an unsupported scheduler."));
        else if (isPlaceholder(optionText.section(QRegularExpression("[= ]"), 1)))
            skip(optionText, tr("It contains a placeholder."));
        else if (const auto allowed =
                     getScheduler(m_scheduler)
                         .check({.settings = withDefaults({.scheduler = {.type = m_scheduler}}),
                                 .arguments = option});
                 !allowed)
            skip(optionText, allowed.error().message);
        else
            for (const QString& argument : option)
                set("scheduler.submit_arguments", argument, optionText);
    }
}

void DraftBuilder::addSetupLines(const QStringList& lines)
{
    // A job loads modules, sets variables, then runs its setup script. Lines move to the first two steps only
    // while that preserves their order.
    static const QRegularExpression load(R"(^(module (load|add)|ml( load)?)( [\w][^ ]*)+$)");
    QStringList setup;
    for (const QString& line : lines) {
        const QStringList arguments = setup.isEmpty() ? splitLiteralArguments(line.trimmed()) : QStringList();
        const auto loads = load.match(arguments.join(' '));
        const bool isOtherVerb =
            arguments.value(0) == "ml" &&
            QStringList{"purge", "unload", "swap", "use", "list", "reset", "restore"}.contains(
                arguments.value(1));
        if (line.trimmed().isEmpty() || (setup.isEmpty() && line.trimmed().startsWith('#')))
            continue;
        if (loads.hasMatch() && !isOtherVerb && m_draft.profile.job.environment.isEmpty()) {
            for (const QString& module : arguments.mid(loads.captured(1).count(' ') + 1))
                set("job.modules", module, line);
        } else if (arguments.size() == 2 && arguments.first() == "export" && arguments.last().contains('=')) {
            set("job.environment", arguments.last(), line);
        } else {
            setup << line;
        }
    }
    set("job.setup", setup.join('\n'), tr("The set-up"));
}

void DraftBuilder::skip(const QString& setting, const QString& reason)
{
    const QString line =
        setting.simplified().left(200) + ": " +
        (reason.isEmpty() ? tr("Batchdeck has no such setting.") : reason.simplified().left(300));
    if (m_draft.skippedSettings.size() < maxImportedItems && !m_draft.skippedSettings.contains(line))
        m_draft.skippedSettings << line;
}

Draft DraftBuilder::finish()
{
    Profile& profile = m_draft.profile;
    for (std::optional<int>* workers : {&profile.job.minWorkers, &profile.job.maxWorkers}) {
        if (*workers && profile.scheduler.maxWorkers)
            *workers = std::min(*workers, profile.scheduler.maxWorkers);
    }
    if (profile.job.maxWorkers)
        profile.job.minWorkers = std::min(profile.job.minWorkers, profile.job.maxWorkers);
    if (profile.scheduler.type.isEmpty())
        m_draft.missing << "scheduler.type";
    if (profile.connection.host.isEmpty() &&
        (profile.scheduler.type.isEmpty() || !getDescriptor(profile).runsOnHost))
        m_draft.missing << "connection.host";
    return m_draft;
}

} // namespace bd
