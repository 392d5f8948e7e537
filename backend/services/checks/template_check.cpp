#include "backend/services/checks/template_check.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/submit_commands.h"
#include "backend/profiles/fields.h"
#include "core/logging.h"

namespace bd {
namespace {

constexpr size_t maxRowsShown = 200;
constexpr qsizetype maxBytesShown = 100'000;

QString formatRows(const Listing& listing)
{
    QStringList lines;
    for (const QString& line : listing.unparsedLines)
        lines << tr("Not parsed: %1").arg(line);
    for (const JobStatus& row : std::span(listing.jobs).first(std::min(listing.jobs.size(), maxRowsShown))) {
        QStringList parts{row.id,         QString("%1 (%2)").arg(stateName(row.state), row.nativeState),
                          row.name,       row.user,
                          row.queue,      row.isArray() ? tr("%L1 tasks").arg(row.array.total) : QString(),
                          row.reason.text};
        parts.removeAll(QString());
        lines << parts.join(" · ");
    }
    return lines.isEmpty() ? tr("No jobs") : lines.join('\n');
}

class TemplateCheck {
public:
    TemplateCheck(Backend& backend, const Profile& profile, const OperationContext& context)
        : m_backend(backend), m_profile(withDefaults(profile)),
          m_scheduler(getScheduler(profile.scheduler.type)), m_context(context)
    {
    }

    std::vector<TemplateCheckStep> steps;

    Result<> checkList()
    {
        const Query query = m_scheduler.buildAllUsersQueueQuery(m_profile.scheduler);
        return runCommand(query.command, m_context).transform([&](const Reply& reply) {
            const auto listing = query.parse(reply);
            const bool isMissing =
                !m_job.status.id.isEmpty() && listing && !containsTestJob(buildUserQueueQuery().parse(reply));
            // Batchdeck's own command prints the first line.
            const QByteArray output =
                reply.out.mid(reply.out.indexOf('\n') + 1, maxBytesShown) + reply.err.left(maxBytesShown);
            steps.push_back({tr("List"), m_profile.scheduler.templates.list, QString::fromUtf8(output),
                             (isMissing ? tr("The job %1 is not in the list, or not under your user name.")
                                                  .arg(m_job.status.id) +
                                              '\n'
                                        : QString()) +
                                 (listing ? formatRows(*listing) : listing.error().message),
                             listing && listing->unparsedLines.isEmpty() && !isMissing &&
                                 !std::ranges::contains(listing->jobs, State::Unknown, &JobStatus::state)});
        });
    }

    Result<> checkSubmit()
    {
        Profile testProfile = m_profile;
        testProfile.job = {
            .queue = testProfile.job.queue, .account = testProfile.job.account, .timeLimit = Seconds(120)};
        testProfile.task = {};
        const auto before =
            runCommand(buildUserQueueQuery().command, m_context).and_then(buildUserQueueQuery().parse);
        if (!before)
            return fail(before);
        m_initialListing = *before;
        return buildJobSpec(testProfile, {"batchdeck-test", {"sleep", "30"}})
            .and_then([this](const JobSpec& spec) {
                m_job = jobDirectory::makeTestJob(spec);
                return runCommand(jobDirectory::buildUploadAndSubmitCommand(m_job, spec), m_context)
                    .and_then(
                        [this](const Reply& reply) { return jobDirectory::parseSubmitReply(reply, m_job); })
                    .transform([&](const jobDirectory::SubmitReply& submitReply) {
                        const SubmitResult submitResult =
                            submitReply.submitRecord.parseResult(m_profile.scheduler);
                        m_job.status.id = submitResult.id;
                        const QString indeterminateMessage =
                            tr("The id pattern does not match exactly one id in this output. If the job was "
                               "accepted, it ends automatically.");
                        steps.push_back({tr("Submit"),
                                         m_scheduler.buildDirectives(spec.allocation, m_job.directory)
                                             .join('\n')
                                             .mid(2)
                                             .replace("\n# ", "\n"),
                                         submitReply.submitRecord.reply,
                                         submitResult.outcome == SubmitResult::Accepted
                                             ? tr("The job’s id is %1").arg(submitResult.id)
                                         : submitResult.outcome == SubmitResult::Indeterminate
                                             ? indeterminateMessage
                                             : submitResult.error.message,
                                         submitResult.outcome == SubmitResult::Accepted});
                    });
            });
    }

    // Cancels the test job and removes its directory, even after a stop request.
    void cleanUp()
    {
        // An ID pattern that captures the wrong number must not cancel another job.
        const bool isListedBefore = containsTestJob(m_initialListing) ||
                                    m_initialListing.unparsedLines.join(' ').contains(m_job.status.id);
        if (!m_job.status.id.isEmpty() && isListedBefore) {
            steps.push_back(
                {tr("Cancel"),
                 m_profile.scheduler.templates.cancel,
                 {},
                 tr("Skipped: %1 was listed before the test job was submitted.").arg(m_job.status.id)});
        } else if (!m_job.status.id.isEmpty()) {
            const auto query =
                m_scheduler.buildActionQuery(m_profile.scheduler, Action::Cancel, {m_job.status.id}, {});
            const auto reply = runCommand(query.command, {});
            const auto cancelResult = reply.and_then(query.parse);
            steps.push_back(
                {tr("Cancel"), QString(m_profile.scheduler.templates.cancel).replace("{id}", m_job.status.id),
                 reply ? reply->combinedOutput() : QString(),
                 cancelResult ? tr("Accepted") : cancelResult.error().message, cancelResult.has_value()});
        }
        if (!m_job.directory.isEmpty())
            logIfFailed(runCommand({{"", remotePath(m_job.directory)}, loadShellScript("remove_tests")}, {}));
    }

private:
    [[nodiscard]] Query buildUserQueueQuery() const
    {
        return m_scheduler.buildQueueQuery(m_profile.scheduler);
    }

    [[nodiscard]] bool containsTestJob(const Result<Listing>& listing) const
    {
        return listing && std::ranges::contains(listing->jobs, m_job.status.id, &JobStatus::id);
    }

    Result<Reply> runCommand(const Command& command, const OperationContext& context)
    {
        return m_backend.connections.runOne(m_profile.connection, command, context);
    }

    Backend& m_backend;
    Profile m_profile;
    const Scheduler& m_scheduler;
    const OperationContext& m_context;
    Job m_job;
    Listing m_initialListing;
};

} // namespace

Result<std::vector<TemplateCheckStep>> checkTemplates(Backend& backend, const Profile& profile, bool withJob,
                                                      const OperationContext& context)
{
    const SchedulerTemplates templates = withDefaults(profile).scheduler.templates;
    if (templates.list.isEmpty() || (withJob && (templates.submit.isEmpty() || templates.cancel.isEmpty())))
        return fail(Error::BadInput, withJob ? tr("Set the submit, list and cancel commands first.")
                                             : tr("Set the list command first."));
    TemplateCheck check(backend, profile, context);
    const auto done =
        (withJob ? check.checkSubmit() : Result<>()).and_then([&] { return check.checkList(); });
    check.cleanUp();
    return done.transform([&] { return check.steps; });
}

} // namespace bd
