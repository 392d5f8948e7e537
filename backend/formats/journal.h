#pragma once

#include "backend/model/job_status.h"

#include <QHash>
#include <deque>
#include <vector>

namespace bd {

// One line of a job's .batchdeck/journal: a state transition of a range of tasks.
//   TIME FIRST COUNT WAS NOW HOST[,WORKER[,OFFSET,SIZE]] [SECONDS CODE TRIES CAUSE ERROR...]
// Each line has both states, so task counts can be updated from new lines alone.
struct JournalEntry {
    enum Cause { Exit, Timeout, Signal, Setup, Crash };

    double time = 0;
    int first = 0;
    int count = 0;
    // The previous state (WAS) and the new state (NOW).
    State was = State::Queued;
    State now = State::Queued;
    QString host;
    // Set when the tasks end.
    double seconds = 0;
    int exitCode = 0;
    int tries = 0;
    Cause cause = Exit;
    QString error; // a function's error message; for Signal, the scheduler's reason
    // Set for pool jobs.
    int worker = 0;
    qint64 offset = 0; // byte offset of the tasks' records in the worker's results
    qint64 size = 0;

    // Returns whether a rerun reused this result from a previous run.
    [[nodiscard]] bool isReusedResult() const { return was == State::Queued && now == State::Finished; }
    [[nodiscard]] bool hasSchedulerReason() const { return cause == Signal && !error.isEmpty(); }
    [[nodiscard]] bool covers(int task) const { return task >= first && task - first < count; }
    // Returns the failure reason, or an empty string if the tasks did not fail.
    [[nodiscard]] QString toDisplayString() const;
    [[nodiscard]] QByteArray encoded() const;
};

// Removes the first field and the `separator` after it from `text`, and returns the field.
QByteArrayView takeWord(QByteArrayView& text, char separator);

struct JournalChunk {
    std::vector<JournalEntry> entries;
    qint64 size = 0;      // bytes in complete lines; an incomplete last line is not consumed
    bool hasMore = false; // the journal continues beyond the requested range
};
// Parses the complete lines of `bytes`. Skips malformed lines, and lines with tasks outside 1..`total`.
JournalChunk parseJournal(QByteArrayView bytes, int total);

// The state and the latest journal entry of each task.
class TaskTable {
public:
    explicit TaskTable(int total = 0) : m_entryIndexByTask(size_t(total), -1) {}

    void add(const std::vector<JournalEntry>& entries);
    // After the job has ended, no task is reported as queued or running, regardless of the journal.
    void setJobState(State state) { m_jobState = state; }

    [[nodiscard]] int total() const { return int(m_entryIndexByTask.size()); }
    [[nodiscard]] State getState(int task) const;
    // Calls `visit(first, count, state)`, in task order, for each range of tasks that share an entry.
    template <typename Visit>
    void forEachRun(Visit visit) const
    {
        for (auto first = m_entryIndexByTask.begin(), last = first; first != m_entryIndexByTask.end();
             first = last) {
            last = std::find_if(first, m_entryIndexByTask.end(),
                                [entry = *first](int other) { return other != entry; });
            const int task = int(first - m_entryIndexByTask.begin()) + 1;
            visit(task, int(last - first), getState(task));
        }
    }
    [[nodiscard]] std::optional<JournalEntry> findEntry(int task) const;

private:
    // A compact JournalEntry, because a pool may have an entry for each of a million tasks.
    struct PackedEntry {
        double time;
        qint64 offset;
        quint32 errorOffset; // offset of a null-terminated string in m_errors
        float seconds;
        quint32 size;
        int first;
        int count;
        int worker;
        quint16 host;
        quint16 tries;
        qint16 exitCode;
        quint8 state;
        quint8 cause;
    };

    std::deque<PackedEntry> m_entries;
    QHash<QString, quint16> m_hostIndices;
    QStringList m_hosts;
    QByteArray m_errors{1, '\0'};
    std::vector<int> m_entryIndexByTask;
    State m_jobState = State::Running;
};

} // namespace bd
