#include "backend/launch/execution/script_parts.h"

namespace bd {

QStringList SingleExecution::buildScriptBody(const JobSpec& spec) const
{
    RecordedRun run{.command = spec.command};
    // The script's own launcher needs the same variables.
    if (spec.allocation.ranks > 0)
        buildLauncherCommand(spec, run.setupLines);
    return buildRecordedRun(spec, run);
}

} // namespace bd
