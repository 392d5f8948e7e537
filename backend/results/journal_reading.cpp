#include "backend/results/journal_reading.h"

#include "backend/formats/job_directory.h"

namespace bd {

QueryFor<JournalChunk> buildJournalQuery(const Job& job, qint64 offset)
{
    constexpr qint64 chunkSize = qint64(2) << 20;
    const auto query = buildLogQuery(
        {job.directory + '/' + jobDirectory::getInternalPath(jobDirectory::journalFile), offset, chunkSize});
    // The number of a driver's calls is not known in advance.
    const int total = job.partCount() > 0 ? job.partCount() : INT_MAX;
    return {query.command, [parse = query.parse, offset, total](const Reply& reply) {
                return parse(reply).transform([&](const LogChunk& logChunk) {
                    JournalChunk chunk =
                        logChunk.from == offset ? parseJournal(logChunk.bytes, total) : JournalChunk();
                    chunk.hasMore = chunk.size > 0 && logChunk.end() < logChunk.size;
                    return chunk;
                });
            }};
}

Result<> readJournal(Backend& backend, const Site& site, const Job& job, qint64 offset,
                     const std::function<void(const JournalChunk&)>& handleChunk,
                     const OperationContext& context)
{
    for (bool hasMore = true; hasMore;) {
        const auto chunk = backend.runQuery(site, buildJournalQuery(job, offset), context);
        if (!chunk)
            return fail(chunk);
        offset += chunk->size;
        hasMore = chunk->hasMore;
        handleChunk(*chunk);
    }
    return {};
}

Result<TaskTable> readTaskTable(Backend& backend, const Job& job, const OperationContext& context,
                                int maxTasks)
{
    TaskTable table(std::min(job.partCount(), maxTasks));
    const auto addChunk = [&table](const JournalChunk& chunk) { table.add(chunk.entries); };
    if (table.total() == 0)
        return table;
    return backend.findSite(job)
        .and_then([&](const Site& site) { return readJournal(backend, site, job, 0, addChunk, context); })
        .transform([&] { return std::move(table); });
}

} // namespace bd
