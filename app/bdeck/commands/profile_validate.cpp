#include "app/bdeck/commands/commands.h"
#include "backend/platform/interrupts.h"
#include "backend/presentation/json.h"
#include "core/files.h"
#include "core/shell_words.h"

namespace bd::cli {
namespace {

struct ValidateOptions {
    QString name;
    QString reportPath;
};

QString formatStage(const Stage& stage)
{
    QString text = QString("%1 %2 %3 s  %4")
                       .arg(stage.statusName(), -8)
                       .arg(stage.title, -11)
                       .arg(double(stage.duration.count()) / 1000, 5, 'f', 1)
                       .arg(stage.finding.message);
    if (!stage.finding.hint.isEmpty())
        text += "\n         " + stage.finding.hint;
    if (stage.status != Stage::Passed && !stage.finding.raw.isEmpty())
        text += "\n         | " + stage.finding.raw.section('\n', -12).replace('\n', "\n         | ");
    return sanitizeForTerminal(text);
}

// Offers to save the working MPI launcher. Unless the user confirms, prints the command that saves it.
Result<> offerLauncher(Invocation& invocation, Profile profile, const Stages& stages)
{
    const auto stage = std::ranges::find_if_not(stages, &QString::isEmpty, &Stage::workingLauncher);
    if (stage == stages.end() || invocation.isJson)
        return {};
    profile.scheduler.mpiLauncher = stage->workingLauncher;
    if (!invocation.confirm(
            tr("Save “%1” as the MPI launcher of %2?").arg(stage->workingLauncher, profile.name))) {
        printDiagnostic(tr("To save it: %1")
                            .arg(joinShellArguments({"bdeck", "profile", "set", profile.name,
                                                     "scheduler.mpi_launcher=" + stage->workingLauncher})));
        return {};
    }
    return invocation.backend.profiles.find(profile.name)
        .and_then(
            [&](const StoredProfile& stored) { return invocation.backend.saveProfile(stored, profile); })
        .transform(
            [](const Backend::Saved&) { printDiagnostic(tr("Saved. Validate again to test the pool.")); });
}

Result<ExitStatus> runProfileValidate(Invocation& invocation, const ValidateOptions& options)
{
    const auto profile = invocation.loadProfile(options.name);
    if (!profile)
        return fail(profile);
    const InterruptHandler interruptHandler; // so that the test jobs are removed
    const auto progress = [](const Stages& stages) {
        const auto running = std::ranges::find(stages, Stage::Running, &Stage::status);
        if (running != stages.end())
            showProgress(running->title +
                         (running->finding.message.isEmpty() ? "…" : ": " + running->finding.message));
    };
    const Stages stages =
        validateProfile(invocation.backend, *profile,
                        {invocation.context().prompter, interruptHandler.getStopToken()}, progress);

    if (invocation.isJson)
        printJson(stagesToJson(stages));
    else
        std::ranges::for_each(stages, print, formatStage);
    if (auto saved =
            options.reportPath.isEmpty()
                ? Result<>()
                : writeAtomically(options.reportPath, formatValidationReport(*profile, stages).toUtf8());
        !saved)
        return fail(saved);
    if (auto saved = offerLauncher(invocation, *profile, stages); !saved)
        return fail(saved);
    const bool hasFailed = std::ranges::contains(stages, Stage::Failed, &Stage::status);
    return hasFailed || interruptHandler.getStopToken().stop_requested() ? Failure : Done;
}

} // namespace

void addProfileValidateCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("validate", tr("Check a profile by running test jobs"),
                                           "bdeck profile validate campus --report report.txt");
    ValidateOptions& options = command.setHandler(runProfileValidate);
    command.addValue("--report", "FILE", options.reportPath, tr("Also save a report for the help desk"))
        .addRequiredValue("NAME", options.name, tr("The profile"));
}

} // namespace bd::cli
