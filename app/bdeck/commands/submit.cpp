#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/formats/job_file.h"
#include "backend/formats/submit_flags.h"
#include "backend/launch/examples.h"
#include "backend/launch/job_script.h"
#include "backend/launch/prepare.h"
#include "backend/launch/rerun/rerun.h"
#include "backend/presentation/json.h"
#include "core/shell_words.h"

#include <QDir>
#include <QRegularExpression>

namespace bd::cli {
namespace {

struct SubmitCommandOptions {
    JobRequest request;
    QString file;
    std::optional<QString> example;
    bool draft = false;
    bool wait = false;
};

struct MatlabOptions : SubmitCommandOptions {
    bool hasDriver = false; // -np includes the driver
    QString processCount;
    QString minutes;
};

struct RerunOptions {
    JobSelection job;
    JobRequest overrides;
    bool failedOnly = false;
    bool wait = false;
};

Result<JobRequest> buildRequest(const Invocation& invocation, const SubmitCommandOptions& options)
{
    JobRequest flags = options.request;
    flags.currentDirectory = QDir::currentPath();
    if (options.example && !(options.file.isEmpty() && flags.command.isEmpty()))
        return fail(Error::BadInput, tr("Give either --example or your own command, script or function."));
    if (options.draft && options.wait)
        return fail(Error::BadInput, tr("--wait cannot be used with --draft: a draft does not start."));
    if (flags.command.size() == 1 && flags.script.isEmpty() &&
        flags.command.first().contains(QRegularExpression(" [|&;<>]")))
        printDiagnostic(tr("The command is not run in a shell. To use one, write: -- sh -c %1")
                            .arg(quoteShellArgument(flags.command.first())));
    if (!options.example && options.file.isEmpty())
        return flags;
    const auto file =
        options.example
            ? loadExampleRequest(options.example->isEmpty() ? listExampleNames().first() : *options.example,
                                 invocation.backend.jobs.directory())
            : readJobFile(options.file);
    return file.transform([&](const JobRequest& parsed) { return applyOverrides(parsed, flags); });
}

ExitStatus reportSubmission(Invocation& invocation, const Submission& submission, bool waits)
{
    std::ranges::for_each(submission.notes, printDiagnostic);
    ExitStatus status = submission.problem ? reportError(*submission.problem) : Done;
    if (!submission.wasRejected && !invocation.isJson)
        print(submission.job.label());

    Result<Job> job = submission.job;
    if (waits && !submission.wasRejected) {
        job = invocation.waitForJob(*job);
        status = job ? getJobExitStatus(*job) : reportError(job.error());
        if (job && (status != Done || hasProgressLine()))
            printDiagnostic(formatOutcome(*job));
        if (job)
            suggestNextCommands(*job);
    }
    if (invocation.isJson)
        printJson(jobToJson(job.value_or(submission.job), !job));
    if (!submission.wasRejected && !checkOutput())
        printDiagnostic(tr("The job is %1. Do not submit it again.").arg(submission.job.label()));
    return status;
}

ExitStatus printScript(const JobSpec& spec, bool asJson)
{
    std::ranges::for_each(spec.notes, printDiagnostic);
    if (!spec.unresolvedRemotePaths.isEmpty())
        printDiagnostic(tr("%1 will be looked up on the cluster.").arg(spec.unresolvedRemotePaths.first()));
    const QString script = buildPreviewScript(spec);
    asJson ? printJson(scriptToJson(script)) : print(script.trimmed());
    return Done;
}

// A job on an open pool uses that pool's profile, unless `request` names one.
JobRequest applyPoolProfile(const Backend& backend, JobRequest request)
{
    if (!request.on.isEmpty() && request.profile.isEmpty())
        request.profile =
            backend.jobs.findByReference(request.on).value_or(std::nullopt).value_or(Job()).profile;
    return request;
}

// Resolves the paths in `flags` against the current directory, not the job file's directory.
JobRequest resolveFlagPaths(JobRequest request, const JobRequest& flags, const Profile& profile)
{
    for (const auto& [key, values] : flags.fieldOverrides.asKeyValueRange()) {
        if (const Field& field = *findField(key);
            !field.isList() && request.currentDirectory != QDir::currentPath())
            request.fieldOverrides[key] = resolveRelativePaths(QDir::currentPath(), values, field, profile);
    }
    return request;
}

Result<ExitStatus> runSubmit(Invocation& invocation, const SubmitCommandOptions& options)
{
    const auto request = buildRequest(invocation, options).transform([&](const JobRequest& parsed) {
        return applyPoolProfile(invocation.backend, parsed);
    });
    const auto spec = request.and_then([&](const JobRequest& parsed) {
        return invocation.loadProfile(parsed.profile).and_then([&](const Profile& profile) {
            const JobRequest resolved = resolveFlagPaths(parsed, options.request, profile);
            return invocation.isDryRun || options.draft
                       ? buildJobSpec(profile, resolved)
                       : prepareJob(invocation.backend, profile, resolved, invocation.context());
        });
    });
    if (!spec)
        return fail(spec);
    if (invocation.isDryRun)
        return printScript(*spec, invocation.isJson);
    const auto submission = options.draft
                                ? saveDraft(invocation.backend, *spec).transform([&](const Job& job) {
                                      return Submission{.job = job, .notes = spec->notes};
                                  })
                                : submitJob(invocation.backend, *spec, invocation.context());
    return submission.transform(
        [&](const Submission& result) { return reportSubmission(invocation, result, options.wait); });
}

Result<ExitStatus> runMatlabSubmit(Invocation& invocation, const MatlabOptions& options)
{
    const int workerCount = options.processCount.toInt() - int(options.hasDriver);
    if (workerCount < 1)
        return fail(Error::BadInput,
                    options.hasDriver
                        ? tr("-np must be at least 2, since it counts the driver and the workers.")
                        : tr("-np must be at least 1."));
    JobRequest request = options.request;
    (options.hasDriver ? request.pool : request.mpi) = QString::number(workerCount);
    if (!request.function.endsWith(".m"))
        request.function += ".m";
    if (!options.minutes.isNull())
        request.fieldOverrides["job.time_limit"] = {options.minutes};
    return runSubmit(invocation, {.request = request, .wait = options.wait});
}

Result<ExitStatus> runRerun(Invocation& invocation, const RerunOptions& options)
{
    return invocation.resolveJob(options.job)
        .and_then([&](const Job& job) {
            return rerunJob(invocation.backend, job, options.failedOnly, invocation.context(),
                            options.overrides.fieldOverrides);
        })
        .transform([&](const Submission& submission) {
            return reportSubmission(invocation, submission, options.wait);
        });
}

// Adds the flags of the job options and profile fields: all, or those among the space-separated
// `selectedNames`.
void addJobOptions(Subcommand& command, JobRequest& request, const QString& selectedNames = {})
{
    const QStringList names = selectedNames.split(' ', Qt::SkipEmptyParts);
    for (const JobOption& option : jobOptions()) {
        if (!names.isEmpty() && !names.contains(option.key))
            continue;
        const auto add = [&request, &option](const QString& value) -> Result<> {
            if (value.isEmpty())
                return fail(Error::BadInput, tr("--%1 is empty").arg(option.key));
            option.set(request, (option.isList() ? option.get(request) : QStringList()) << value);
            return {};
        };
        if (option.isSwitch())
            command.addFlag("--" + option.key, request.*std::get<bool JobRequest::*>(option.member),
                            option.help);
        else
            command.addValues("--" + option.key, option.placeholder, add, option.help);
    }
    for (const Field& field : fields()) {
        if (field.flag.isEmpty() || (!names.isEmpty() && !names.contains(field.flag)))
            continue;
        const auto add = [&overrides = request.fieldOverrides, &field](const QString& value) {
            overrides[field.key] = (field.isList() ? overrides.value(field.key) : QStringList()) << value;
            return Result<>();
        };
        command.addValues("--" + field.flag, "VALUE", add,
                          field.label + ". " + field.help +
                              (field.isList() ? tr("; may be repeated") : QString()));
    }
}

void addCommonOptions(Subcommand& command, SubmitCommandOptions& options)
{
    command.addProfileOption(options.request.profile, tr("The profile to use instead of the default"))
        .addDryRunFlag(tr("Print the script, and do not connect"));
}

void addWaitFlag(Subcommand& command, bool& target)
{
    command.addFlag("--wait", target, tr("Wait for the job, and exit 0 only if it finished"));
}

void addMatlabCommand(const Subcommand& parent, const char* name, const QString& summary, bool hasDriver)
{
    Subcommand command = parent.addCommand(
        name, summary, QString("bdeck %1 -np 12 -maxtime 20 my_function '1, {3, 4}'").arg(name));
    MatlabOptions& options = command.setHandler(runMatlabSubmit);
    options.hasDriver = hasDriver;
    command.addRequiredValue("FUNCTION", options.request.function, tr("The function's name or file"))
        .addValue("ARGUMENTS", {}, options.request.arguments, tr("The number of outputs, and a cell array"))
        .addValue("--np", "N", options.processCount,
                  tr("The number of Octave or MATLAB processes; alias: -np"))
        .addValue("--maxtime", "MINUTES", options.minutes, tr("The time limit; alias: -maxtime"));
    addJobOptions(command, options.request,
                  "name nodes queue account cpus memory gpus attach workdir module env setup scheduler-arg "
                  "profile-code");
    addCommonOptions(command, options);
    addWaitFlag(command, options.wait);
}

} // namespace

void addSubmitCommands(const Subcommand& parent, const QStringList& jobCommand)
{
    Subcommand submit =
        parent.addCommand("submit",
                          tr("Submit a job: bdeck submit [OPTIONS] -- COMMAND [ARGUMENT...], or with "
                             "--script, --function or --file"),
                          "bdeck submit -p campus --time 2h --memory 4G -- python3 fit.py\n"
                          "  bdeck submit --each meshes.txt --attach meshes -- ./solve --mesh {}\n"
                          "  bdeck submit --function model.py:fit --param rate=0.1,0.2 --param depth=2,4\n"
                          "  bdeck submit -p campus --pool 16 --range 1:1000000 --function model.py:fit");
    SubmitCommandOptions& options = submit.setHandler(runSubmit);
    options.request.command = jobCommand;
    addCommonOptions(submit, options);
    submit.addValue("--file", "JOB.yaml", options.file, tr("A job file; the other options take precedence"));
    addJobOptions(submit, options.request);
    submit
        .addOptionalValue("--example", "[NAME]", options.example,
                          tr("Submit an example: ") + listExampleNames().join(", "))
        .addFlag("--draft", options.draft, tr("Save the job as a draft; bdeck release submits it"));
    addWaitFlag(submit, options.wait);

    Subcommand rerun =
        parent.addCommand("rerun", tr("Resubmit a job as a new job"), "bdeck rerun job7 --failed --time 4h");
    RerunOptions& rerunOptions = rerun.setHandler(runRerun);
    addJobOptions(rerun, rerunOptions.overrides, "time timeout memory");
    rerun.addJobs(rerunOptions.job, Subcommand::One)
        .addFlag("--failed", rerunOptions.failedOnly,
                 tr("Reuse the successful results, and run only the other tasks"));
    addWaitFlag(rerun, rerunOptions.wait);

    addMatlabCommand(parent, "mlrun", tr("Submit a .m function as a parallel job, on -np labs"), false);
    addMatlabCommand(parent, "mlprun",
                     tr("Submit a .m function or script as a pool job; -np counts its driver too"), true);
}

void addPoolOpenCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("open", tr("Submit an open pool, and print its job name"),
                                           "bdeck pool open -p campus --time 2h 16\n  bdeck submit --on job7 "
                                           "--range 1:5000 --function model.py:fit");
    SubmitCommandOptions& options = command.setHandler(runSubmit);
    options.request.open = true;
    options.request.pool = "auto";
    command.addValue("N", {}, options.request.pool,
                     tr("The number of workers; by default, from the profile"));
    addJobOptions(command, options.request,
                  "name nodes time idle queue account cpus memory gpus module conda env setup scheduler-arg");
    addCommonOptions(command, options);
}

} // namespace bd::cli
