#include "app/bdeck/invocation.h"

#include "backend/platform/terminal.h"
#include "backend/presentation/job_formatting.h"
#include "backend/services/job_lookup.h"
#include "backend/services/job_waiting.h"

namespace bd::cli {
namespace {

QString formatWaitProgress(const Job& job, qint64 now)
{
    QStringList parts{job.label() + ' ' + stateName(job.status.state), formatElapsedTime(job.status, now),
                      job.status.state == State::Held ? "bdeck release " + job.label()
                                                      : formatStatusReason(job, now),
                      tr("Ctrl-C stops waiting, but does not cancel the job")};
    parts.removeAll(QString());
    return parts.join(" · ");
}

} // namespace

Result<Profile> Invocation::loadProfile(const QString& name) const
{
    return backend.profiles.find(name).and_then([](const StoredProfile& stored) {
        printDiagnostic(stored.warning());
        return stored.profile;
    });
}

Result<JobList> Invocation::resolveJobs(const JobSelection& selection, bool isOffline)
{
    if (!selection.profile.isEmpty()) {
        if (const auto stored = backend.profiles.find(selection.profile))
            printDiagnostic(stored->warning());
    }
    return bd::resolveJobs(backend, selection.references, selection.profile, context(), isOffline);
}

Result<Job> Invocation::resolveJob(const JobSelection& selection)
{
    return resolveJobs(selection).transform([](const JobList& jobs) { return *jobs.front(); });
}

Result<Job> Invocation::waitForJob(const Job& job)
{
    hasWaited = true;
    WaitObserver observer{.onOutage = reportOutage};
    if (hasProgressLine())
        observer.onProgress = [this](const Job& current) {
            showProgress(formatWaitProgress(current, backend.now()));
        };
    return bd::waitForJob(backend, job, context(), observer);
}

Result<> Invocation::confirm(const QString& question)
{
    if (assumesYes)
        return {};
    if (!hasControllingTerminal())
        return fail(Error::BadInput, question, tr("Confirmation requires a terminal; add --yes."));
    if (!prompter.ask({Prompt::Confirm, {}, question}, {}))
        return fail(Error::Failed, tr("Nothing was changed."));
    return {};
}

} // namespace bd::cli
