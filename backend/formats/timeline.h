#pragma once

#include "backend/formats/journal.h"

namespace bd {

// The busy periods of each pool worker, and the slowest tasks. Memory use is independent of the task count.
class Timeline {
public:
    static constexpr int slotCount = 1024;

    struct Worker {
        QString host;
        std::vector<float> busy = std::vector<float>(slotCount); // busy seconds per slot
        qint64 tasksDone = 0;
        // The tasks that it is currently running.
        int tasksRunning = 0;
        double runningSince = 0;
    };

    // Creates rows for `workers` workers, including those that never get a task.
    explicit Timeline(int workers = 0);

    void add(const std::vector<JournalEntry>& entries);
    // Returns a copy in which running tasks count as busy until `time`.
    [[nodiscard]] Timeline extendedTo(double time) const;

    // Element 0 is worker 1.
    [[nodiscard]] const std::vector<Worker>& workers() const { return m_workers; }
    // Returns the time from the start of the first task to the latest event.
    [[nodiscard]] double seconds() const { return m_end - m_start; }
    // Returns the fraction of the interval `from`..`to` (seconds since the start) in which `worker` was busy.
    [[nodiscard]] double getBusyFraction(const Worker& worker, double from, double to) const;
    // Returns the slowest tasks, by descending duration.
    [[nodiscard]] const std::vector<JournalEntry>& slowest() const { return m_slowest; }

private:
    void addBusyInterval(Worker& worker, double from, double to);
    void extendTo(double time);

    std::vector<Worker> m_workers;
    std::vector<JournalEntry> m_slowest;
    double m_start = 0;
    double m_end = 0;
    double m_slotSeconds = 0.001;
};

} // namespace bd
