#include "backend/results/logs.h"

#include "backend/formats/job_directory.h"
#include "backend/remote/command_batch.h"

namespace bd {

Result<LogFiles> findLogs(Backend& backend, const Site& site, const Job& job, int task,
                          const OperationContext& context)
{
    if (job.isManaged() && job.directory.isEmpty())
        return LogFiles();
    if (const QString taskBasePath = jobDirectory::getTaskOutputPath(job, task);
        job.partCount() > 0 && task > 0)
        return LogFiles{taskBasePath + ".out", taskBasePath + ".err"};
    if (const QString control = jobDirectory::getControlDirectory(job) + '/';
        job.isNativeScript && !job.hasTasks())
        return LogFiles{control + jobDirectory::outputFile, control + jobDirectory::errorFile,
                        job.directory + '/' + Scheduler::logFile};
    if (job.isManaged())
        return LogFiles{job.directory + '/' + jobDirectory::outputFile,
                        job.directory + '/' + jobDirectory::errorFile,
                        job.directory + '/' + Scheduler::logFile};
    const auto query = site.scheduler().buildLogPathsQuery(job.status, task);
    const auto paths = query ? backend.runQuery(site, *query, context)
                             : LogPaths{job.status.outputPath, job.status.errorPath};
    return paths.transform([](const LogPaths& found) {
        return LogFiles{found.output, found.errors == found.output ? QString() : found.errors};
    });
}

QString formatMissingLogReason(const Job& job, const QString& path)
{
    if (job.isManaged() && job.directory.isEmpty())
        return tr("The job has not been submitted.");
    if ((path.isEmpty() && job.status.isArray() && isActive(job.status.state)) || job.partCount() > 0)
        return tr("That task has no log yet. It may not exist, or not have started.");
    if (path.isEmpty())
        return tr("The scheduler does not report this job’s log path.");
    if (!job.isManaged() && job.status.outputPath.isEmpty() && isTerminalState(job.status.state) &&
        job.status.started > 0)
        return tr("The scheduler no longer reports the job’s log path, and there is no log at the default "
                  "path %1.")
            .arg(path);
    if (job.isNativeScript && job.status.started > 0 && !path.endsWith(Scheduler::logFile))
        return tr("The script has no log file, or it has been moved or deleted.");
    if (job.status.isArray())
        return tr("There is no log at %1. That task may not exist, or not have started.").arg(path);
    if (job.status.started == 0)
        return isActive(job.status.state) ? tr("The job has not started yet.") : tr("The job never started.");
    if (!job.isManaged() && isActive(job.status.state))
        return tr("There is no log at %1 yet. PBS and LSF deliver it when the job ends.").arg(path);
    if (job.isNativeScript && path.endsWith(Scheduler::logFile))
        return tr("The scheduler writes its messages to the script’s own logs.");
    return tr("There is no readable log at %1. It may have been removed, or written elsewhere.").arg(path);
}

Result<QString> readScript(Backend& backend, const Job& job, const OperationContext& context)
{
    if (job.isManaged())
        return job.script;
    return backend.findSite(job).and_then([&](const Site& site) -> Result<QString> {
        if (const auto query = site.scheduler().buildScriptQuery(job.status))
            return backend.runQuery(site, *query, context);
        return fail(Error::Failed,
                    tr("%1 was not submitted with Batchdeck, and its scheduler no longer has the script.")
                        .arg(job.label()));
    });
}

QueryFor<LogChunk> buildLogQuery(const LogRequest& request)
{
    static const Script script = loadShellScript("log");
    return {{{remotePath(request.path), QString::number(request.from), QString::number(request.maxBytes),
              request.tail ? "tail" : "on"},
             script},
            [path = request.path](const Reply& reply) -> Result<LogChunk> {
                if (reply.status != 0)
                    return fail(Error::Failed,
                                tr("Cannot read %1: %2.").arg(path, reply.combinedOutput().section(": ", -1)),
                                {}, reply.combinedOutput());
                const qsizetype headerEnd = reply.out.indexOf('\n');
                const QByteArrayList header = reply.out.left(headerEnd).simplified().split(' ');
                return LogChunk{header.first().toLongLong(), header.value(1).toLongLong(),
                                reply.out.mid(headerEnd + 1), header.size() < 3};
            }};
}

Result<std::vector<LogChunk>> readLogs(Backend& backend, const Site& site,
                                       const std::vector<LogRequest>& requests,
                                       const OperationContext& context)
{
    std::vector<Result<LogChunk>> results(requests.size());
    CommandBatch batch;
    for (size_t i = 0; i < requests.size(); ++i)
        batch.add(buildLogQuery(requests[i]), results[i]);
    if (auto batchResult =
            requests.empty() ? Result<>() : batch.run(backend.connections, site.settings.connection, context);
        !batchResult)
        return fail(batchResult);
    std::vector<LogChunk> chunks;
    for (const Result<LogChunk>& result : results) {
        if (!result)
            return fail(result);
        chunks.push_back(*result);
    }
    return chunks;
}

Result<> streamTaskLogs(Backend& backend, const Site& site, const Job& job, LogKind kind, int firstTask,
                        const std::function<void(const QByteArray&)>& handleChunk,
                        const OperationContext& context)
{
    if (firstTask > job.partCount() && !job.arrayIndices.isEmpty())
        return {};
    const Command command{{remotePath(job.directory), kind == OutputLog ? "out" : "err",
                           QString::number(ArrayIndices(job.arrayIndices).getIndex(firstTask))},
                          loadShellScript("task_logs")};
    return backend.connections.stream(site.settings.connection, command, handleChunk, context)
        .transform([](const Reply&) {});
}

Result<QByteArray> searchLog(Backend& backend, const Site& site, const QString& path, const QString& text,
                             const OperationContext& context)
{
    const Command command{{remotePath(path), text, QString::number(maxLogMatches)},
                          loadShellScript("search_log")};
    return backend.runQuery<QByteArray>(
        site,
        {command,
         [](const Reply& reply) -> Result<QByteArray> {
             if (!reply.err.isEmpty())
                 return fail(
                     Error::Failed,
                     tr("The log cannot be searched: %1").arg(QString::fromUtf8(reply.err).trimmed()));
             return reply.out;
         }},
        context);
}

Result<qint64> findLastLinesOffset(Backend& backend, const Site& site, const QString& path, int lineCount,
                                   const OperationContext& context)
{
    const Command command{{remotePath(path), QString::number(lineCount)}, loadShellScript("last_lines")};
    return backend.runQuery<qint64>(
        site,
        {command, [](const Reply& reply) { return std::max<qint64>(reply.out.trimmed().toLongLong(), 0); }},
        context);
}

} // namespace bd
