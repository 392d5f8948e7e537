#pragma once

#include "backend/tracking/tracker.h"

#include <atomic>
#include <thread>

namespace bd {

struct SiteStatus {
    Site site;
    std::optional<Error> problem; // of the latest poll
    bool connecting = true;       // no poll has returned yet, or a login is in progress
    int workerLimit = 0;
    std::shared_ptr<const JobList> ofOtherUsers; // null unless they were requested and have been received
    std::optional<Error> warning;                // of a successful poll
    bool paused = false;

    [[nodiscard]] bool isStale() const { return connecting || problem || paused; }
};

// Runs a site's tracker on a separate thread, so that a slow cluster does not delay the others.
class SiteWatcher {
public:
    // `report` is called on that thread after each poll. `backgroundPrompter` may be null.
    SiteWatcher(Backend& backend, const Site& site, const PollingOptions& options,
                Prompter* backgroundPrompter, std::function<void(const SiteStatus&)> report);

    // Requests a poll. With `prompter`, which must outlive the watcher, the poll may log in and prompt.
    void pollNow(Prompter* prompter = nullptr);
    void setPollingOptions(const PollingOptions& options);
    void requestStop() { m_thread.request_stop(); }

private:
    void run(const std::stop_token& stop);

    Tracker m_tracker;
    Prompter* m_backgroundPrompter;
    std::function<void(const SiteStatus&)> m_report;
    Waker m_waker;
    std::mutex m_mutex;
    PollingOptions m_pollingOptions; // guarded by m_mutex
    std::atomic<bool> m_pollRequested = false;
    std::atomic<Prompter*> m_prompter = nullptr;
    std::jthread m_thread;
};

} // namespace bd
