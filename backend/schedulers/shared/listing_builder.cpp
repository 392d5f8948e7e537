#include "backend/schedulers/shared/listing_builder.h"

#include <QRegularExpression>

namespace bd {
namespace {

constexpr qsizetype maxUnparsedLines = 20;

// Returns the lowest index in `ranges` and the task count.
std::pair<int, int> summarizeTaskRanges(const QString& ranges)
{
    std::optional<int> lowest;
    qint64 count = 0;
    for (const TaskRange& range : parseTaskRanges(ranges)) {
        count += range.count();
        lowest = std::min(lowest.value_or(range.first), range.first);
    }
    return {lowest.value_or(0), int(std::clamp<qint64>(count, 1, maxListedTasks))};
}

void extractNameTag(JobStatus& row)
{
    static const QRegularExpression tag(R"((?:^|\.)(job\d+-[a-z][a-z0-9]{11})$)");
    const auto match =
        row.workdir.isEmpty() && row.name.contains('-') ? tag.match(row.name) : QRegularExpressionMatch();
    if (!match.hasMatch())
        return;
    row.workdir = ListingBuilder::unknownStoragePrefix + match.captured(1);
    if (match.capturedStart() > 0)
        row.name.truncate(match.capturedStart());
}

} // namespace

void ListingBuilder::add(JobStatus row, const QString& tasks, qint64 priority)
{
    // The ID is passed back to the scheduler as an argument, so it must not be an option, a pattern or "all".
    static const QRegularExpression validId(R"(^(?!0+$)\w[\w.@+\[\]-]{0,200}\z)");
    if (!row.id.contains(validId))
        return skip(QString(row.id + ' ' + row.name + ' ' + row.nativeState));
    extractNameTag(row);
    if (row.state == State::Queued || row.state == State::Held)
        m_listing.pendingQueue.push_back({row.id, row.queue, row.state == State::Held, priority});
    if (tasks.isEmpty())
        return m_listing.jobs.push_back(std::move(row));

    const auto [first, count] = summarizeTaskRanges(tasks);
    setFirstTask(row, first);
    m_arrays.add(m_listing.jobs, std::move(row), count);
}

void ListingBuilder::skip(const QString& line)
{
    if (m_listing.unparsedLines.size() < maxUnparsedLines)
        m_listing.unparsedLines << line.left(200).simplified();
}

void ListingBuilder::skipUnparsedLines(const QStringList& lines)
{
    for (const QString& line : lines) {
        if (line.startsWith('<') || std::ranges::any_of(line, [](QChar c) { return c.isDigit(); }))
            skip(line);
    }
}

Listing ListingBuilder::finishByPriority()
{
    std::ranges::sort(m_listing.pendingQueue, {}, [](const PendingJob& pendingJob) {
        return std::tuple(-pendingJob.priority, pendingJob.id.size(), pendingJob.id);
    });
    return finish();
}

} // namespace bd
