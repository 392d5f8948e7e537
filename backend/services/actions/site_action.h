#pragma once

#include "backend/services/actions/actions.h"

namespace bd {

// Applies `action` through the scheduler of `site`, and sets the status of each of `targets`. A returned
// error applies to the targets that are still Done.
[[nodiscard]] Result<> applySiteAction(Backend& backend, const Site& site, const Action& action,
                                       std::span<ActionOutcome> targets, const OperationContext& context);

} // namespace bd
