#pragma once

#include "backend/formats/journal.h"
#include "backend/store/backend.h"

namespace bd {

// What the Tasks tab shows of one task, besides its journal entry.
struct TaskDetails {
    QString input;
    QByteArray output; // the tails of the two logs
    QByteArray errors;
    QByteArray value;        // the start of a function's result, as JSON
    QString sharedLogNotice; // a notice for the user, if several tasks share the logs
};
// Reads the input, logs and return value of `task`. `entry` is its last journal entry.
[[nodiscard]] Result<TaskDetails> readTaskDetails(Backend& backend, const Job& job, int task,
                                                  const std::optional<JournalEntry>& entry,
                                                  const OperationContext& context);

} // namespace bd
