#include "backend/services/actions/actions.h"

#include "backend/formats/job_file.h"
#include "backend/launch/submit.h"
#include "backend/services/actions/site_action.h"
#include "core/logging.h"

#include <QSet>

namespace bd {
namespace {

// Applies `action` to a job that was never submitted to a scheduler.
ActionOutcome applyToUnsubmittedJob(Backend& backend, const Action& action, const JobRef& job,
                                    const OperationContext& context)
{
    const bool isDraft = job->status.state == State::Draft;
    Result<> result;
    if (action.type == Action::Destroy) {
        result = backend.jobs.destroy({job}, backend.now());
    } else if (isDraft && action.type == Action::Release && action.tasks.isEmpty()) {
        result = parseStoredRequest(*job)
                     .and_then([&](const JobRequest& request) {
                         return submitRequest(backend, request, context, job.get());
                     })
                     .and_then([](const Submission& submission) {
                         return submission.problem ? std::unexpected(*submission.problem) : Result<>();
                     });
    } else if (!isDraft && action.type == Action::Cancel) {
        return {job, ActionOutcome::NoOp, {Error::Failed, tr("It had already ended: it is cancelled.")}};
    } else {
        result = fail(Error::Failed, tr("It has not been submitted."),
                      isDraft ? tr("Release it or destroy it.") : QString());
    }
    return {std::make_shared<const Job>(getValueOr(backend.jobs.reloadJob(*job), *job)),
            result ? ActionOutcome::Done : ActionOutcome::NotDone, result ? Error() : result.error()};
}

} // namespace

bool isActionApplicable(Action::Type action, const Job& job)
{
    const State state = job.status.state;
    const TaskCounts& tasks = job.status.array;
    if (job.isAnotherUsers())
        return false;
    switch (action) {
    case Action::Cancel:
        return isActive(state);
    case Action::Release:
        return state == State::Held || state == State::Draft || (isActive(state) && tasks.held > 0);
    case Action::Update:
        return isActive(state) && state != State::Finishing && !job.runsOnPool();
    case Action::Destroy:
        return job.isManaged() || !isActive(state);
    default:
        return !job.runsOnPool() &&
               (state == State::Queued ||
                (state == State::Running && !usesPool(job.kind) && tasks.waiting() > tasks.held));
    }
}

Result<> checkJobChanges(const JobChanges& changes)
{
    if (changes == JobChanges())
        return fail(Error::BadInput, tr("There is nothing to change."),
                    tr("Give a time limit, memory, CPUs, GPUs, a queue, an account or a name."));
    if (changes.name.size() > maxNameLength || changes.name != changes.name.simplified())
        return fail(
            Error::BadInput,
            tr("A name must have at most %1 characters, and no consecutive spaces.").arg(maxNameLength));
    return {};
}

bool shortensRunningJob(const JobChanges& changes, const JobList& jobs)
{
    const auto limit = changes.settings.job.timeLimit;
    return limit && std::ranges::any_of(jobs, [&](const JobRef& job) {
               const JobStatus& status = job->status;
               return status.started > 0 && isActive(status.state) &&
                      (status.timeLimit == 0 || limit->count() < status.timeLimit);
           });
}

std::vector<ActionOutcome> applyJobAction(Backend& backend, const Action& action, const JobList& jobs,
                                          const OperationContext& context)
{
    std::map<QString, std::vector<ActionOutcome>> bySite;
    std::vector<ActionOutcome> outcomes;
    QSet<qint64> keys;
    for (const JobRef& job : jobs) {
        if (keys.contains(job->key))
            continue;
        keys << job->key;
        if (job->isManaged() && job->directory.isEmpty())
            outcomes.push_back(applyToUnsubmittedJob(backend, action, job, context));
        else
            bySite[job->site].push_back({job});
    }
    // An unreachable cluster must not prevent the action on the other clusters.
    for (auto& [key, targets] : bySite) {
        auto done = backend.findSite(*targets.front().job).and_then([&](const Site& site) {
            return applySiteAction(backend, site, action, targets, context);
        });
        if (!done && action.type == Action::Destroy && done.error().kind != Error::Stopped)
            done.error().hint =
                (done.error().hint + ' ' +
                 tr("If the cluster no longer exists, Forget (bdeck destroy --forget) deletes only "
                    "the job’s record."))
                    .trimmed();
        for (ActionOutcome& target : targets) {
            if (!done && target.status == ActionOutcome::Done)
                target = {target.job, ActionOutcome::NotDone, done.error()};
            outcomes.push_back(target);
        }
    }
    return outcomes;
}

std::vector<ActionOutcome> forgetJobs(Backend& backend, const JobList& jobs)
{
    JobList stored = jobs;
    std::erase_if(stored, [](const JobRef& job) { return job->isAnotherUsers(); });
    // An active job would continue to be polled.
    const auto done = backend.jobs
                          .updateJobs(stored,
                                      [](Job& job) {
                                          if (isActive(job.status.state))
                                              job.status.state = State::Unknown;
                                      })
                          .and_then([&] { return backend.jobs.destroy(stored, backend.now()); });
    std::vector<ActionOutcome> outcomes;
    for (const JobRef& job : jobs) {
        const Result<> result =
            job->isAnotherUsers() ? fail(Error::Failed, tr("It is another user’s job.")) : done;
        outcomes.push_back(
            {job, result ? ActionOutcome::Done : ActionOutcome::NotDone, result ? Error() : result.error()});
    }
    return outcomes;
}

Result<> cancelJob(Backend& backend, const Job& job, const OperationContext& context)
{
    const ActionOutcome outcome =
        applyJobAction(backend, {Action::Cancel}, {std::make_shared<const Job>(job)}, context).front();
    return outcome.status == ActionOutcome::NotDone ? std::unexpected(outcome.error) : Result<>();
}

std::vector<Error> collectActionErrors(Action::Type action, const std::vector<ActionOutcome>& outcomes)
{
    QMap<QString, std::pair<Error, QStringList>> byCause;
    for (const ActionOutcome& outcome : outcomes) {
        if (outcome.status == ActionOutcome::Done)
            continue;
        auto& [error, labels] = byCause[outcome.error.message];
        error = outcome.error;
        labels << outcome.job->label();
    }
    std::vector<Error> problems;
    for (auto [error, labels] : byCause) {
        const QString jobLabels =
            labels.size() > 4 ? tr("%1 and %L2 more").arg(labels.mid(0, 3).join(", ")).arg(labels.size() - 3)
                              : labels.join(", ");
        const QString messageFormat =
            error.kind == Error::Unreachable ? tr("%1: possibly not %2. %3") : tr("%1: not %2. %3");
        error.message = messageFormat.arg(jobLabels, formatActionPastTense(action), error.message);
        problems.push_back(error);
    }
    return problems;
}

QString formatActionPastTense(Action::Type action)
{
    switch (action) {
    case Action::Cancel:
        return tr("cancelled");
    case Action::Hold:
        return tr("held");
    case Action::Release:
        return tr("released");
    case Action::Promote:
        return tr("promoted");
    case Action::Demote:
        return tr("demoted");
    case Action::Update:
        return tr("updated");
    case Action::Destroy:
        return tr("destroyed");
    }
    std::unreachable();
}

} // namespace bd
