#include "backend/tracking/poll/journal_reconciliation.h"

#include "backend/formats/job_directory.h"
#include "backend/formats/journal_corrections.h"
#include "backend/results/journal_reading.h"
#include "backend/tracking/rules/task_job_state.h"

namespace bd {
namespace {

// Above this count, reading all element journals is cheaper than naming them.
constexpr qsizetype maxNamedElements = 2000;

QList<StoppedElement> collectStoppedElements(const Site& site, const JobStatus* inQueue,
                                             const JobStatus* inHistory)
{
    QMap<int, StoppedElement> byIndex;
    for (const JobStatus* row : {inHistory, inQueue}) {
        for (StoppedElement stop : row ? row->stoppedElements : QList<StoppedElement>()) {
            stop.index += 1 - site.getCapabilities().firstElementIndex;
            byIndex[stop.index] = stop;
        }
        // A job with one element is not an array.
        if (const auto stop = row && !row->isArray() ? findSchedulerStop(*row) : std::nullopt)
            byIndex[1] = {1, stop->ended, stop->reason};
    }
    return byIndex.values();
}

qint64 hashStoppedElements(const QList<StoppedElement>& elements)
{
    size_t hash = 0;
    for (const StoppedElement& element : elements)
        hash = qHashMulti(hash, element.index, element.ended);
    return qint64(hash);
}

Result<ElementJournals> readElementJournals(Backend& backend, const Site& site, const Job& job,
                                            const QList<StoppedElement>& selection,
                                            const OperationContext& context)
{
    Command command{{remotePath(job.directory)}, loadShellScript("element_journals")};
    for (const StoppedElement& element :
         selection.size() <= maxNamedElements ? selection : QList<StoppedElement>())
        command.arguments << QString::number(element.index);
    return backend.connections.runOne(site.settings.connection, command, context)
        .transform(
            [&](const Reply& reply) { return parseElementJournals(reply.out, job.status.array.total); });
}

} // namespace

Result<> appendToJournal(Backend& backend, const Site& site, const Job& job,
                         const std::vector<JournalEntry>& entries, const OperationContext& context)
{
    Command command{
        {remotePath(job.directory + '/' + jobDirectory::getInternalPath(jobDirectory::journalFile))},
        loadShellScript("append_journal"),
        "\n"}; // terminates a line that a kill has truncated
    for (const JournalEntry& entry : entries)
        command.input += QString::fromUtf8(entry.encoded());
    // If the disk is full, the job's counts are still corrected.
    return backend.connections.runOne(site.settings.connection, command, context).transform([](const Reply&) {
    });
}

Result<> reconcileJournal(Backend& backend, const Site& site, Job& job, const JobStatus* inQueue,
                          const JobStatus* inHistory, const OperationContext& context)
{
    const JobStatus* row = selectTaskJobRow(inQueue, inHistory);
    const TaskCounts& counts = job.status.array;
    JournalObservations observations{.stoppedElements = collectStoppedElements(site, inQueue, inHistory),
                                     .jobStop = row ? findSchedulerStop(*row) : std::nullopt,
                                     .allElementsSucceeded =
                                         row && row == inHistory && row->state == State::Finished};
    const qint64 stopsHash = hashStoppedElements(observations.stoppedElements);
    const bool hasLeftQueue = !row || (isTerminalState(row->state) && row->started > 0);
    const bool hasGaps = hasLeftQueue && job.kind == JobKind::Tasks &&
                         (counts.running != 0 || counts.finished + counts.failed != counts.total);
    const bool hasNewStops = stopsHash != 0 && stopsHash != job.stoppedElementsHash;
    if (site.settings.connection.isWindows || (!hasGaps && !observations.jobStop && !hasNewStops))
        return {};
    observations.allElementsSucceeded &= job.kind == JobKind::Tasks;

    TaskTable table(counts.total);
    std::vector<JournalEntry> corrections;
    return readJournal(
               backend, site, job, 0, [&](const JournalChunk& chunk) { table.add(chunk.entries); }, context)
        .and_then([&] {
            return readElementJournals(backend, site, job,
                                       hasGaps ? QList<StoppedElement>() : observations.stoppedElements,
                                       context);
        })
        .and_then([&](ElementJournals elements) {
            observations.elements = std::move(elements);
            corrections = correctJournal(table, observations);
            return corrections.empty() ? Result<>()
                                       : appendToJournal(backend, site, job, corrections, context);
        })
        .and_then([&] {
            const auto applyChunk = [&](const JournalChunk& chunk) {
                applyJournalEntries(job, chunk);
                table.add(chunk.entries);
            };
            return readJournal(backend, site, job, job.journalSize, applyChunk, context);
        })
        .transform([&] {
            // Sums over journal lines are wrong if one is lost or duplicated, so count each task's last
            // state.
            correctJournal(table, observations);
            job.status.array = countTasks(table);
            job.stoppedElementsHash = stopsHash;
        });
}

} // namespace bd
