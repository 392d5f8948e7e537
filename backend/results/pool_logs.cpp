#include "backend/results/pool_logs.h"

#include "backend/results/journal_reading.h"
#include "backend/results/pool_results.h"

namespace bd {

Result<> readPoolLogs(Backend& backend, const Site& site, const Job& job, std::optional<int> task,
                      const std::function<void(LogKind, const QByteArray&)>& handleChunk,
                      const OperationContext& context)
{
    const auto table = readTaskTable(backend, job, context);
    if (!table)
        return fail(table);
    const auto emitLogs = [&](const std::vector<PoolRecord>& records) {
        for (const PoolRecord& record : records) {
            if (const QString notice =
                    task && record.covers(*task) ? record.formatSharedLogNotice() : QString();
                !notice.isEmpty())
                handleChunk(ErrorLog, notice.toUtf8() + '\n');
            for (const auto& [kind, text] :
                 {std::pair(OutputLog, record.output), {ErrorLog, record.errors}}) {
                if (!text.isEmpty() && record.covers(task.value_or(record.first)))
                    handleChunk(kind, text.toByteArray());
            }
        }
    };
    if (task) {
        const JournalEntry entry = table->findEntry(*task).value_or(JournalEntry());
        return backend
            .runQuery(site, buildLogQuery({job.directory + '/' + poolResultsFile, entry.offset, entry.size}),
                      context)
            .transform([&](const LogChunk& chunk) { emitLogs(parsePoolRecords(chunk.bytes)); });
    }
    return PoolResults::read(backend, job, *table, RemoteShell::replyLimit, context)
        .and_then([&](const PoolResults& results) -> Result<> {
            emitLogs(results.records());
            if (results.isTruncated())
                return fail(Error::Failed, tr("The logs of %1 exceed the limit of 256 MiB.").arg(job.label()),
                            tr("Choose one with --task, or fetch them."));
            return {};
        });
}

} // namespace bd
