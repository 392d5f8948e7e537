#pragma once

#include "backend/launch/payload/user_script.h"

namespace bd {

// For a job script written for another scheduler: converts its directives into settings of `spec`, and notes
// those that do not apply. Returns the shell words that run it with that scheduler's variables and logs.
// Fails for a heterogeneous job.
[[nodiscard]] Result<QString> prepareTranslatedScript(JobSpec& spec, const UserScript& script);

} // namespace bd
