#pragma once

#include "backend/model/job.h"

namespace bd {

// Returns whether `row` of a scheduler listing describes `job`, and not another job that has the same ID or
// runs in its directory.
bool isRowOf(const Job& job, const JobStatus& row);

// Returns the job directory that the script of `row` was submitted from, or else its working directory.
const QString& getRowDirectory(const JobStatus& row);
// Returns the token in getRowDirectory(row), or an empty string if that is not a job directory.
QString getRowToken(const JobStatus& row);

} // namespace bd
