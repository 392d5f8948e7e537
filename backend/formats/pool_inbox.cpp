#include "backend/formats/pool_inbox.h"

#include "backend/formats/job_directory.h"

namespace bd {
namespace {

constexpr QLatin1String admittedPrefix("admitted to the pool ");
constexpr QLatin1String rejectedPrefix("not admitted to the pool: ");

Argument getInternalFileArgument(const Job& job, const QString& name)
{
    return remotePath(job.directory + '/' + jobDirectory::getInternalPath(name));
}

QueryFor<void> buildAppendQuery(const Job& job, const QString& file, const QString& line)
{
    return {{{getInternalFileArgument(job, file), line}, R"(printf '%s\n' "$2" >>"$1")"},
            [label = job.label()](const Reply& reply) -> Result<> {
                if (reply.status != 0)
                    return fail(Error::Failed, tr("The directory of %1 cannot be written.").arg(label), {},
                                reply.combinedOutput());
                return {};
            }};
}

} // namespace

Command buildAdmitCommand(const Job& pool)
{
    return {
        {"sh", "-c",
         R"sh(if grep -qsx close "$1"; then echo "$4it is closing"; else printf 'run %s\n' "$PWD" >>"$1" && echo "$3$2" || echo "$4its directory cannot be written"; fi)sh",
         "sh", getInternalFileArgument(pool, "inbox"), pool.status.id, QString(admittedPrefix),
         QString(rejectedPrefix)}};
}

std::optional<SubmitResult> parseAdmission(const QString& reply)
{
    const QString lastLine = reply.section('\n', -1);
    if (lastLine.startsWith(admittedPrefix))
        return SubmitResult{SubmitResult::Accepted, lastLine.mid(admittedPrefix.size())};
    if (lastLine.startsWith(rejectedPrefix))
        return SubmitResult{SubmitResult::Rejected,
                            {},
                            {Error::Failed,
                             tr("The pool rejected the job: %1.").arg(lastLine.mid(rejectedPrefix.size())),
                             tr("Open another pool.")}};
    return {};
}

QueryFor<void> buildPooledJobCancelQuery(const Job& pooledJob, const Job& pool)
{
    return buildAppendQuery(pool, "inbox", "cancel " + pooledJob.directory.section('/', -1));
}

QueryFor<void> buildClosePoolQuery(const Job& pool)
{
    return buildAppendQuery(pool, "inbox", "close");
}

QueryFor<void> buildConsoleLineQuery(const Job& console, const QString& line)
{
    return buildAppendQuery(console, "console-in", line);
}

} // namespace bd
