#include "backend/launch/submit.h"

#include "backend/formats/job_file.h"
#include "backend/launch/job_script.h"
#include "backend/launch/prepare.h"
#include "backend/launch/submit_commands.h"
#include "backend/tracking/callbacks.h"
#include "backend/tracking/poll/poll.h"
#include "backend/tracking/rules/state_reconciliation.h"
#include "core/logging.h"
#include "core/random_token.h"

#include <QLockFile>
#include <future>

namespace bd {
namespace {

Job makeJob(const JobSpec& spec, const Site& site, qint64 number, const QString& token, qint64 now)
{
    const Profile& settings = spec.allocation.settings;
    const NativeScript* native = spec.getNativeScript();
    const auto* pooled = spec.execution.getIf<PooledExecution>();
    Job job{.origin = JobOrigin::Managed,
            .number = number,
            .site = site.key,
            .profile = settings.name,
            .status =
                {.name = spec.allocation.name,
                 .state = State::Submitting,
                 .submitted = now,
                 .timeLimit =
                     (native ? spec.effectiveSettings : settings).job.timeLimit.value_or(Seconds(0)).count(),
                 .cpus = pooled ? 0 : spec.allocation.cpus(),
                 .array = {spec.tasks.count()}},
            .token = token,
            .command = spec.displayCommand,
            .callbacks = encodeCallbacks(settings),
            .request = QString::fromUtf8(jobToYaml(spec.request)),
            .workdir = settings.job.workdir.isEmpty() ? spec.startDirectory : settings.job.workdir,
            .kind = spec.getKind(),
            .ranks = spec.allocation.ranks,
            .poolToken = pooled && pooled->pool ? pooled->pool->token : QString(),
            .hasReturnValues = spec.hasReturnValues,
            .elementCount = spec.allocation.elements,
            .isNativeScript = native != nullptr,
            .previousRuns = spec.previousRuns,
            .arrayIndices = spec.arrayIndices.toString()};
    if (native && !native->runDirectory.isEmpty())
        job.workdir = native->runDirectory;
    job.directory = jobDirectory::path(settings.scheduler.storage, job.label(), token);
    job.script = buildJobScript(spec, job.label(), job.directory);
    return job;
}

Result<Job> recordJob(Backend& backend, const JobSpec& spec, const Job* draft, const QString& token,
                      const std::function<void(Job&)>& adjust)
{
    const Site site = Site::of(spec.allocation.settings);
    return backend.jobs.add(
        site,
        [&](qint64 number) {
            Job job = makeJob(spec, site, number, token, backend.now());
            adjust(job);
            return job;
        },
        draft);
}

// An upload consumes its shell, so the shell for the submission starts concurrently.
Result<ShellLease> stageFilesAndAcquireShell(Backend& backend, const JobSpec& spec, const QString& token,
                                             const OperationContext& context)
{
    const ConnectionSettings& connection = spec.allocation.settings.connection;
    if (spec.files.empty())
        return backend.connections.shell(connection, context);
    auto uploadShell = backend.connections.shell(connection, context);
    if (!uploadShell)
        return uploadShell;
    std::stop_source submitShellStop;
    const std::stop_callback onStop(context.stop, [&submitShellStop] { submitShellStop.request_stop(); });
    auto submitShell = std::async(std::launch::async, [&] {
        return backend.connections.shell(connection, {nullptr, submitShellStop.get_token()});
    });
    if (auto staged = jobDirectory::stageFiles(std::move(*uploadShell), backend.connections.timeout, spec,
                                               token, context);
        !staged) {
        submitShellStop.request_stop();
        return fail(staged);
    }
    // On a server that allows one session, the second shell times out during a long upload.
    return submitShell.get().or_else(
        [&](const Error&) { return backend.connections.shell(connection, context); });
}

} // namespace

Result<Submission> submitJob(Backend& backend, const JobSpec& spec, const OperationContext& context,
                             const Job* draft)
{
    const Site site = Site::of(spec.allocation.settings);
    const QString token = generateToken();
    if (!spec.cancelReason.isEmpty()) {
        return recordJob(backend, spec, draft, token,
                         [&](Job& job) {
                             job.status.state = State::Cancelled;
                             job.status.reason = {spec.cancelReason, {}, StatusReason::DependencyFailure};
                             job.status.ended = job.status.submitted;
                             job.directory.clear();
                         })
            .transform(
                [&](const Job& job) { return Submission{.job = job, .notes = {spec.cancelReason + '.'}}; });
    }
    // Log in and upload first, so that an unreachable cluster leaves no unconfirmed job.
    auto shell = stageFilesAndAcquireShell(backend, spec, token, context);
    if (!shell)
        return fail(shell);

    QLockFile senderLock(backend.jobs.getSubmitLockPath(token));
    const auto job = recordJob(backend, spec, draft, token, [&](Job&) { senderLock.tryLock(); });
    if (!job)
        return fail(job);

    const auto reply = (*shell)->run(jobDirectory::buildUploadAndSubmitCommand(*job, spec),
                                     backend.connections.timeout, context.stop);
    shell->reset();
    const auto submitReply =
        reply.and_then([&](const Reply& received) { return jobDirectory::parseSubmitReply(received, *job); });
    SubmitResult submitResult;
    if (submitReply)
        submitResult = submitReply->submitRecord.parseResult(site.settings.scheduler);
    else
        submitResult = {reply && submitReply.error().kind == Error::Failed ? SubmitResult::Rejected
                                                                           : SubmitResult::Indeterminate,
                        {},
                        submitReply.error()};

    auto saved = backend.jobs.updateJobs(*job, [&](Job& current) {
        const bool hadNoId = current.status.id.isEmpty();
        applySubmitResult(current, submitResult, backend.now());
        if (hadNoId && current.status.state == State::Queued && spec.allocation.hold)
            current.status.state = State::Held;
        if (submitReply)
            current.directory = submitReply->directory;
    });
    senderLock.unlock();
    if (reply && submitResult.outcome == SubmitResult::Indeterminate && pollSite(backend, site, {}, context))
        saved = backend.jobs.reloadJob(*job);

    // If the store fails now, the submit record on the cluster still has the result.
    Submission submission{.job = getValueOr(saved, *job), .notes = spec.notes};
    if (submitResult.outcome == SubmitResult::Rejected) {
        submission.problem = submitResult.error;
        submission.wasRejected = true;
    } else if (submitResult.outcome == SubmitResult::Indeterminate && submission.job.status.id.isEmpty()) {
        submission.problem = {
            Error::Unreachable,
            tr("%1 %2 may or may not have been submitted.").arg(submitResult.error.message, job->label()),
            tr("Do not submit it again: the job list will show whether it was submitted."),
            submitResult.error.raw};
    }
    return submission;
}

Result<Submission> submitRequest(Backend& backend, const JobRequest& request, const OperationContext& context,
                                 const Job* draft)
{
    return backend.profiles.load(request.profile)
        .and_then([&](const Profile& profile) { return prepareJob(backend, profile, request, context); })
        .and_then([&](const JobSpec& spec) { return submitJob(backend, spec, context, draft); });
}

Result<Job> saveDraft(Backend& backend, const JobSpec& spec, const Job* replaced)
{
    return recordJob(backend, spec, replaced, generateToken(), [](Job& job) {
        job.status.state = State::Draft;
        job.status.reason = {tr("Not submitted yet"), tr("Release it to submit it.")};
        job.directory.clear();
    });
}

} // namespace bd
