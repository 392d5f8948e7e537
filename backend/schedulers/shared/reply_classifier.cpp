#include "backend/schedulers/shared/reply_classifier.h"

namespace bd {
namespace {

constexpr int commandNotFoundStatus = 127;

QRegularExpression makeCaseInsensitiveRegex(const QString& pattern)
{
    return QRegularExpression(pattern.isEmpty() ? "(?!)" : pattern,
                              QRegularExpression::CaseInsensitiveOption);
}

QString extractErrorSummary(const QString& output)
{
    static const QRegularExpression noise(
        R"(^(Unable to run job|q[a-z]+|ERROR): |job rejected: |^Exiting\.$|\.$)");
    QStringList lines;
    for (const QString& line : output.split('\n'))
        lines << line.trimmed().remove(noise);
    lines.removeAll(QString());
    return lines.mid(std::max<qsizetype>(lines.size() - 3, 0)).join("; ").left(600);
}

} // namespace

ReplyClassifier::ReplyClassifier(QString title, const QString& accepted, const QString& serverDown,
                                 const QString& harmless)
    : m_title(std::move(title)), m_accepted(accepted, QRegularExpression::MultilineOption),
      m_serverDown(makeCaseInsensitiveRegex(serverDown)), m_harmless(makeCaseInsensitiveRegex(harmless))
{
}

SubmitResult ReplyClassifier::classifySubmitReply(int status, const QString& reply) const
{
    static const QRegularExpression maybeAccepted = makeCaseInsensitiveRegex(
        "timed? ?out|reset by|broken pipe|end of file|premature end|(error|failed) (reading|receiving)|"
        "communication failure|internal library");
    static const QRegularExpression validId(R"(^\w[\w.@+\[\]-]*\z)");
    static const QRegularExpression missingProgram(
        R"(([\w.-]+)\W*(?:command |was )?(?:not found|No such file|$))");
    QStringList ids;
    for (const auto& match : m_accepted.globalMatch(reply))
        ids << (match.hasCaptured(u"id") ? match.captured("id") : match.captured(1));
    ids.removeDuplicates();
    if (status == 0 && ids.size() == 1 && ids.first().contains(validId))
        return {SubmitResult::Accepted, ids.first()};
    if (status == commandNotFoundStatus && ids.isEmpty())
        return {
            SubmitResult::Rejected, {}, makeNotFoundError(missingProgram.match(reply).captured(1), reply)};
    // Above 128, signals and PBS's own codes are indistinguishable; a scheduler that rejects a job prints a
    // message.
    const bool wasKilled = status == 124 || status == 137 || status == 143 || reply.trimmed().isEmpty();
    if (status == 0 || wasKilled || !ids.isEmpty() || reply.contains(maybeAccepted))
        return {SubmitResult::Indeterminate,
                {},
                {Error::Unreachable,
                 tr("%1 did not confirm whether it accepted the job.").arg(m_title),
                 {},
                 reply}};
    if (reply.contains(m_serverDown))
        return {SubmitResult::Rejected, {}, makeServerDownError(reply)};
    if (reply.contains(makeCaseInsensitiveRegex(
            "would exceed .*limit|Maximum number of jobs|Pending job threshold|jobs are allowed per user")))
        return {SubmitResult::Rejected,
                {},
                {Error::Failed, tr("%1 rejected the job: %2.").arg(m_title, extractErrorSummary(reply)),
                 tr("Your queue is full: you have reached the site’s limit on submitted jobs. Resubmit when "
                    "some have ended."),
                 reply}};
    return {SubmitResult::Rejected,
            {},
            {Error::Failed, tr("%1 rejected the job: %2.").arg(m_title, extractErrorSummary(reply)),
             tr("Change the request or the profile to meet the site’s rules, and submit it again."), reply}};
}

Result<> ReplyClassifier::check(const Reply& reply, const QString& program, bool isComplete) const
{
    static const QRegularExpression errorPattern =
        makeCaseInsensitiveRegex(R"(\b(error|cannot|can't|failed|denied|unable)\b)");
    // Job names in stdout may contain any text.
    const QString output = isComplete ? QString::fromUtf8(reply.err.right(8000)) : reply.combinedOutput();
    if (reply.status == commandNotFoundStatus)
        return std::unexpected(makeNotFoundError(program, output));
    if (output.contains(m_serverDown) && (reply.status != 0 || !isComplete))
        return std::unexpected(makeServerDownError(output));
    QStringList lines = output.split('\n', Qt::SkipEmptyParts);
    const bool hasHarmlessError =
        lines.removeIf([this](const QString& line) { return line.contains(m_harmless); }) > 0;
    const bool hasError = !lines.filter(errorPattern).isEmpty();
    if (reply.status == 0 ? isComplete || !hasError : hasHarmlessError && !hasError)
        return {};
    return fail(Error::Failed,
                lines.isEmpty() ? tr("%1 failed with status %2.").arg(program).arg(reply.status)
                                : tr("%1 failed: %2.").arg(program, extractErrorSummary(lines.join('\n'))),
                tr("Contact the site’s help desk if the error persists."), output);
}

Result<Listing> ReplyClassifier::checkListing(Listing listing, const Reply& reply,
                                              const QString& program) const
{
    return check(reply, program, !listing.jobs.empty()).transform([&] { return std::move(listing); });
}

QueryFor<void> ReplyClassifier::buildCheckedQuery(const Command& command) const
{
    return {command, [classifier = *this](const Reply& reply) {
                return classifier.check(reply, tr("The request to %1").arg(classifier.m_title), false);
            }};
}

Error ReplyClassifier::makeNotFoundError(const QString& program, const QString& output) const
{
    return {Error::Failed,
            tr("%1 does not seem to be installed on the host: “%2” was not found.").arg(m_title, program),
            tr("If it requires a module, load that in the profile’s shell set-up (connection.setup)."),
            output};
}

Error ReplyClassifier::makeServerDownError(const QString& output) const
{
    return {Error::Unreachable, tr("%1’s server does not respond.").arg(m_title),
            tr("It may be restarting or overloaded; try again later."), output};
}

} // namespace bd
