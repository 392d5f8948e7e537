#include "backend/results/outputs.h"
#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/tracking/poll/poll.h"

namespace bd::cli {
namespace {

struct OutputsOptions {
    JobSelection job;
    bool csv = false;
};

Result<ExitStatus> runOutputs(Invocation& invocation, const OutputsOptions& options)
{
    if (invocation.isJson && options.csv)
        return fail(Error::BadInput, tr("Give only one of --json and --csv."));
    const auto job = invocation.resolveJob(options.job).and_then([&](const Job& stored) {
        return refreshJob(invocation.backend, stored, invocation.context());
    });
    const auto outputs = job.and_then([&](const Job& current) {
        return Outputs::readAll(invocation.backend, current, invocation.context());
    });
    if (!outputs)
        return fail(outputs);
    if (isActive(job->status.state))
        printDiagnostic(tr("%1 has not ended yet.").arg(job->label()));
    if (invocation.isJson) {
        outputs->writeJson(printBytes);
    } else if (options.csv) {
        outputs->writeCsv(printBytes);
    } else if (job->partCount() == 0) {
        outputs->getState(1) == State::Finished ? print(sanitizeForTerminal(outputs->text(1)))
                                                : printDiagnostic(formatOutcome(*job));
    } else {
        std::vector<QStringList> rows{outputs->columnTitles().join('\n').toUpper().split('\n')};
        for (int task = 1; task <= outputs->count(); ++task) {
            rows.push_back(outputs->row(task));
            if (task % 100'000 == 0 || task == outputs->count())
                printTable(std::exchange(rows, {}));
        }
    }
    return Done;
}

} // namespace

void addOutputsCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("outputs", tr("Print the output of each task or rank of a job"),
                                           "bdeck outputs job7 --csv");
    OutputsOptions& options = command.setHandler(runOutputs);
    command.addJobs(options.job, Subcommand::One)
        .addFlag("--csv", options.csv, tr("Print CSV, with the inputs beside the outputs"));
}

} // namespace bd::cli
