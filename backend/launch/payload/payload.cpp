#include "backend/launch/payload/payload.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/file_staging.h"
#include "backend/launch/inputs.h"
#include "backend/launch/job_spec.h"
#include "backend/launch/payload/functions.h"
#include "backend/launch/payload/placeholders.h"
#include "backend/launch/payload/user_script.h"
#include "core/shell_words.h"

namespace bd {
namespace {

// Linux rejects a longer single argument.
constexpr qsizetype maxCommandArgumentBytes = 128 * 1024 - 1;

Result<> checkArguments(const QStringList& arguments)
{
    for (const QString& argument : arguments) {
        if (argument.toUtf8().size() > maxCommandArgumentBytes || argument.contains(QChar(0)))
            return fail(Error::BadInput,
                        tr("An argument is longer than the limit of 128 KiB, or contains a null byte."));
    }
    return {};
}

void setDefaultName(JobSpec& spec, const QString& path)
{
    if (spec.allocation.name.isEmpty())
        spec.allocation.name = path.section('/', -1).left(maxNameLength);
}

Result<> resolve(JobSpec& spec, DistinctPayload& payload, const RemoteLookupResults& lookups)
{
    if (auto valid = checkTaskCount(double(payload.tasks.size()), maxTasksInArray); !valid)
        return valid;
    TaskList list(TaskList::Distinct);
    for (const TaskRequest& task : payload.tasks) {
        auto added = task.function.isEmpty()
                         ? checkArguments(task.command)
                               .and_then([&] { return attachProgram(spec, task.command.first(), lookups); })
                               .transform([&] { list.add(QStringList{"command"} + task.command); })
                         : prepareCall(spec, task.function, task.arguments, lookups)
                               .transform([&](const FunctionCall& call) {
                                   addCallFiles(spec, call.language);
                                   list.add({call.language, call.file, call.name, call.arguments});
                               });
        if (!added)
            return fail(Error::BadInput, tr("Task %1: %2").arg(list.count() + 1).arg(added.error().message),
                        added.error().hint);
    }
    spec.tasks = list;
    const QStringList fields{R"("${batchdeck_fields[1]}")", R"("${batchdeck_fields[2]}")",
                             R"("${batchdeck_fields[3]}")"};
    spec.command = R"("${batchdeck_fields[@]:1}")";
    for (const char* language : {"python", "matlab"})
        payload.callCommands[language] = buildCallCommand(spec, language, fields);
    spec.displayCommand = tr("%L1 distinct tasks").arg(list.count());
    setDefaultName(spec, tr("tasks"));
    return {};
}

void setFunctionCall(JobSpec& spec, const FunctionCall& call)
{
    addCallFiles(spec, call.language);
    spec.hasReturnValues = true;
    spec.octaveFile = call.language == "matlab" ? call.file : QString();
    spec.execution->setFunctionCall(spec, call);
}

Result<> resolve(JobSpec& spec, const NoPayload&, const RemoteLookupResults&)
{
    setDefaultName(spec, tr("pool"));
    return {};
}

Result<> resolve(JobSpec& spec, const CommandPayload& payload, const RemoteLookupResults& lookups)
{
    const QStringList& arguments = payload.arguments;
    if (arguments.first().isEmpty())
        return fail(Error::BadInput, tr("There is no command to run."));
    setDefaultName(spec, arguments.first());
    spec.displayCommand = joinShellArguments(arguments);
    return attachProgram(spec, arguments.first(), lookups)
        .and_then([&] { return buildTaskArguments(arguments, spec.tasks, spec.notes); })
        .transform([&](const QString& taskWords) { spec.execution->setCommand(spec, arguments, taskWords); });
}

Result<> resolve(JobSpec& spec, const ScriptPayload& payload, const RemoteLookupResults& lookups)
{
    // A script's own array passes the index in a variable, and not as an argument.
    const bool hasInputs = spec.tasks.count() > 0;
    setDefaultName(spec, payload.path);
    spec.displayCommand = joinShellArguments(QStringList{payload.path} + payload.arguments);
    return prepareScript(spec, lookups).and_then([&](const QString& start) {
        return buildTaskArguments(payload.arguments, hasInputs ? spec.tasks : TaskList(), spec.notes)
            .transform(
                [&](const QString& arguments) { spec.command = QString(start + ' ' + arguments).trimmed(); });
    });
}

Result<> resolve(JobSpec& spec, const FunctionPayload& payload, const RemoteLookupResults& lookups)
{
    return prepareCall(spec, payload.function, payload.arguments, lookups)
        .transform([&](const FunctionCall& call) {
            setFunctionCall(spec, call);
            spec.displayCommand = QString(payload.function + ' ' + payload.arguments).trimmed();
            setDefaultName(spec, call.name.isEmpty() ? payload.function : call.name);
        });
}

Result<> resolve(JobSpec& spec, const ConsolePayload&, const RemoteLookupResults&)
{
    const Seconds idleTimeout = spec.allocation.settings.job.poolIdle.value_or(Seconds(1));
    setFunctionCall(spec, {"matlab",
                           jobDirectory::getInternalPath("labs/batchdeck_console.m"),
                           {},
                           QString("0, {%1}").arg(idleTimeout.count())});
    spec.displayCommand = tr("The lines typed into the console");
    setDefaultName(spec, tr("console"));
    spec.addInternalFile("console-in", {});
    spec.addInternalFile("console-out", {});
    return {};
}

} // namespace

Result<Payload> parsePayload(const JobRequest& request)
{
    std::vector<Payload> payloads;
    if (!request.script.isEmpty())
        payloads.emplace_back(ScriptPayload{request.script, request.command, request.array});
    else if (!request.command.isEmpty())
        payloads.emplace_back(CommandPayload{request.command});
    if (!request.function.isEmpty())
        payloads.emplace_back(FunctionPayload{request.function, request.arguments});
    if (!request.tasks.empty())
        payloads.emplace_back(DistinctPayload{request.tasks});
    if (request.console)
        payloads.emplace_back(ConsolePayload());

    if (request.open && !payloads.empty())
        return fail(Error::BadInput, tr("--open requires --pool, and no command, script or function."),
                    tr("Submit jobs to the pool afterwards, with --on."));
    if (!request.open && payloads.empty())
        return fail(Error::BadInput, tr("There is nothing to run."),
                    tr("Give a command after “--”, as in: bdeck submit -- hostname"));
    if (payloads.size() > 1)
        return fail(Error::BadInput,
                    request.console
                        ? tr("--console requires --on, and no command, script or function.")
                        : tr("Give only one of a command, a script, a function and a list of tasks."));
    if (!request.array.isEmpty() && request.script.isEmpty())
        return fail(Error::BadInput, tr("--array requires a job script (--script)."),
                    tr("For a command or function, use --range."));
    if (!request.arguments.isEmpty() && request.function.isEmpty())
        return fail(Error::BadInput, tr("--args requires a function (--function)."),
                    tr("Put a command’s or script’s arguments after “--”."));
    return checkArguments(request.command).transform([&] {
        return payloads.empty() ? Payload() : payloads.front();
    });
}

Result<> resolvePayload(JobSpec& spec, const RemoteLookupResults& lookups)
{
    return std::visit([&](auto& payload) { return resolve(spec, payload, lookups); }, spec.payload);
}

} // namespace bd
