#include "tests/support/scripted_slurm.h"

#include "backend/formats/job_directory.h"
#include "backend/schedulers/slurm/slurm_listing.h"
#include "backend/tracking/poll/poll.h"
#include "core/random_token.h"

#include <QRegularExpression>

namespace bd::test {
namespace {

bool isPendingQueueQuery(const Command& command)
{
    return command.arguments.last().text.contains("PriorityLong");
}

Reply formatPendingQueue(const QMap<QString, ScriptedSlurm::Row>& rows)
{
    QString text;
    for (const auto& [id, row] : rows.asKeyValueRange())
        text +=
            QString("%1|main|%2|0|%3|\n").arg(id, row["Reason"] == "JobHeldUser" ? "0" : "100", row["State"]);
    return {0, text.toUtf8()};
}

// Each query chooses a random separator.
Reply formatListing(const Command& command, const QMap<QString, ScriptedSlurm::Row>& rows, SlurmSource source)
{
    static const QRegularExpression separatorOption("^--delimiter=(.*)|^--Format=JobArrayID:(.*?),");
    QString separator;
    for (const Argument& argument : command.arguments) {
        const auto match = separatorOption.match(argument.text);
        separator += match.captured(1) + match.captured(2);
    }
    QString text;
    for (const ScriptedSlurm::Row& row : rows) {
        for (const QString& field : listSlurmFields(source))
            text += row.value(field) + separator;
        text += '\n';
    }
    return {0, text.toUtf8()};
}

} // namespace

ScriptedSlurm::ScriptedSlurm()
    : backend(m_directory.filePath("config"), m_directory.filePath("data"),
              std::make_unique<ScriptedExecutor>()),
      executor(static_cast<ScriptedExecutor&>(backend.connections)),
      site(Site::of(
          {.name = "campus", .connection = {.host = "login.invalid"}, .scheduler = {.type = "slurm"}}))
{
    backend.now = [this] { return now; };
    executor.setResponder("squeue", [this](const Command& command) {
        return isPendingQueueQuery(command) ? formatPendingQueue(queue)
                                            : formatListing(command, queue, SlurmSource::Queue);
    });
    executor.setResponder("sacct", [this](const Command& command) {
        return formatListing(command, accounting, SlurmSource::Accounting);
    });
    executor.setResponder("records", [this](const Command&) {
        QString text;
        for (const auto& [directory, lines] : records.asKeyValueRange()) {
            text += "folder " + directory + '\n';
            for (const QString& line : lines)
                text += QString("record %1 %2\n").arg(now).arg(line);
        }
        return Reply{0, text.toUtf8()};
    });
}

Job ScriptedSlurm::addJob(const QString& id, const QString& state)
{
    const auto makeJob = [&](qint64 number) {
        Job job{.origin = JobOrigin::Managed,
                .number = number,
                .site = site.key,
                .profile = "campus",
                .status = {.id = id, .name = "fit", .state = State::Queued, .submitted = now},
                .token = generateToken()};
        job.directory = jobDirectory::path("/storage", job.label(), job.token);
        return job;
    };
    Job job = backend.jobs.add(site, makeJob).value();
    queue[id] = {{"JobArrayID", id},
                 {"JobID", id},
                 {"Name", "fit"},
                 {"State", state},
                 {"Partition", "main"},
                 {"SubmitTime", QString::number(now)},
                 {"StartTime", state == "PENDING" ? "N/A" : QString::number(now)},
                 {"WorkDir", job.directory}};
    return job;
}

Job ScriptedSlurm::poll(const Job& job, bool recheck)
{
    return pollSite(backend, site, {.recheck = recheck}, {})
        .and_then([&](const PollReport&) { return backend.jobs.reloadJob(job); })
        .value();
}

} // namespace bd::test
