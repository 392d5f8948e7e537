#pragma once

#include "backend/importers/draft.h"

namespace bd {

// Imports the directives of `script`, and its lines that load modules or activate an environment. Fails if it
// has neither.
[[nodiscard]] Result<std::vector<Draft>> importJobScript(const QString& script, const QString& name);

} // namespace bd
