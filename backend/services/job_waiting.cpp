#include "backend/services/job_waiting.h"

#include "backend/formats/job_directory.h"
#include "backend/platform/file_watcher.h"
#include "backend/tracking/callbacks.h"
#include "backend/tracking/tracker.h"

namespace bd {
namespace {

// A laptop may change networks, or a controller restart, during a long wait.
constexpr Seconds reconnectTimeout(600);

// The local file that is written when the job ends; empty if there is none. direct.sh touches the receipt,
// and a job on an open pool writes its record.
QString getExitMarkerPath(const Job& job, const Site& site)
{
    if (!job.isManaged() || !site.settings.connection.isLocal() || !site.descriptor().runsOnHost)
        return {};
    return jobDirectory::getControlDirectory(job) + (job.runsOnPool() ? "/record" : "/receipt");
}

} // namespace

Result<Job> waitForJob(Backend& backend, Job job, OperationContext context, const WaitObserver& observer)
{
    if (job.isAnotherUsers())
        return fail(Error::BadInput,
                    tr("%1 is another user’s job, which Batchdeck does not track.").arg(job.label()));
    const auto site = backend.findSite(job);
    if (!site)
        return fail(site);
    Tracker tracker(backend, *site);
    tracker.requestImmediatePoll();
    FileWatcher exitWatcher(getExitMarkerPath(job, *site));
    std::optional<Deadline> lastContact;
    bool isInOutage = false;
    while (true) {
        const bool isPollDue = steadyNow() >= tracker.getNextPollTime() && !isTerminalState(job.status.state);
        auto current = (isPollDue ? tracker.runDuePoll(context) : Result<>()).and_then([&] {
            return backend.jobs.reloadJob(job);
        });
        if (current && observer.onUpdate && (isPollDue || !isInOutage))
            current = observer.onUpdate(*current, *site).and_then([&] { return current; });
        context.prompter = nullptr; // the user may be away when the link drops hours later

        if (current && !isActive(current->status.state))
            return current;
        if (!current && (current.error().kind != Error::Unreachable || !lastContact ||
                         steadyNow() > *lastContact + reconnectTimeout))
            return current;
        if (!current && !std::exchange(isInOutage, true) && observer.onOutage)
            observer.onOutage(current.error());
        if (current && isPollDue) {
            lastContact = steadyNow();
            isInOutage = false;
        }
        if (!job.callbacks.isEmpty() && current && (isPollDue || current->revision != job.revision))
            startDueCallbacks(backend.jobs);
        job = current.value_or(job);
        if (observer.onProgress)
            observer.onProgress(job);
        const bool needsEveryPoll =
            !exitWatcher.isWatching() || observer.onUpdate || observer.onProgress || !job.callbacks.isEmpty();
        if (exitWatcher.waitForWrite(std::min(needsEveryPoll ? tracker.getNextPollTime() : Deadline::max(),
                                              makeDeadline(Seconds(1)))))
            tracker.requestImmediatePoll();
    }
}

} // namespace bd
