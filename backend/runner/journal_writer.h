#pragma once

#include "work_description.h"

#include <deque>

namespace runner {

// Writes a job's journal, results and values. A result is committed by its journal line, which is written
// last, so a partial write after a crash is harmless.
class JournalWriter {
public:
    explicit JournalWriter(const WorkDescription& work);

    // Recovers the state of an earlier attempt or run from its files. Returns the tasks that are still to
    // run.
    std::vector<Range> resume();

    // `workerId` is "HOST,WORKER", and `time` is a value of now().
    void recordStarted(const std::string& workerId, Range tasks, double time);
    // `outcome` is a frame of a worker's Report.
    void recordEnded(const std::string& workerId, Frame outcome, double time);
    void recordInterrupted(const std::string& workerId, Range tasks);

    // Writes the entries whose commit delay has passed. Rate-limited.
    void writeDue();
    // Writes all entries. With `wasStopped`, results within the commit delay are recorded as interrupted.
    void writeAll(bool wasStopped);

    [[nodiscard]] bool hasFailures() const { return m_hasFailures; }

private:
    struct Entry {
        std::string workerId;
        const char* previousState;
        Frame frame; // its kind is the new state
        double time;
        double arrivalTime;
    };
    void add(Entry entry);
    void write(double maxArrivalTime);
    void resumeValues(const std::vector<Range>& remaining) const;

    const WorkDescription& m_work;
    // A scheduler signals processes one by one, so a task may die of a stop signal that has not arrived here
    // yet.
    double m_commitDelaySeconds = getEnvironmentVariable("BATCHDECK_DIRECT_ID").empty() ? 0.1 : 0;
    double m_epochOffset; // offset from now() to Unix time
    std::deque<Entry> m_unwritten;
    size_t m_unwrittenSize = 0;
    int64_t m_resultsSize;
    std::map<std::string, std::string> m_lastRecords; // ",OFFSET,SIZE", by worker ID
    double m_nextWrite = 0;
    bool m_hasFailures = false;
};

} // namespace runner
