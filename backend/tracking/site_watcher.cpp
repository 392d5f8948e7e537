#include "backend/tracking/site_watcher.h"
#include "backend/platform/memory.h"

#include <array>

namespace bd {

SiteWatcher::SiteWatcher(Backend& backend, const Site& site, const PollingOptions& options,
                         Prompter* backgroundPrompter, std::function<void(const SiteStatus&)> report)
    : m_tracker(backend, site), m_backgroundPrompter(backgroundPrompter), m_report(std::move(report)),
      m_pollingOptions(options), m_thread([this](const std::stop_token& stop) { run(stop); })
{
}

void SiteWatcher::pollNow(Prompter* prompter)
{
    if (prompter)
        m_prompter = prompter;
    m_pollRequested = true;
    m_waker.wake();
}

void SiteWatcher::setPollingOptions(const PollingOptions& options)
{
    const std::lock_guard lock(m_mutex);
    m_pollingOptions = options;
    m_waker.wake();
}

void SiteWatcher::run(const std::stop_token& stop)
{
    SiteStatus status{m_tracker.site()};
    std::array<pollfd, 1> watched{{{m_waker.fd(), POLLIN, 0}}};
    m_tracker.enableHistoryScans();
    do {
        m_waker.clear();
        std::unique_lock lock(m_mutex);
        m_tracker.setPollingOptions(m_pollingOptions);
        lock.unlock();
        Prompter* prompter = m_prompter.exchange(nullptr);
        if (m_pollRequested.exchange(false) || prompter)
            m_tracker.requestImmediatePoll();
        if (prompter && status.problem) {
            status.connecting = true;
            m_report(status);
        }
        if (steadyNow() < m_tracker.getNextPollTime())
            continue;
        const int previousPollCount = m_tracker.pollCount();
        const auto result = m_tracker.runDuePoll({prompter ? prompter : m_backgroundPrompter, stop});
        // Otherwise the process keeps the memory of the many small strings of a long queue listing.
        if (m_tracker.pollCount() != previousPollCount)
            trimHeap();
        const SiteStatus previous = std::exchange(
            status, {m_tracker.site(), result ? std::nullopt : std::optional(result.error()), false,
                     m_tracker.workerLimit(), m_tracker.ofOtherUsers(), m_tracker.warning()});
        if ((previous.connecting || previous.problem != status.problem ||
             m_tracker.pollCount() != previousPollCount) &&
            !stop.stop_requested())
            m_report(status);
    } while (waitFor(watched, m_tracker.getNextPollTime(), stop) != WaitResult::Stopped);
}

} // namespace bd
