#include "backend/launch/rerun/earlier_results.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/rerun/input_changes.h"
#include "core/shell_words.h"

namespace bd {
namespace {

void restoreMissingAttachments(JobSpec& spec, const EarlierRun& earlier)
{
    // A file that was deleted from an attached directory stays deleted, unless it is a task's input.
    Manifest deleted = earlier.attachments;
    Manifest& missing = spec.missingAttachments;
    for (const Attachment& file : spec.files) {
        deleted.remove(file.name);
        missing.remove(file.name);
    }
    for (int task = 1; !deleted.isEmpty() && task <= spec.tasks.count(); ++task) {
        for (const QString& name : listInputNames(spec.getArguments(), spec.tasks, task)) {
            if (const auto input = deleted.constFind(name.toUtf8()); input != deleted.constEnd())
                missing.insert(input.key(), input.value());
        }
    }
    missing.removeIf([](const Manifest::iterator& entry) { return entry.key().contains("__pycache__/"); });
    if (missing.isEmpty())
        return;
    QStringList names;
    for (const QByteArray& name : missing.keys())
        names << QString::fromUtf8(name);
    spec.notes << (names.size() == 1 ? tr("%1 no longer exists, so the copy from %2 is used.")
                                     : tr("%1 no longer exist, so the copies from %2 are used."))
                      .arg(formatNameList(names), earlier.label);
    spec.addInternalFile("restore", encodeManifest(missing));
    spec.earlierControlDirectory = earlier.controlDirectory;
}

// Returns the initial journal of the rerun. Consecutive tasks of one entry share a line.
QByteArray encodeReusedTasks(const TaskTable& taskTable, const std::vector<bool>& isReused)
{
    QByteArray journal;
    const int total = int(isReused.size());
    for (int task = 1; task <= total; ++task) {
        if (!isReused[task - 1])
            continue;
        JournalEntry entry =
            taskTable.findEntry(task).value_or(JournalEntry{.time = 1, .first = task, .count = 1});
        const int first = task;
        while (task < total && entry.covers(task + 1) && isReused[task])
            ++task;
        entry.first = first;
        entry.count = task + 1 - first;
        entry.was = State::Queued;
        entry.now = State::Finished;
        journal += entry.encoded();
    }
    return journal;
}

QString formatReusedResults(const JobSpec& spec, const EarlierRun& earlier, int changedCount)
{
    const int reusedCount = spec.tasks.count() - int(spec.tasksToRun.size());
    QString text =
        tr("Results kept from %1: %L2 of %L3.").arg(earlier.label).arg(reusedCount).arg(spec.tasks.count());
    if (changedCount > 0)
        text += ' ' + (changedCount == 1 ? tr("%L1 finished task runs again, because its input changed.")
                                         : tr("%L1 finished tasks run again, because their inputs changed."))
                          .arg(changedCount);
    return text;
}

Result<> reuseEarlierResults(JobSpec& spec, const EarlierRun& earlier)
{
    const TaskTable& taskTable = *earlier.done;
    AttachmentChanges changes(spec, earlier.attachments);
    const bool haveSameInputs = spec.tasks.encoded() == earlier.inputs.encoded();
    std::vector<bool> isReused(size_t(spec.tasks.count()));
    const std::vector<int> indices = spec.arrayIndices.toList();
    QByteArray pendingTaskLines;
    int changedCount = 0;
    for (int task = 1; task <= spec.tasks.count(); ++task) {
        const bool hasFinished = task <= taskTable.total() && taskTable.getState(task) == State::Finished;
        const bool hasChanged =
            changes.checkTask(task) || earlier.tasksWithNewerInput.contains(task) ||
            !(haveSameInputs || spec.tasks.getFields(task) == earlier.inputs.getFields(task));
        changedCount += hasFinished && hasChanged ? 1 : 0;
        isReused[task - 1] = hasFinished && !hasChanged;
        if (isReused[task - 1])
            continue;
        spec.tasksToRun.push_back(task);
        changes.resetInputsOf(task);
        if (!usesPool(spec.getKind()))
            pendingTaskLines +=
                QByteArray::number(task) +
                (indices.empty() ? QByteArray()
                                 : QByteArray('\x1f' + QByteArray::number(indices[task - 1]))) +
                '\n';
    }
    const QStringList otherFiles = changes.listUnclaimedChanges();
    const QString otherChanges =
        otherFiles.isEmpty()
            ? QString()
            : tr("These files have changed too, and the kept results come from their earlier "
                 "versions: %1.")
                  .arg(formatNameList(otherFiles));
    if (spec.tasksToRun.empty())
        return fail(
            Error::BadInput,
            tr("Every task of %1 succeeded, so there is nothing to rerun.").arg(earlier.label),
            otherFiles.isEmpty()
                ? QString()
                : tr("Rerun all tasks to use the changed files: %1.").arg(formatNameList(otherFiles)));
    spec.notes << formatReusedResults(spec, earlier, changedCount);
    const bool reusesAny = std::ranges::contains(isReused, true);
    // The earlier job's files are then out of date, and a task might skip or append to them.
    if (!reusesAny && changedCount > 0)
        return {};
    if (changedCount > 0)
        spec.notes << tr("Their output files from the previous run still exist; if the tasks do not "
                         "overwrite them, rerun all tasks.");
    if (!otherChanges.isEmpty() && reusesAny)
        spec.notes << otherChanges;
    spec.addInternalFile("unchanged", changes.encodeReplaceableNames());
    spec.addInternalFile(jobDirectory::journalFile, encodeReusedTasks(taskTable, isReused));
    // A pool reads only its journal.
    spec.addInternalFile("todo", pendingTaskLines.isEmpty() ? "0\n" : pendingTaskLines);
    spec.earlierControlDirectory = earlier.controlDirectory;
    if (!indices.empty() && !earlier.hasArrayIndices) {
        QByteArray renames;
        for (size_t offset = 0; offset < indices.size(); ++offset)
            renames += QByteArray::number(offset + 1) + ' ' + QByteArray::number(indices[offset]) + '\n';
        spec.addInternalFile("renames", renames);
    }
    return {};
}

} // namespace

Result<> reuseEarlierRun(JobSpec& spec, const EarlierRun& earlier)
{
    restoreMissingAttachments(spec, earlier);
    spec.previousRuns = earlier.runIntervals;
    return earlier.done && spec.tasks.count() > 0 ? reuseEarlierResults(spec, earlier) : Result<>();
}

} // namespace bd
