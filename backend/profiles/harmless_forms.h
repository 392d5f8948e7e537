#pragma once

#include <QStringList>

// Allowlists of shell code, variables and options that are known to contain no secret.
namespace bd {

// Returns whether the variable is allowlisted, such as a thread count, locale or search path.
bool isHarmlessVariable(const QString& name, const QString& value);
// Returns whether `line` has only allowlisted commands, such as "module load gcc" or "conda activate lab".
bool isHarmlessSetupLine(const QString& line);
// Returns whether `arguments` are an allowlisted resource option followed by its values.
bool isHarmlessSubmitOption(const QStringList& arguments);
// Returns whether `text` (an interpreter, an MPI launcher or a generic scheduler's command) has only
// allowlisted arguments.
bool isHarmlessCommand(const QString& text);

} // namespace bd
