#include "backend/model/array_indices.h"

#include <QRegularExpression>
#include <numeric>
#include <set>

namespace bd {

ArrayIndices::ArrayIndices(const std::vector<int>& indices)
{
    for (const int index : indices) {
        TaskRange* range = m_ranges.empty() ? nullptr : &m_ranges.back();
        if (range && (range->first == range->last || index - range->last == range->step))
            *range = {range->first, index, index - range->last};
        else
            m_ranges.push_back({index, index});
    }
}

Result<ArrayIndices> ArrayIndices::parse(const QString& text, int maxCount)
{
    static const QRegularExpression wholeSpec(R"(^\s*\[?([^\[\]%]+)(?:%\d+)?\]?(?:%\d+)?\s*$)");
    static const QRegularExpression oneRange(R"(^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?$)");
    std::set<int> indices;
    for (const QString& part : wholeSpec.match(text).captured(1).split(',')) {
        const auto match = oneRange.match(part.trimmed());
        const int first = match.captured(1).toInt();
        const int last = match.hasCaptured(2) ? match.captured(2).toInt() : first;
        if (!match.hasMatch() || last < first)
            return fail(Error::BadInput,
                        tr("The array “%1” is not a list of indices and ranges.").arg(text.left(80)),
                        tr("For example: 0-9, 1-99:2 or 3,7-9. Append %4 to run four tasks at a time."));
        const int step = std::max(match.captured(3).toInt(), 1);
        for (int index = first; index <= last && std::ssize(indices) <= maxCount; index += step)
            indices.insert(index);
    }
    if (std::ssize(indices) > maxCount)
        return fail(Error::BadInput, tr("The array has more tasks than the limit of %L1.").arg(maxCount),
                    tr("Split it over several jobs."));
    return ArrayIndices(std::vector(indices.begin(), indices.end()));
}

int ArrayIndices::count() const
{
    return std::transform_reduce(m_ranges.begin(), m_ranges.end(), 0, std::plus(),
                                 std::mem_fn(&TaskRange::count));
}

int ArrayIndices::getIndex(int task) const
{
    int offset = task - 1;
    for (const TaskRange& range : m_ranges) {
        if (offset < range.count())
            return range.first + offset * range.step;
        offset -= range.count();
    }
    return task;
}

int ArrayIndices::findTask(int index) const
{
    int firstTask = 1;
    for (const TaskRange& range : m_ranges) {
        if (index >= range.first && index <= range.last && (index - range.first) % range.step == 0)
            return firstTask + (index - range.first) / range.step;
        firstTask += range.count();
    }
    return isEmpty() ? index : 0;
}

std::vector<int> ArrayIndices::toList() const
{
    std::vector<int> indices;
    for (const TaskRange& range : m_ranges) {
        for (int index = range.first; index <= range.last; index += range.step)
            indices.push_back(index);
    }
    return indices;
}

QString ArrayIndices::toString() const
{
    QStringList parts;
    std::ranges::transform(m_ranges, std::back_inserter(parts), formatTaskRange);
    return parts.join(',');
}

TaskRange ArrayIndices::getCoveringRange() const
{
    const int first = m_ranges.front().first;
    int step = 0;
    for (const int index : toList())
        step = std::gcd(step, index - first);
    return {first, m_ranges.back().last, std::max(step, 1)};
}

QString formatTaskRange(const TaskRange& range)
{
    if (range.first == range.last)
        return QString::number(range.first);
    const QString bounds = QString("%1-%2").arg(range.first).arg(range.last);
    return range.step == 1 ? bounds : QString("%1:%2").arg(bounds).arg(range.step);
}

} // namespace bd
