#include "backend/results/pool_results.h"

#include "backend/platform/memory.h"

namespace bd {

PoolRecord PoolRecord::from(int task) const
{
    if (task == first)
        return *this;
    PoolRecord rest{task, first + count - task, {}, {}, values};
    for (int skipped = first; skipped < task && !rest.values.isEmpty(); ++skipped)
        takeWord(rest.values, '\n');
    return rest;
}

QString PoolRecord::formatSharedLogNotice() const
{
    if (count == 1 || output.size() + errors.size() == 0)
        return {};
    return tr("The tasks %L1 to %L2 ran as one chunk, and one of them printed:")
        .arg(first)
        .arg(first + count - 1);
}

QByteArrayView PoolRecord::getValue(int task) const
{
    QByteArrayView rest = from(task).values;
    const QByteArrayView line = takeWord(rest, '\n');
    return line.endsWith(',') ? line.chopped(1) : line;
}

std::vector<PoolRecord> parsePoolRecords(QByteArrayView bytes)
{
    std::vector<PoolRecord> records;
    while (bytes.contains('\n')) {
        QByteArrayView header = takeWord(bytes, '\n');
        PoolRecord record{takeWord(header, ' ').toInt(), takeWord(header, ' ').toInt()};
        if (record.first < 1 || record.count < 1 || record.count > INT_MAX - record.first)
            break;
        for (QByteArrayView* part : {&record.errors, &record.output, &record.values}) {
            const qint64 size = takeWord(header, ' ').toLongLong();
            *part = bytes.first(std::clamp<qint64>(size, 0, bytes.size()));
            bytes = bytes.sliced(part->size());
            record.isComplete &= part->size() == size;
        }
        records.push_back(record);
    }
    return records;
}

Result<PoolResults> PoolResults::read(Backend& backend, const Job& job, const TaskTable& tasks,
                                      qint64 maxBytes, const OperationContext& context)
{
    // Pages are committed only when used, so reserving the maximum is cheap and avoids reallocation.
    QByteArray bytes;
    bytes.reserve(maxBytes + 1);
    // A fault for each small page would take a third of the time.
    adviseHugePages({bytes.data(), size_t(maxBytes)});
    // cat writes much larger blocks than head.
    const Command command{
        {remotePath(job.directory + '/' + poolResultsFile), QString::number(maxBytes + 1)},
        R"sh([ -e "$1" ] || exit 0; if [ "$(wc -c <"$1")" -lt "$2" ]; then cat "$1"; else head -c "$2" "$1"; fi)sh"};
    return backend.findSite(job)
        .and_then([&](const Site& site) {
            return backend.connections.stream(
                site.settings.connection, command, [&](const QByteArray& chunk) { bytes += chunk; }, context);
        })
        .and_then([&](const Reply& reply) -> Result<PoolResults> {
            if (reply.status != 0)
                return fail(Error::Failed, tr("The results of %1 cannot be read.").arg(job.label()), {},
                            reply.combinedOutput());
            PoolResults results(std::move(bytes), tasks);
            results.m_isTruncated = results.m_bytes.size() > maxBytes;
            return results;
        });
}

PoolResults::PoolResults(QByteArray bytes, const TaskTable& tasks) : m_bytes(std::move(bytes))
{
    tasks.forEachRun([&](int first, int count, State) {
        const auto entry = tasks.findEntry(first);
        if (!entry || entry->offset < 0 || entry->size <= 0 || entry->offset >= m_bytes.size())
            return;
        const QByteArrayView rest = QByteArrayView(m_bytes).sliced(entry->offset);
        for (const PoolRecord& record :
             parsePoolRecords(rest.first(std::min<qint64>(entry->size, rest.size())))) {
            const int start = std::max(record.first, first);
            const int end = std::min(record.first + record.count, first + count);
            if (!record.isComplete || start >= end)
                continue;
            PoolRecord& part = m_records.emplace_back(record.from(start));
            if (end - start < part.count)
                part.values.chop(part.from(end).values.size());
            part.count = end - start;
        }
    });
}

QByteArrayView PoolResults::getValue(int task) const
{
    m_cursor = (m_cursor.covers(task) ? m_cursor : *findRecord(task)).from(task);
    return m_cursor.getValue(task);
}

const PoolRecord* PoolResults::findRecord(int task) const
{
    const auto next = std::ranges::upper_bound(m_records, task, {}, &PoolRecord::first);
    return next != m_records.begin() && std::prev(next)->covers(task) ? &*std::prev(next) : nullptr;
}

} // namespace bd
