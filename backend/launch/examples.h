#pragma once

#include "backend/model/job_request.h"

namespace bd {

// Returns the names of the built-in examples. The first needs no file or set-up, and runs for a few seconds.
QStringList listExampleNames();
QString getExampleTitle(const QString& name);
// Returns the request of the example `name`, and copies its missing files below `dataDirectory`, where the
// user may edit them. Fails with BadInput for an unknown name.
[[nodiscard]] Result<JobRequest> loadExampleRequest(const QString& name, const QString& dataDirectory);

} // namespace bd
