#include "backend/services/fetch.h"
#include "app/bdeck/commands/commands.h"
#include "backend/presentation/json.h"
#include "core/shell_words.h"

#include <QDir>

namespace bd::cli {
namespace {

struct FetchOptions {
    JobSelection job;
    QString destination;
    bool overwrite = false;
};

Result<ExitStatus> runFetch(Invocation& invocation, const FetchOptions& options)
{
    const auto job = invocation.resolveJob(options.job);
    if (!job)
        return fail(job);
    const QString directory = options.destination.isEmpty() ? job->label() : options.destination;
    const auto fetched = fetchJob(invocation.backend, *job, QDir(directory).absolutePath(), options.overwrite,
                                  invocation.context());
    if (!fetched)
        return fail(fetched);
    if (invocation.isJson)
        printJson(fetchedToJson(*fetched, directory));
    else
        print(sanitizeForTerminal(fetched->toDisplayString(directory)));
    printDiagnostic(fetched->formatAmbiguity());
    printDiagnostic(fetched->formatProblems());
    if (fetched->kept.isEmpty())
        return fetched->problems.isEmpty() ? Done : Failure;
    return fail(Error::Failed,
                tr("These files differ in the destination, and were not overwritten: %1.")
                    .arg(formatNameList(fetched->kept, 20)),
                tr("Add --overwrite, or give another directory."));
}

} // namespace

void addFetchCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("fetch", tr("Copy a job's logs and output files to this computer"),
                                           "bdeck fetch job7 results");
    FetchOptions& options = command.setHandler(runFetch);
    command.addJobs(options.job, Subcommand::One)
        .addValue("DIR", {}, options.destination,
                  tr("The destination; by default, a directory named after the job"))
        .addFlag("--overwrite", options.overwrite, tr("Replace files that differ"));
}

} // namespace bd::cli
