#pragma once

#include "backend/formats/journal.h"
#include "backend/store/backend.h"

// The format of a pool's task-output/results. Each record is a line "FIRST COUNT ERRORS OUTPUT VALUES",
// followed by that many bytes of errors, output and values. Each task's value is a line of JSON with a
// trailing comma, ready for use in an array. Only records that the journal references are valid.
namespace bd {

inline constexpr auto poolResultsFile = "task-output/results";

struct PoolRecord {
    int first = 0;
    int count = 0; // more than 1 only for very short function calls, which then share their logs
    QByteArrayView errors;
    QByteArrayView output;
    QByteArrayView values;
    bool isComplete = true;

    [[nodiscard]] bool covers(int task) const { return task >= first && task - first < count; }
    [[nodiscard]] QByteArrayView getValue(int task) const;
    // Returns a notice for the user if several tasks share the record's logs; otherwise empty.
    [[nodiscard]] QString formatSharedLogNotice() const;
    // Returns the record without the tasks before `task`.
    [[nodiscard]] PoolRecord from(int task) const;
};

// Parses the records in `bytes`. The last one may be truncated.
std::vector<PoolRecord> parsePoolRecords(QByteArrayView bytes);

// The records that the journal references, in task order.
class PoolResults {
public:
    // Reads up to `maxBytes` of the results file of `job`.
    [[nodiscard]] static Result<PoolResults> read(Backend& backend, const Job& job, const TaskTable& tasks,
                                                  qint64 maxBytes, const OperationContext& context);
    PoolResults() = default;
    PoolResults(QByteArray bytes, const TaskTable& tasks);

    // Whether the file is longer than the part that was read.
    [[nodiscard]] bool isTruncated() const { return m_isTruncated; }
    [[nodiscard]] const std::vector<PoolRecord>& records() const { return m_records; }
    // Returns the record that covers `task`, or null.
    [[nodiscard]] const PoolRecord* findRecord(int task) const;
    // Returns the value of `task`, which must have a record. Fast for consecutive tasks; not thread-safe.
    [[nodiscard]] QByteArrayView getValue(int task) const;

private:
    QByteArray m_bytes;
    std::vector<PoolRecord> m_records;
    mutable PoolRecord m_cursor; // starts at the most recently requested task
    bool m_isTruncated = false;
};

} // namespace bd
