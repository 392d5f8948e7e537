#pragma once

#include "backend/model/job.h"
#include "backend/store/database.h"

// Maps a Job to and from a row of the `jobs` table.
namespace bd::jobRows {

// Returns the SQL condition that selects active jobs.
const std::string& isActive();
// Returns the SQL condition that selects the ended managed jobs of the profile ?1 on the site ?2.
std::string getEndedJobCondition();

Job read(Transaction& transaction, qint64 key);
// Inserts `job`, unless another process has already stored it.
void insert(Transaction& transaction, const Job& job);
// Updates the row of `job`. Returns false, and writes nothing, if the row has changed after `revision`.
bool update(Transaction& transaction, const Job& job, qint64 revision);

} // namespace bd::jobRows
