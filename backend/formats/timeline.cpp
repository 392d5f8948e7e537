#include "backend/formats/timeline.h"

namespace bd {
namespace {

constexpr size_t maxSlowestCount = 20;
constexpr double minSlowTaskSeconds = 0.02; // faster tasks are timed only in batches
constexpr int maxWorkersShown = 10'000;

// Calls `visit(slot, seconds)` for each slot that the interval `from`..`to` overlaps.
template <typename Visit>
void forEachSlot(double from, double to, double slotSeconds, Visit visit)
{
    for (int slot = int(std::max(from, 0.0) / slotSeconds);
         slot < Timeline::slotCount && slot * slotSeconds < to; ++slot)
        visit(slot, std::min(to, (slot + 1) * slotSeconds) - std::max(from, slot * slotSeconds));
}

} // namespace

Timeline::Timeline(int workers) : m_workers(size_t(std::clamp(workers, 0, maxWorkersShown))) {}

void Timeline::add(const std::vector<JournalEntry>& entries)
{
    for (const JournalEntry& entry : entries) {
        if (entry.worker < 1 || entry.worker > maxWorkersShown || entry.isReusedResult() ||
            !(entry.time < 1e11))
            continue;
        m_workers.resize(std::max(m_workers.size(), size_t(entry.worker)));
        Worker& worker = m_workers[entry.worker - 1];
        worker.host = entry.host;
        extendTo(entry.time);
        if (entry.now == State::Running) {
            worker.tasksRunning = entry.count;
            worker.runningSince = entry.time;
            continue;
        }
        worker.tasksRunning -= entry.count;
        // The entry of a stopped task has no duration.
        const bool wasStopped = entry.cause == JournalEntry::Signal;
        addBusyInterval(worker, wasStopped ? worker.runningSince : entry.time - entry.seconds, entry.time);
        worker.runningSince = std::max(worker.runningSince, entry.time);
        worker.tasksDone += isTerminalState(entry.now) && !wasStopped ? entry.count : 0;
        if (entry.count == 1 &&
            entry.seconds >
                (m_slowest.size() < maxSlowestCount ? minSlowTaskSeconds : m_slowest.back().seconds)) {
            m_slowest.insert(
                std::ranges::upper_bound(m_slowest, entry.seconds, std::greater(), &JournalEntry::seconds),
                entry);
            m_slowest.resize(std::min(m_slowest.size(), maxSlowestCount));
        }
    }
}

Timeline Timeline::extendedTo(double time) const
{
    Timeline extended = *this;
    if (m_start > 0)
        extended.extendTo(time);
    for (Worker& worker : extended.m_workers) {
        if (worker.tasksRunning > 0)
            extended.addBusyInterval(worker, worker.runningSince, extended.m_end);
    }
    return extended;
}

// Merges adjacent slots in pairs until `time` fits.
void Timeline::extendTo(double time)
{
    m_start = m_start == 0 ? time : m_start;
    m_end = std::max(m_end, time);
    for (; seconds() > m_slotSeconds * slotCount; m_slotSeconds *= 2) {
        for (Worker& worker : m_workers) {
            for (int slot = 0; slot < slotCount; ++slot)
                worker.busy[slot] =
                    slot < slotCount / 2 ? worker.busy[2 * slot] + worker.busy[2 * slot + 1] : 0;
        }
    }
}

void Timeline::addBusyInterval(Worker& worker, double from, double to)
{
    forEachSlot(from - m_start, to - m_start, m_slotSeconds,
                [&](int slot, double seconds) { worker.busy[slot] += float(seconds); });
}

double Timeline::getBusyFraction(const Worker& worker, double from, double to) const
{
    double busy = 0;
    forEachSlot(from, to, m_slotSeconds, [&](int slot, double overlap) {
        // The last slot is only partly filled.
        busy +=
            worker.busy[slot] * overlap / std::clamp(seconds() - slot * m_slotSeconds, 1e-9, m_slotSeconds);
    });
    return to > from ? std::min(busy / (to - from), 1.0) : 0;
}

} // namespace bd
