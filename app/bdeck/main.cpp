#include "app/bdeck/arguments/parsing.h"
#include "backend/platform/memory.h"
#include "backend/tracking/callbacks.h"

#include <QFile>

namespace {

// Returns `status`, raised to a failure if the output could not be written.
int finishOutput(bd::cli::ExitStatus status)
{
    const auto written = bd::cli::checkOutput();
    return written ? status : std::max(status, bd::cli::reportError(written.error()));
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug could throw, and should then end the program.
int main(int argc, char** argv)
{
    // A thread's heap would otherwise grow by a system call for each page.
    bd::preferFewerAllocationCalls();
    // Qt would remove options such as -qmljsdebugger from a job's command.
    int qtArgumentCount = 1;
    std::array<char*, 2> qtArguments{argv[0], nullptr};
    const QCoreApplication application(qtArgumentCount, qtArguments.data());

    bd::cli::Invocation invocation;
    const auto handler = bd::cli::parseArguments(argc, argv, invocation);
    if (!handler)
        return finishOutput(handler.error());
    const bd::JobStore& store = invocation.backend.jobs;
    bd::startLogging(store.directory(), invocation.isVerbose);
    const bool wereCallbacksRunning = bd::areCallbacksRunning(store);
    const auto status = (*handler)(invocation);
    const int exitStatus = finishOutput(status ? *status : bd::cli::reportError(status.error()));
    // A bdeck within a callback must not wait for the callback runner, which is waiting for it. Nor should a
    // quick command wait for a slow callback that started before it.
    const bool awaitsCallbacks =
        !qEnvironmentVariableIsSet("BATCHDECK_JOB_STATE") && (invocation.hasWaited || !wereCallbacksRunning);
    if (!invocation.isDryRun && QFile::exists(store.path()) &&
        (bd::startDueCallbacks(store) || bd::areCallbacksRunning(store)) && awaitsCallbacks)
        bd::awaitCallbacks(store, bd::Seconds(2));
    return exitStatus;
}
