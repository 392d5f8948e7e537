#include "backend/tracking/tracker.h"

namespace bd {
namespace {

constexpr Milliseconds minRecordInterval(10);
constexpr Milliseconds defaultRecordInterval(1000);
constexpr Milliseconds idleRecordInterval(10000); // while every job waits in a cluster's queue
constexpr Milliseconds minRetryInterval(1000);
constexpr Milliseconds maxRetryInterval(60000);
// Jobs that end in quick succession get a burst of extra polls, then two per minute.
constexpr Milliseconds extraPollCost(30000);
constexpr int extraPollBurst = 10;
constexpr Seconds historyScanInterval(300);

} // namespace

Deadline Tracker::getNextPollTime() const
{
    return m_pollingOptions.paused && !m_isPollForced ? Deadline::max()
                                                      : std::min(m_nextPoll, m_nextRecordRead);
}

void Tracker::requestImmediatePoll()
{
    m_nextPoll = steadyNow();
    m_isFastPolling = m_isPollForced = true;
    m_pollInterval = m_site.descriptor().minPollInterval;
    m_recordInterval = minRecordInterval;
}

void Tracker::setPollingOptions(const PollingOptions& options)
{
    const PollingOptions previous = std::exchange(m_pollingOptions, options);
    if ((options.includesOtherUsers && !previous.includesOtherUsers) || (previous.paused && !options.paused))
        m_nextPoll = steadyNow();
    else if (previous.hidden && !options.hidden)
        m_nextPoll = std::min(m_nextPoll, m_lastPoll + interval());
    if (!options.includesOtherUsers)
        m_ofOtherUsers.reset();
}

void Tracker::scheduleExtraPoll()
{
    const SchedulerDescriptor& descriptor = m_site.descriptor();
    m_creditStartTime = std::max(m_creditStartTime, steadyNow() - extraPollBurst * extraPollCost);
    m_nextPoll =
        std::min(m_nextPoll, descriptor.isPollingFree ? steadyNow() : m_creditStartTime + extraPollCost);
    m_creditStartTime = std::min(m_creditStartTime + extraPollCost, steadyNow());
    m_pollInterval = descriptor.minPollInterval;
    m_isFastPolling = false;
}

Result<PollReport> Tracker::pollScheduler(const OperationContext& context)
{
    // A history scan may be slow, so it is deferred until the queue has been read once.
    const bool isHistoryScanDue = steadyNow() >= m_nextHistoryScan;
    const PollOptions options{m_recheck, isHistoryScanDue && !m_recheck, m_pollingOptions.includesOtherUsers};
    m_isPollForced = false;
    ++m_pollCount;
    auto report = pollSite(m_backend, m_site, options, context);
    if (!report)
        return report;
    m_recheck = false;
    m_site.polledAt = m_backend.now();
    m_lastPoll = steadyNow();
    m_workerLimit = report->workerLimit;
    m_warning = report->warning;
    if (options.includesOtherUsers)
        m_ofOtherUsers = std::make_shared<const JobList>(std::move(report->ofOtherUsers));
    if (options.scanHistory)
        m_nextHistoryScan =
            makeDeadline(m_site.descriptor().isPollingFree ? Seconds(10) : historyScanInterval);
    const bool expectsChanges = report->outcomeIsDue || (m_isFastPolling && report->hasActiveManagedJobs);
    m_pollInterval = expectsChanges ? std::min(m_pollInterval, interval()) : interval();
    m_nextPoll = makeDeadline(isHistoryScanDue && !options.scanHistory
                                  ? std::min<Milliseconds>(m_pollInterval, Seconds(1))
                                  : m_pollInterval);
    m_pollInterval *= 3;
    return report;
}

Result<> Tracker::runDuePoll(const OperationContext& context)
{
    const Deadline startTime = steadyNow();
    const bool isPollDue = startTime >= m_nextPoll;
    if (startTime < getNextPollTime())
        return {};
    const auto report = isPollDue ? pollScheduler(context) : pollRecords(m_backend, m_site, context);
    if (!report) {
        m_retryInterval = std::clamp(m_retryInterval * 2, minRetryInterval, maxRetryInterval);
        m_nextPoll = makeDeadline(m_retryInterval);
        m_nextRecordRead = Deadline::max();
        m_recheck = true;
        return fail(report);
    }
    m_retryInterval = {};
    // Another process may have observed the exit first.
    if (report->hasChanges || (!isPollDue && report->outcomeIsDue && !m_outcomeWasDue))
        scheduleExtraPoll();
    m_outcomeWasDue = report->outcomeIsDue;

    // Detect the end of short jobs quickly, but read a slow disk or connection less often.
    const bool isIdle = !report->hasStartedManagedJobs && !m_site.descriptor().isPollingFree &&
                        m_recordInterval >= defaultRecordInterval;
    m_recordInterval = isIdle
                           ? std::min(m_recordInterval * 21 / 20, idleRecordInterval)
                           : std::clamp(m_recordInterval * 5 / 4, minRecordInterval, defaultRecordInterval);
    const auto elapsed = std::chrono::duration_cast<Milliseconds>(steadyNow() - startTime);
    const Milliseconds recordDelay =
        std::max(m_recordInterval, isPollDue ? Milliseconds() : std::min(elapsed * 4, interval()));
    m_nextRecordRead = report->hasActiveManagedJobs ? makeDeadline(recordDelay) : Deadline::max();
    return {};
}

} // namespace bd
