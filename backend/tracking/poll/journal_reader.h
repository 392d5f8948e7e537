#pragma once

#include "backend/remote/command_batch.h"
#include "backend/results/journal_reading.h"
#include "backend/tracking/rules/task_job_state.h"
#include "core/logging.h"

namespace bd {

// Returns whether `result` is an error of the whole site. An unreadable file affects only its job, and must
// not fail the poll.
inline bool isSiteFailure(const Result<>& result)
{
    return !result && result.error().kind != Error::Failed;
}

// Reads the new journal entries of jobs and applies them. The jobs must outlive the call to readRemaining().
class JournalReader {
public:
    void add(CommandBatch& batch, Job& job)
    {
        if (!job.hasTasks())
            return;
        const auto query = buildJournalQuery(job, job.journalSize);
        batch.add(query.command, [this, &job, parse = query.parse](const Reply& reply) {
            const JournalChunk chunk = getValueOr(parse(reply));
            applyJournalEntries(job, chunk);
            if (chunk.hasMore)
                m_partiallyReadJobs.push_back(&job);
        });
    }

    // Reads the rest of each journal that did not fit in the batch. Call it after the batch has run.
    Result<> readRemaining(Backend& backend, const Site& site, const OperationContext& context)
    {
        for (Job* job : std::exchange(m_partiallyReadJobs, {})) {
            const auto applyChunk = [job](const JournalChunk& chunk) { applyJournalEntries(*job, chunk); };
            if (auto read = readJournal(backend, site, *job, job->journalSize, applyChunk, context);
                isSiteFailure(read))
                return read;
        }
        return {};
    }

private:
    std::vector<Job*> m_partiallyReadJobs;
};

} // namespace bd
