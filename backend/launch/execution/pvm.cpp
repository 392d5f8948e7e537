#include "backend/launch/execution/script_parts.h"
#include "core/shell_words.h"

namespace bd {

void PvmExecution::complete(JobSpec& spec) const
{
    spec.addInternalFile("pvm.sh");
}

QString PvmExecution::buildCommandPrefix(const JobSpec& spec)
{
    const auto start =
        getScheduler(spec.allocation.settings.scheduler.type).getParallelStart(spec.allocation);
    return "bash " + jobDirectory::getInternalShellPath("pvm.sh") + ' ' +
           joinShellArguments({start.listHosts, start.onNode}) + ' ';
}

QStringList PvmExecution::buildScriptBody(const JobSpec& spec) const
{
    RecordedRun run{.command = buildCommandPrefix(spec) + spec.command};
    buildLauncherCommand(spec, run.setupLines); // for its variables
    return buildRecordedRun(spec, run);
}

} // namespace bd
