#include "backend/launch/execution/script_parts.h"
#include "backend/launch/payload/functions.h"

namespace bd {
namespace {

bool startsOnEveryRank(const JobSpec& spec)
{
    return !getProfileCapabilities(spec.allocation.settings).rank.isEmpty();
}

} // namespace

void MpiExecution::setFunctionCall(JobSpec& spec, const FunctionCall& call)
{
    m_hasLabs = call.language == "matlab";
    spec.command = m_hasLabs
                       ? prepareRole(spec, call, "lab") + R"("$BATCHDECK_RUNNER" lab )" + buildCallWrapper() +
                             buildInterpreterCommand(spec, call.language, "batchdeck_call")
                       : buildCallCommand(spec, call.language, call.toShellWords());
}

void MpiExecution::complete(JobSpec& spec) const
{
    for (const char* name : {"journal.sh", "rank.sh", "rank_environment.sh"})
        spec.addInternalFile(name);
    if (startsOnEveryRank(spec))
        spec.addInternalFile("all_ranks.sh");
    if (spec.request.profileCode)
        spec.addInternalFile("monitoring.sh");
    if (m_hasLabs)
        addRunnerFiles(spec);
}

QStringList MpiExecution::buildScriptBody(const JobSpec& spec) const
{
    RecordedRun run{.command = "bash " + jobDirectory::getInternalShellPath("rank.sh") + ' ' +
                               formatOutputMode(spec.allocation.settings.task) + ' ' + spec.command,
                    .startsOnEveryRank = startsOnEveryRank(spec),
                    .savesEnvironment = true,
                    .hasErrorFiles = true};
    if (m_hasLabs)
        run.setupLines << buildRunnerSetupLine();
    if (spec.request.profileCode)
        run.setupLines << "export BATCHDECK_PROFILE_CODE=rank";
    // Labs count their own messages, excluding the runner's.
    if (spec.request.profileCode && !m_hasLabs)
        run.setupLines << ". " + jobDirectory::getInternalShellPath("monitoring.sh");
    const QString launcher = buildLauncherCommand(spec, run.setupLines);
    if (!run.startsOnEveryRank) {
        // For a launcher that does not pass the variables on to other nodes.
        run.setupLines << "(umask 077 && export -p >" + jobDirectory::getInternalShellPath("environment") +
                              ')';
        run.command.prepend(launcher + ' ');
    }
    return buildRecordedRun(spec, run);
}

} // namespace bd
