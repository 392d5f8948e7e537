#pragma once

#include "app/bdeck/output.h"
#include "backend/services/actions/actions.h"

namespace bd::cli {

// Returns Done if `job` finished, Failure for another terminal state, and otherwise Unreachable.
ExitStatus getJobExitStatus(const Job& job);
// Returns a line such as "job7 failed: Exited with code 3".
QString formatOutcome(const Job& job);
// Prints the commands that are useful next, on a terminal only.
void suggestNextCommands(const Job& job);

// Prints the errors among `outcomes`, and returns the exit status for them.
ExitStatus reportOutcomes(Action::Type action, const std::vector<ActionOutcome>& outcomes);

} // namespace bd::cli
