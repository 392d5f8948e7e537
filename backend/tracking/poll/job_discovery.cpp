#include "backend/tracking/poll/job_discovery.h"

#include "backend/formats/job_directory.h"
#include "backend/remote/command_batch.h"
#include "backend/schedulers/shared/listing_builder.h"
#include "backend/tracking/rules/state_reconciliation.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace bd {
namespace {

// Each directory may yield 2 MiB, and a reply is limited to 256 MiB.
constexpr qsizetype directoriesPerRequest = 100;
constexpr Seconds maxHistorySpan = std::chrono::days(7);
constexpr Seconds fallbackHistorySpan = std::chrono::hours(12);

QString getSubmittedId(const SchedulerSettings& scheduler, const jobDirectory::JobEventLog& record)
{
    if (!record.id.isEmpty() || !record.submitRecord)
        return record.id;
    return record.submitRecord->parseResult(scheduler).id;
}

Command buildRecentDirectoriesCommand(const QString& storage, Seconds span)
{
    return {{remotePath(storage), QString::number(span.count() / 60 + 1)}, loadShellScript("recent_folders")};
}

// Returns the possible paths of `directory`, since a row may show only the name of a job directory.
QStringList getCandidatePaths(const QString& directory, QStringList storages)
{
    if (!directory.startsWith(ListingBuilder::unknownStoragePrefix))
        return {directory};
    storages.removeDuplicates();
    for (QString& storage : storages)
        storage += '/' + directory.section('/', -1);
    return storages;
}

Command buildDescribeCommand(const QStringList& storages, const JobList& jobs)
{
    Command command = jobDirectory::buildJobDirectoriesCommand(loadShellScript("describe"), jobs);
    command.arguments.prepend("--");
    for (const QString& storage : storages)
        command.arguments.prepend(remotePath(storage));
    return command;
}

} // namespace

RecentJobs findRecentJobs(Backend& backend, const Site& site, const std::stop_token& stop)
{
    const SchedulerSettings& settings = site.settings.scheduler;
    const Seconds span(std::max<qint64>(backend.now() - backend.jobs.getLastHistoryScanTime(site.key), 0) +
                       outcomeGraceSeconds);
    RecentJobs recent;
    Result<Listing> history = fail(Error::Unreachable, {});
    CommandBatch batch;
    batch.add(site.scheduler().buildRecentlyEndedQuery(settings, std::min(span, maxHistorySpan)), history);
    for (const QString& storage : site.storages) {
        batch.add(buildRecentDirectoriesCommand(storage, span), [&](const Reply& reply) {
            recent.directories << QString::fromUtf8(reply.out).split('\n', Qt::SkipEmptyParts);
        });
    }
    // A site may reject a long time span or time out on it, so retry with a short one.
    if (batch.run(backend.connections, site.settings.connection, {nullptr, stop}) && !history &&
        span > fallbackHistorySpan)
        history = backend.runQuery(
            site, site.scheduler().buildRecentlyEndedQuery(settings, fallbackHistorySpan), {nullptr, stop});
    recent.historyQuerySucceeded = history.has_value();
    if (history)
        recent.ended = std::move(history->jobs);
    return recent;
}

Result<std::vector<Job>> readJobDirectories(Backend& backend, const Site& site,
                                            const QStringList& directories, const OperationContext& context)
{
    static const QRegularExpression plainId(R"(^\w[\w.\[\]-]*$)");
    std::vector<Job> jobs;
    for (qsizetype first = 0; first < directories.size(); first += directoriesPerRequest) {
        // The format is not known yet, so the records are read from both locations.
        JobList stubs;
        JobList format1Stubs;
        for (const QString& directory : directories.mid(first, directoriesPerRequest)) {
            for (const QString& path : getCandidatePaths(directory, site.storages)) {
                stubs.push_back(std::make_shared<const Job>(Job{.directory = path}));
                format1Stubs.push_back(
                    std::make_shared<const Job>(Job{.directory = path, .directoryFormat = 1}));
            }
        }
        const auto replies = backend.connections.run(site.settings.connection,
                                                     {buildDescribeCommand(site.storages, stubs),
                                                      jobDirectory::buildEventLogsCommand(stubs),
                                                      jobDirectory::buildEventLogsCommand(format1Stubs)},
                                                     context);
        if (!replies)
            return fail(replies);
        const auto records = jobDirectory::parseEventLogs(replies->at(1));
        const auto format1Records = jobDirectory::parseEventLogs(replies->at(2));
        const QByteArrayList parts = replies->front().out.split('\0');
        for (qsizetype index = 0; index + 3 < parts.size(); index += 3) {
            const QString directory = QString::fromUtf8(parts[index]);
            const QString token = jobDirectory::extractToken(directory);
            const QJsonDocument description = QJsonDocument::fromJson(parts[index + 1]);
            const int format = description["format"].toInt();
            const QString id = getSubmittedId(site.settings.scheduler,
                                              (format == 1 ? format1Records : records).value(token));
            if (format < 1 || format > currentDirectoryFormat || description["token"] != token ||
                description["scheduler"] != site.settings.scheduler.type ||
                !(id.isEmpty() || id.contains(plainId)))
                continue;
            jobs.push_back(
                {.origin = JobOrigin::Managed,
                 .profile = site.settings.name,
                 .status = {.id = id,
                            .name = description["name"].toString(),
                            .state = State::Queued,
                            .submitted = description["submitted"].toInteger(),
                            .array = {std::clamp(description["tasks"].toInt(), 0, maxTasksInPool)}},
                 .token = token,
                 .directory = directory,
                 .command = description["command"].toString(),
                 .script = QString::fromUtf8(parts[index + 2]),
                 .request = description["request"].toString(),
                 .workdir = description["workdir"].toString(),
                 .ranks = std::clamp(description["ranks"].toInt(), 0, 10'000'000),
                 .poolToken = description["host"].toString(),
                 .hasReturnValues = description["gives_values"].toBool(),
                 .elementCount = description["elements"].toInt(),
                 .directoryFormat = format,
                 .isNativeScript = description["native_script"].toBool(),
                 .previousRuns = description["earlier_runs"].toString(),
                 .arrayIndices = description["array_indices"].toString()});
            jobs.back().kind = parseJobKind(description["kind"].toString(), jobs.back());
        }
    }
    return jobs;
}

} // namespace bd
