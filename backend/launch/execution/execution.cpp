#include "backend/launch/execution/execution.h"

#include "backend/launch/payload/functions.h"

namespace bd {
namespace {

Execution selectExecution(const JobRequest& request, bool hasInputs)
{
    if (!request.on.isEmpty()) {
        PooledExecution pooled;
        pooled.poolReference = request.on;
        return pooled;
    }
    if (!request.pool.isEmpty())
        return request.open ? Execution(OpenPoolExecution()) : PoolExecution();
    if (!request.pvm.isEmpty())
        return PvmExecution();
    if (hasInputs)
        return ArrayExecution();
    return request.mpi.isEmpty() || !request.script.isEmpty() ? Execution(SingleExecution()) : MpiExecution();
}

} // namespace

void ExecutionBuilder::setCommand(JobSpec& spec, const QStringList&, const QString& taskWords)
{
    spec.command = taskWords;
}

void ExecutionBuilder::setFunctionCall(JobSpec& spec, const FunctionCall& call)
{
    spec.command = buildCallCommand(spec, call.language, call.toShellWords());
}

Result<Execution> parseExecution(const JobRequest& request)
{
    const auto reject = [](const QString& message, const QString& hint = {}) {
        return fail(Error::BadInput, message, hint);
    };
    const auto inputCount = std::ranges::count(std::array{request.each.isEmpty(), request.range.isEmpty(),
                                                          request.parameters.isEmpty(), request.tasks.empty(),
                                                          request.array.isEmpty()},
                                               false);
    const QStringList workerOptions{request.mpi, request.pvm, request.pool, request.on};
    if (request.open && (request.pool.isEmpty() || inputCount > 0))
        return reject(tr("--open requires --pool, and no command, script or function."),
                      tr("Submit jobs to the pool afterwards, with --on."));
    if (request.console && (request.on.isEmpty() || inputCount > 0))
        return reject(tr("--console requires --on, and no command, script or function."));
    if (request.profileCode && request.mpi.isEmpty() &&
        ((request.pool + request.on).isEmpty() || request.function.isEmpty()))
        return reject(
            tr("Only an MPI job, or a pool that runs a function, can be profiled (--profile-code)."));
    if (inputCount > 1)
        return reject(tr("Give only one of --each, --range, --param, --array and a list of tasks."));
    if (workerOptions.count(QString()) < workerOptions.size() - 1)
        return reject(tr("Give only one of --mpi, --pvm, --pool and --on."));
    if (!(request.mpi + request.pvm).isEmpty() && inputCount > 0 && request.array.isEmpty())
        return reject(tr("A job has either tasks or ranks, not both."));
    if (!request.step.isEmpty() && request.range.isEmpty())
        return reject(tr("--step needs --range."));
    Execution execution = selectExecution(request, inputCount > 0);
    execution->requestedWorkers = request.mpi + request.pvm + request.pool;
    return execution;
}

} // namespace bd
