#pragma once

#include "backend/store/backend.h"

namespace bd {

// Applies an update, or an action on chosen tasks, to `job`, which must be in the queue of `site`. Succeeds
// only if the scheduler's record then shows the change. If one task cannot take the action, none gets it.
[[nodiscard]] Result<> applyElementAction(Backend& backend, const Site& site, const Action& action,
                                          const Job& job, const OperationContext& context);

} // namespace bd
