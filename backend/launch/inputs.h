#pragma once

#include "backend/model/job_request.h"
#include "backend/model/task_list.h"

namespace bd {

// Returns the tasks of --each, --range or --param, or a list of type None if `request` has none of them.
// Relative paths start at `directory`. Fails for invalid input or more than `maxTasks` tasks.
[[nodiscard]] Result<TaskList> listInputs(const JobRequest& request, const QString& directory, int maxTasks);
[[nodiscard]] Result<> checkTaskCount(double count, int maxTasks);

} // namespace bd
