#pragma once

#include "backend/model/job_status.h"

#include <QHash>

// Merges the many rows in which a scheduler lists an array into one.
namespace bd {

inline constexpr int maxListedTasks = 10'000'000;

struct TaskRange {
    int first = 0;
    int last = 0;
    int step = 1;

    [[nodiscard]] int count() const { return (last - first) / step + 1; }
};
// Parses `text` such as 1-9:2,20%4, ignoring the %LIMIT.
std::vector<TaskRange> parseTaskRanges(const QString& text);

// Sets `row.firstTask`. If the task failed with an exit code, also prefixes the reason with its number.
void setFirstTask(JobStatus& row, int task);

class ArrayMerger {
public:
    // Adds `row`, which represents `count` tasks, to the array with the same ID in `jobs`; appends the array
    // if it is new.
    void add(std::vector<JobStatus>& jobs, JobStatus row, int count);

private:
    QHash<QString, size_t> m_indexById;
};

} // namespace bd
