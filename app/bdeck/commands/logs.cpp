#include "app/bdeck/commands/commands.h"
#include "backend/presentation/json.h"
#include "backend/services/job_logs.h"

namespace bd::cli {
namespace {

struct LogsOptions {
    JobSelection job;
    QString task;
    QString tail;
    bool follow = false;
    bool schedulerLog = false;
};

Result<std::optional<int>> parseNumberOption(const char* name, const QString& text)
{
    bool isNumber = false;
    const int number = text.toInt(&isNumber);
    if (!text.isNull() && (!isNumber || number < 0))
        return fail(Error::BadInput, tr("%1 must be an integer, not “%2”.").arg(name, text));
    return isNumber ? std::optional(number) : std::nullopt;
}

Result<ExitStatus> runLogs(Invocation& invocation, const LogsOptions& options)
{
    const auto task = parseNumberOption("--task", options.task);
    const auto tail = parseNumberOption("--tail", options.tail);
    if (!task || !tail)
        return task ? fail(tail) : fail(task);
    LogOptions request{
        .task = *task, .lastLineCount = *tail, .follows = options.follow, .onOutage = reportOutage};
    if (options.schedulerLog)
        request.kinds = {SchedulerLog};
    std::map<LogKind, QByteArray> collected;
    for (const LogKind kind : request.kinds)
        collected[kind] = {};
    const auto consume = [&](LogKind kind, const QByteArray& bytes) {
        invocation.isJson ? void(collected[kind] += bytes) : printLog(bytes, kind == ErrorLog);
        return checkOutput();
    };
    const auto result = invocation.resolveJob(options.job).and_then([&](const Job& job) {
        return streamJobLogs(invocation.backend, job, request, consume, invocation.context());
    });
    if (!checkOutput())
        return Failure; // main() reports the cause
    if (result && invocation.isJson)
        printJson(logsToJson(collected));
    return result.transform([] { return Done; });
}

} // namespace

void addLogsCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand(
        "logs", tr("Print a job's output, and its errors on standard error"), "bdeck logs job7 -f");
    LogsOptions& options = command.setHandler(runLogs);
    command
        .addValue("--task", "K", options.task,
                  tr("Only this task or rank, counted from 1; for a job script's array, the array index"))
        .addValue("--tail", "N", options.tail,
                  tr("Only the last N lines, counted across the logs of all tasks"))
        .addJobs(options.job, Subcommand::One)
        .addFlag("-f,--follow", options.follow, tr("Follow the log until the job ends"))
        .addFlag("--scheduler", options.schedulerLog,
                 tr("Print the output of the scheduler and the login scripts instead"));
}

} // namespace bd::cli
