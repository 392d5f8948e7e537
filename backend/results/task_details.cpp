#include "backend/results/task_details.h"

#include "backend/formats/job_directory.h"
#include "backend/model/task_list.h"
#include "backend/remote/command_batch.h"
#include "backend/results/logs.h"
#include "backend/results/pool_results.h"
#include "core/logging.h"

namespace bd {
namespace {

constexpr qint64 maxDisplayBytes = qint64(32) << 10;

void applyPoolRecord(TaskDetails& details, const QByteArray& records, int task)
{
    for (const PoolRecord& record : parsePoolRecords(records)) {
        if (!record.covers(task))
            continue;
        details.output += record.output.toByteArray().right(maxDisplayBytes);
        details.errors += record.errors.toByteArray().right(maxDisplayBytes);
        details.value = record.getValue(task).toByteArray().left(maxDisplayBytes);
        details.sharedLogNotice = record.formatSharedLogNotice();
    }
}

} // namespace

Result<TaskDetails> readTaskDetails(Backend& backend, const Job& job, int task,
                                    const std::optional<JournalEntry>& entry, const OperationContext& context)
{
    const QString base = jobDirectory::getTaskOutputPath(job, task);
    std::array<Result<LogChunk>, 4> files;
    TaskDetails details;
    CommandBatch batch;
    batch.add(buildLogQuery({base + ".out", 0, maxDisplayBytes, true}), files[0]);
    batch.add(buildLogQuery({base + ".err", 0, maxDisplayBytes, true}), files[1]);
    batch.add(buildLogQuery({base + ".json", 0, maxDisplayBytes}), files[2]);
    if (entry && entry->size > 0)
        batch.add(buildLogQuery({job.directory + '/' + poolResultsFile, entry->offset,
                                 std::min(entry->size, qint64(16) << 20)}),
                  files[3]);
    batch.add({{remotePath(job.directory + '/' + jobDirectory::getInternalPath(jobDirectory::inputsFile)),
                QString::number(task + 1)},
               loadShellScript("input_line")},
              [&](const Reply& reply) {
                  const TaskList list = TaskList::decode(reply.out);
                  details.input = list.toDisplayString(list.type() == TaskList::Range ? task : 1);
              });
    return backend.findSite(job)
        .and_then([&](const Site& site) {
            return batch.run(backend.connections, site.settings.connection, context);
        })
        .transform([&] {
            details.output = getValueOr(files[0]).bytes;
            details.errors = getValueOr(files[1]).bytes;
            details.value = getValueOr(files[2]).bytes;
            applyPoolRecord(details, getValueOr(files[3]).bytes, task);
            return details;
        });
}

} // namespace bd
