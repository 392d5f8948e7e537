#include "backend/model/status_reasons.h"

#include "core/units.h"

#include <csignal>
#include <cstring>

namespace bd {

StatusReason makeDependencyFailureReason()
{
    return {tr("Cancelled because its dependency did not succeed"), {}, StatusReason::DependencyFailure};
}

StatusReason makeSetupFailureReason()
{
    return {tr("Its working directory, modules or set-up failed; see its error log"),
            tr("Fix them in the profile or the job, and resubmit."), StatusReason::SetupFailure};
}

StatusReason makeUserHoldReason()
{
    return {tr("Held by you"), tr("Release it to let it start."), StatusReason::UserHold};
}

StatusReason makeDependencyWaitReason()
{
    return {tr("Waiting for another job"), {}, StatusReason::DependencyWait};
}

StatusReason makeLaunchFailureReason()
{
    return {tr("Could not start on its node"),
            tr("Check that the nodes can write to the job storage, and "
               "that the directories of the job’s logs exist."),
            StatusReason::LaunchFailure};
}

StatusReason makeOutOfMemoryReason()
{
    return {tr("Out of memory"), tr("Request more memory."), StatusReason::OutOfMemory};
}

StatusReason makeUnknownStateReason(const QString& scheduler, const QString& nativeState)
{
    return {tr("%1 reports the unknown state %2").arg(scheduler, nativeState)};
}

void setExitStatus(JobStatus& status, int exitCode)
{
    status.exitCode = exitCode;
    status.state = exitCode == 0 ? State::Finished : State::Failed;
    status.reason = exitCode == 0 ? StatusReason() : makeExitReason(exitCode);
}

StatusReason makeExitReason(int exitCode)
{
    const QString checkLogHint = tr("See its error log for the cause.");
    if (exitCode == 126)
        return {tr("Exited with code 126: the program could not be run"),
                tr("Make it executable, and check that it was built for these nodes."),
                StatusReason::ExitCode};
    if (exitCode == 127)
        return {tr("Exited with code 127: a program was not found"),
                tr("Check its name, and load its module or add its directory to the search paths."),
                StatusReason::ExitCode};
    if (exitCode == 128 + SIGKILL)
        return {tr("Killed (code 137), usually for using too much memory"), tr("Request more memory."),
                StatusReason::ExitCode};
    if (const int signal = std::max(exitCode, 0) - 128; signal > 0 && signal <= SIGSYS)
        return {
            tr("Exited with code %1: signal %2 (%3)").arg(exitCode).arg(signal).arg(::sigdescr_np(signal)),
            checkLogHint, StatusReason::ExitCode};
    return {tr("Exited with code %1").arg(exitCode), checkLogHint, StatusReason::ExitCode};
}

StatusReason makeTimeLimitReason(qint64 seconds)
{
    return {seconds > 0 ? tr("Stopped at its time limit of %1").arg(formatDuration(Seconds(seconds)))
                        : tr("Stopped at its time limit"),
            tr("Request more time, or save checkpoints so that another job can resume."),
            StatusReason::TimeLimit};
}

} // namespace bd
