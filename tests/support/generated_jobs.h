#pragma once

#include "backend/store/backend.h"

namespace bd::test {

QString generateJobName(int index);
// Stores completed, unmanaged jobs of the profile "local". A higher index has a later submit time.
[[nodiscard]] Result<> storeGeneratedJobs(const JobStore& store, int first, int count);

} // namespace bd::test
