#pragma once

#include "backend/model/job.h"
#include "backend/schedulers/scheduler.h"

// An open pool and its console receive requests as lines appended to a file in their job directories.
namespace bd {

// Builds the command that submits a job to `pool`. It runs in that job's directory, instead of the
// scheduler's submit command.
Command buildAdmitCommand(const Job& pool);
// Parses the output of buildAdmitCommand(); an accepted job gets the pool's ID. Returns std::nullopt for the
// output of any other command.
std::optional<SubmitResult> parseAdmission(const QString& reply);
QueryFor<void> buildPooledJobCancelQuery(const Job& pooledJob, const Job& pool);
QueryFor<void> buildClosePoolQuery(const Job& pool);
QueryFor<void> buildConsoleLineQuery(const Job& console, const QString& line);

} // namespace bd
