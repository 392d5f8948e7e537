#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"
#include "backend/services/open_pool.h"
#include "backend/tracking/pool_lookup.h"

namespace bd::cli {
namespace {

Result<ExitStatus> runPoolSize(Invocation& invocation, const QString& reference)
{
    return findOpenPool(invocation.backend, reference, invocation.context()).transform([&](const Job& pool) {
        const qint64 now = invocation.backend.now();
        const int size = pool.status.state == State::Running ? pool.ranks : 0;
        const auto remainingTime = getRemainingTime(pool.status, now);
        if (invocation.isJson) {
            printJson(poolToJson(pool, size, remainingTime));
        } else {
            print(QString::number(size));
            printDiagnostic(size == 0       ? formatOutcome(pool)
                            : remainingTime ? formatPoolStatus(pool, now)
                                            : QString());
        }
        return Done;
    });
}

Result<ExitStatus> runPoolClose(Invocation& invocation, const QString& reference)
{
    auto pool = findOpenPool(invocation.backend, reference, invocation.context());
    if (pool && !acceptsJobs(*pool)) {
        printDiagnostic(formatOutcome(*pool));
    } else if (pool) {
        pool = closePool(invocation.backend, *pool, invocation.context())
                   .and_then([&](const JobList& pooledJobs) {
                       if (pooledJobs.empty())
                           return invocation.waitForJob(
                               getValueOr(invocation.backend.jobs.reloadJob(*pool), *pool));
                       printDiagnostic(formatPoolClosing(*pool, pooledJobs));
                       return pool;
                   });
    }
    if (pool && invocation.isJson)
        printJson(jobToJson(*pool, false));
    return pool.transform([](const Job&) { return Done; });
}

} // namespace

void addPoolCommands(const Subcommand& parent)
{
    const Subcommand pool = parent.addGroup("pool", tr("Keep workers ready, for submit --on"));
    addPoolOpenCommand(pool);
    Subcommand size = pool.addCommand("size", tr("Print how many workers a pool has: 0 unless it is running"),
                                      "bdeck pool size job7");
    size.addRequiredValue("JOB", size.setHandler(runPoolSize), tr("The pool"));
    addPoolShellCommand(pool);
    Subcommand close = pool.addCommand("close", tr("Close a pool after its submitted jobs have ended"),
                                       "bdeck pool close job7");
    close.addRequiredValue("JOB", close.setHandler(runPoolClose), tr("The pool"));
}

} // namespace bd::cli
