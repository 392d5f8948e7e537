#pragma once

#include "backend/formats/journal.h"

#include <QMap>

// A journal can lose lines (for example on NFS without locks), and does not record why the scheduler stopped
// a task. These functions compute the entries that reconcile it with other observations. They do no I/O.
namespace bd {

// The entries of each array element's own copy of the journal, keyed by file name.
using ElementJournals = QMap<QByteArray, std::vector<JournalEntry>>;
// Parses the output of resources/shell/element_journals.sh.
ElementJournals parseElementJournals(const QByteArray& reply, int taskCount);

struct JournalObservations {
    ElementJournals elements;
    QList<StoppedElement> stoppedElements; // with 1-based indices
    std::optional<StoppedElement> jobStop; // set if the scheduler ended the whole job
    bool allElementsSucceeded = false;     // according to the scheduler's history
};

// Returns the entries to append to the journal, and applies them to `table`.
std::vector<JournalEntry> correctJournal(TaskTable& table, const JournalObservations& observations);
TaskCounts countTasks(const TaskTable& table);

} // namespace bd
