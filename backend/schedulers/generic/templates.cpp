#include "backend/schedulers/generic/templates.h"

#include "backend/schedulers/shared/listing_builder.h"
#include "backend/schedulers/shared/reply_classifier.h"

namespace bd::generic {
namespace {

// Returns null if a placeholder in `argument` is empty. Closes open quotes around each value, which is
// already quoted.
QString expandArgument(const QString& argument, const QHash<QString, QString>& values)
{
    static const QRegularExpression part(R"(\\.|["']|(?<!\$)\{([a-z_]+)\})");
    QString expanded = "";
    QString openQuote;
    qsizetype copied = 0;
    for (const auto& match : part.globalMatch(argument)) {
        if (const QString text = match.captured();
            text.size() == 1 && (openQuote.isEmpty() || openQuote == text))
            openQuote = openQuote.isEmpty() ? text : QString();
        if (!values.contains(match.captured(1)))
            continue;
        if (values[match.captured(1)].isEmpty())
            return {};
        expanded += argument.mid(copied, match.capturedStart() - copied) + openQuote +
                    values[match.captured(1)] + openQuote;
        copied = match.capturedEnd();
    }
    return expanded + argument.mid(copied);
}

// Listings add a host or a domain, and truncate long names.
bool isSameUser(const QString& listed, const QString& user)
{
    static const QRegularExpression extras(R"(^.*\\|@.*$|[+*]$)");
    const QString listedUser = QString(listed).remove(extras).toLower();
    const QString currentUser = QString(user).remove(extras).toLower();
    return listedUser == currentUser ||
           (listedUser.size() >= 7 && listed.size() >= 8 && currentUser.startsWith(listedUser));
}

void setState(JobStatus& job, const QHash<QString, State>& states, const QRegularExpressionMatch& row)
{
    job.state = states.value(job.nativeState.toLower(), State::Unknown);
    bool hasCode = false;
    const int exitCode = row.captured("exit").toInt(&hasCode);
    const QString reason = row.captured("reason").trimmed();
    if (job.state == State::Unknown)
        job.reason = {tr("The profile has no mapping for the state “%1”").arg(job.nativeState),
                      tr("Add it to scheduler.states.")};
    else if (hasCode && (job.state == State::Finished || (job.state == State::Failed && exitCode != 0)))
        setExitStatus(job, exitCode);
    else if (job.state == State::Held)
        job.reason = {reason.isEmpty() ? tr("Held") : tr("Held: %1").arg(reason)};
    else if (job.state == State::Queued && !reason.isEmpty() && reason != "None")
        job.reason = {tr("Waiting: %1").arg(reason)};
}

} // namespace

QString expandTemplate(const QString& text, const QHash<QString, QString>& values)
{
    static const QRegularExpression argumentOrSeparator(
        R"((?:\\.|"(?:\\.|[^"\\])*+"|'[^']*+'|[^\s;|&<>()])++|.)",
        QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression bareOption(R"((?<=\s)--?[\w-]+[ \t]+$)");
    QString expanded;
    for (const auto& match : argumentOrSeparator.globalMatch(text)) {
        const QString argument = expandArgument(match.captured(), values);
        if (argument.isNull() && !match.captured().startsWith('-') && match.captured() != "{arguments}")
            expanded.remove(bareOption);
        expanded += argument;
    }
    return expanded;
}

Result<Listing> parseList(const Reply& reply, const SchedulerTemplates& templates, bool includeAllUsers)
{
    static const QRegularExpression tagInId(R"(job\d+-[a-z][a-z0-9]{11}\b)");
    static const QRegularExpression digit(R"(\d)");
    const QRegularExpression rowPattern(templates.rowPattern.isEmpty() ? "(?!)" : templates.rowPattern);
    const QRegularExpression ignoredLine(templates.ignorePattern.isEmpty() ? "(?!)"
                                                                           : templates.ignorePattern);
    QHash<QString, State> states;
    for (const QString& pair : templates.states)
        states[pair.section('=', 0, -2).toLower()] =
            stateFromName(pair.section('=', -1)).value_or(State::Unknown);

    QStringList lines = QString::fromUtf8(reply.out).split('\n');
    const QString user = lines.takeFirst();
    ListingBuilder listing;
    QSet<QString> seen;
    for (QString& line : lines) {
        line.chop(line.endsWith('\r') ? 1 : 0);
        if (line.trimmed().isEmpty() || line.contains(ignoredLine))
            continue;
        const auto row = rowPattern.match(line);
        if (!row.hasMatch()) {
            listing.skip(line);
            continue;
        }
        const auto part = [&](const char* name) { return row.captured(name).trimmed(); };
        JobStatus job{.id = part("id"),
                      .name = part("name"),
                      .user = part("user").isEmpty() ? user : part("user"),
                      .queue = part("queue"),
                      .nativeState = part("state"),
                      .nodes = part("nodes"),
                      .workdir = part("folder")};
        job.user = isSameUser(job.user, user) ? user : job.user;
        if (job.user != user && !includeAllUsers)
            continue;
        if (const auto tag = tagInId.match(job.id); tag.hasMatch() && job.workdir.isEmpty())
            job.workdir = ListingBuilder::unknownStoragePrefix + tag.captured();
        setState(job, states, row);
        const QString tasks = part("task").contains(digit) ? part("task") : QString();
        if (tasks.isEmpty() && seen.contains(job.id)) {
            listing.skip(tr("A duplicate row for %1: %2").arg(job.id, line));
            continue;
        }
        seen << job.id;
        listing.add(std::move(job), tasks);
    }
    Listing result = listing.finish();
    // The shell's error message names the missing program.
    if (reply.status == 127)
        return fail(
            Error::Failed,
            tr("The list command cannot run: %1.")
                .arg(QString::fromUtf8(reply.err).trimmed().section('\n', -1)),
            tr("If it requires a module, load that in the profile’s shell set-up (connection.setup)."),
            reply.combinedOutput());
    const Reply errorReply{reply.status, result.unparsedLines.join('\n').toUtf8(), reply.err};
    return ReplyClassifier(tr("The scheduler"), {}, {}, {})
        .checkListing(std::move(result), errorReply, tr("The list command"));
}

} // namespace bd::generic
