#pragma once

#include "backend/store/backend.h"

namespace bd {

// Returns a text report for a bug report: versions, profiles, jobs without an outcome, and the recent log. It
// connects to no cluster and cannot fail; a part that cannot be read shows its error. Values that can hold a
// secret are omitted.
QString buildDiagnosticsReport(const Backend& backend, const std::stop_token& stop);

} // namespace bd
