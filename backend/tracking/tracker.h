#pragma once

#include "backend/tracking/poll/poll.h"

namespace bd {

// The user's polling settings.
struct PollingOptions {
    bool paused = false; // only requestImmediatePoll() causes a poll
    bool hidden = false; // the jobs are not visible, so the scheduler is polled less often
    bool includesOtherUsers = false;

    bool operator==(const PollingOptions&) const = default;
};

// Keeps one site's jobs up to date with little scheduler load: it decides when to query the scheduler, and
// when to read only the job records.
class Tracker {
public:
    Tracker(Backend& backend, Site site) : m_backend(backend), m_site(std::move(site)) {}

    // Polls the scheduler or reads the job records, if either is due.
    [[nodiscard]] Result<> runDuePoll(const OperationContext& context);
    [[nodiscard]] Deadline getNextPollTime() const;
    // Schedules a poll now, and further polls at increasing intervals. Call it after a user action.
    void requestImmediatePoll();
    void setPollingOptions(const PollingOptions& options);
    // Makes later polls also look for jobs that started and ended between polls.
    void enableHistoryScans() { m_nextHistoryScan = {}; }

    [[nodiscard]] const Site& site() const { return m_site; }
    [[nodiscard]] int workerLimit() const { return m_workerLimit; }
    [[nodiscard]] const std::optional<Error>& warning() const { return m_warning; }
    [[nodiscard]] int pollCount() const { return m_pollCount; }
    // Null unless all users' jobs are polled.
    [[nodiscard]] std::shared_ptr<const JobList> ofOtherUsers() const { return m_ofOtherUsers; }

private:
    [[nodiscard]] Milliseconds interval() const
    {
        return m_site.settings.scheduler.pollInterval.value_or(Seconds(30)) *
               (m_pollingOptions.hidden ? 4 : 1);
    }
    Result<PollReport> pollScheduler(const OperationContext& context);
    void scheduleExtraPoll();

    Backend& m_backend;
    Site m_site;
    PollingOptions m_pollingOptions;
    std::shared_ptr<const JobList> m_ofOtherUsers;
    std::optional<Error> m_warning;
    Deadline m_nextHistoryScan = Deadline::max();
    bool m_isPollForced = false; // poll even while paused
    Deadline m_lastPoll;
    Deadline m_nextPoll;
    Deadline m_nextRecordRead = Deadline::max();
    Deadline m_creditStartTime; // start of the period whose allowance of extra polls is unused
    Milliseconds m_pollInterval = m_site.descriptor().minPollInterval;
    Milliseconds m_recordInterval{};
    Milliseconds m_retryInterval{};
    bool m_recheck = true;
    bool m_isFastPolling = false;
    bool m_outcomeWasDue = false;
    int m_workerLimit = 0;
    int m_pollCount = 0;
};

} // namespace bd
