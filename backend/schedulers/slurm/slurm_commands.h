#pragma once

#include "backend/schedulers/scheduler.h"

// Helpers shared by all Slurm commands.
namespace bd {

// Returns `command` with an environment in which the user's variables cannot change its output.
Command withStableOutput(Command command);
// Splits `names` at spaces and prepends `prefix` to each.
QStringList addPrefixToEach(const QString& prefix, const QString& names);

// Parses [D-][H:]M:S to seconds. Returns 0 for keywords such as UNLIMITED.
qint64 parseSlurmDuration(const QString& text);

bool isSlurmDownMessage(const QString& output);
Error makeSlurmDownError(const QString& output);
Error makeSlurmNotFoundError(const QString& program, const QString& output);

// Fails if `reply` shows that `program` is missing or that the controller is down.
[[nodiscard]] Result<> checkController(const Reply& reply, const QString& program);

} // namespace bd
