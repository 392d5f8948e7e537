#pragma once

#include "backend/model/task_ranges.h"
#include "core/result.h"

namespace bd {

// The scheduler's indices of an array that a job script defines, in ascending order. Batchdeck numbers tasks
// from 1, and shows users the index. An empty object maps each task number to itself.
class ArrayIndices {
public:
    ArrayIndices() = default;
    // `ranges` is a result of toString().
    explicit ArrayIndices(const QString& ranges) : m_ranges(parseTaskRanges(ranges)) {}
    // `indices` is sorted, and has no duplicates.
    explicit ArrayIndices(const std::vector<int>& indices);
    // Parses `text` such as 0-9:2,20 or [0-3], ignoring a %LIMIT. Fails for other text, or for more than
    // `maxCount` indices.
    [[nodiscard]] static Result<ArrayIndices> parse(const QString& text, int maxCount);

    [[nodiscard]] bool isEmpty() const { return m_ranges.empty(); }
    [[nodiscard]] int count() const;
    [[nodiscard]] const std::vector<TaskRange>& ranges() const { return m_ranges; }
    [[nodiscard]] int getIndex(int task) const;
    // Returns the task number of `index`, or 0 if no task has that index.
    [[nodiscard]] int findTask(int index) const;
    [[nodiscard]] std::vector<int> toList() const;
    [[nodiscard]] QString toString() const;
    // Returns the smallest single range that contains every index. The object must not be empty.
    [[nodiscard]] TaskRange getCoveringRange() const;

private:
    std::vector<TaskRange> m_ranges;
};

// Formats `range` as FIRST, FIRST-LAST or FIRST-LAST:STEP.
QString formatTaskRange(const TaskRange& range);

} // namespace bd
