#pragma once

#include "backend/model/task_list.h"

// The placeholders {}, {#} and {NAME} in the command of a job with tasks.
namespace bd {

// Returns `command` as shell words that read the task's variables, and appends warnings to `notes`. Fails for
// an unknown placeholder, or one in text that a shell evaluates.
[[nodiscard]] Result<QString> buildTaskArguments(const QStringList& command, const TaskList& tasks,
                                                 QStringList& notes);

// Returns `command` with its placeholders replaced by the values of `task`.
QStringList expandTaskCommand(const QStringList& command, const TaskList& tasks, int task);

} // namespace bd
