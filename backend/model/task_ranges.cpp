#include "backend/model/task_ranges.h"

#include "core/result.h"

#include <QRegularExpression>

namespace bd {

std::vector<TaskRange> parseTaskRanges(const QString& text)
{
    static const QRegularExpression range(R"((\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?)");
    std::vector<TaskRange> ranges;
    for (const auto& match : range.globalMatch(text.section('%', 0, 0))) {
        const int first = match.capturedView(1).toInt();
        ranges.push_back({first, std::max(match.capturedView(2).toInt(), first),
                          std::max(match.capturedView(3).toInt(), 1)});
    }
    return ranges;
}

void setFirstTask(JobStatus& row, int task)
{
    row.firstTask = task;
    if (row.state == State::Failed && row.exitCode)
        row.reason.text = tr("Task %1: %2").arg(task).arg(row.reason.text);
}

void ArrayMerger::add(std::vector<JobStatus>& jobs, JobStatus row, int count)
{
    if (!m_indexById.contains(row.id)) {
        m_indexById.insert(row.id, jobs.size());
        jobs.emplace_back();
    }
    JobStatus& array = jobs[m_indexById[row.id]];
    addToArray(array, std::move(row), std::min(count, maxListedTasks - array.array.total));
}

} // namespace bd
