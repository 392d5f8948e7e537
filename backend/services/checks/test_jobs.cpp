#include "backend/services/checks/test_jobs.h"

#include "backend/launch/submit_commands.h"
#include "backend/results/logs.h"
#include "backend/tracking/rules/state_reconciliation.h"

#include "backend/launch/execution/runner_source.h"
#include "backend/model/shell_quoting.h"
#include "backend/profiles/fields.h"
#include "backend/results/pool_results.h"
#include "core/logging.h"
#include <thread>

namespace bd {
namespace {

// Clean-up also runs after a stop request, and must not delay the exit for long.
constexpr Seconds cleanUpTimeout(8);
constexpr auto testJobName = "batchdeck-test";

} // namespace

TestJobs::TestJobs(Backend& backend, const Profile& profile, QString createdStorage)
    : m_backend(backend), m_profile(profile), m_site(Site::of(profile)),
      m_createdStorage(std::move(createdStorage))
{
    m_profile.job.email.clear();
    m_profile.job.attachedFiles.clear();
    m_profile.task.retries.reset();
    m_profile.task.captureOutput.reset();
    m_profile.job.timeLimit = std::min(profile.job.timeLimit.value_or(Seconds::max()), Seconds(180));
}

// NOLINTNEXTLINE(bugprone-exception-escape): it means shared_from_this() on a session that is always shared.
TestJobs::~TestJobs()
{
    std::stop_source stopSource;
    const std::jthread timer([&stopSource](const std::stop_token& done) {
        if (sleepFor(cleanUpTimeout, done))
            stopSource.request_stop();
    });
    cleanUp({nullptr, stopSource.get_token()});
}

JobList TestJobs::jobs() const
{
    JobList all;
    for (const Test& test : m_tests)
        all.push_back(std::make_shared<const Job>(test.job));
    return all;
}

Result<> TestJobs::submitProbe(const QStringList& arguments, const OperationContext& context)
{
    const JobSettings settings = withDefaults(m_profile).job;
    const QStringList probe{"sh",
                            "-c",
                            loadShellScript("probe").text,
                            "probe",
                            posix::quoteCommandLine(settings.python),
                            posix::quoteCommandLine(settings.matlab)};
    return buildJobSpec(m_profile,
                        {testJobName, m_profile.connection.isWindows ? QStringList{"whoami"} : probe})
        .and_then([&](const JobSpec& spec) { return submit(spec, arguments, context); });
}

Result<> TestJobs::submitMpiProbe(int ranks, int nodes, const QString& launcher,
                                  const OperationContext& context)
{
    Profile profile = m_profile;
    profile.scheduler.mpiLauncher = launcher;
    const bool isWindows = profile.connection.isWindows;
    if (!isWindows)
        profile.job.setup += '\n' + loadShellScript("mpi_probe").text;
    return buildJobSpec(profile, {.name = testJobName,
                                  .command = {isWindows ? "hostname" : "./mpi-probe"},
                                  .mpi = QString::number(ranks),
                                  .nodes = nodes > 1 ? QString::number(nodes) : QString()})
        .and_then([&](const JobSpec& spec) { return submit(spec, {}, context); });
}

Result<> TestJobs::submitPoolProbe(int workers, int nodes, const OperationContext& context)
{
    return buildJobSpec(m_profile, {.name = testJobName,
                                    .command = {"echo", "task"},
                                    .range = QString("1:%1").arg(poolProbeTasks),
                                    .pool = QString::number(workers),
                                    .nodes = nodes > 1 ? QString::number(nodes) : QString()})
        .and_then([&](const JobSpec& spec) {
            return installRunner(m_backend, spec.allocation.settings, context).and_then([&] {
                return submit(spec, {}, context);
            });
        });
}

Result<> TestJobs::submit(JobSpec spec, const QStringList& arguments, const OperationContext& context)
{
    spec.allocation.arguments = arguments;
    Job& job = m_tests.emplace_back(jobDirectory::makeTestJob(spec)).job;

    const auto sent =
        (spec.files.empty()
             ? Result<>()
             : m_backend.connections.shell(m_profile.connection, context).and_then([&](ShellLease shell) {
                   return jobDirectory::stageFiles(std::move(shell), m_backend.connections.timeout, spec,
                                                   job.token, context);
               }))
            .and_then([&] {
                return m_backend.connections.runOne(
                    m_profile.connection, jobDirectory::buildUploadAndSubmitCommand(job, spec), context);
            })
            .and_then([&](const Reply& reply) { return jobDirectory::parseSubmitReply(reply, job); });
    if (!sent)
        return fail(sent);
    const SubmitResult submitResult = sent->submitRecord.parseResult(m_site.settings.scheduler);
    applySubmitResult(job, submitResult, m_backend.now());
    return submitResult.outcome == SubmitResult::Rejected ? std::unexpected(submitResult.error) : Result<>();
}

Result<> TestJobs::update(bool queriesScheduler, const OperationContext& context)
{
    const Query query = m_site.scheduler().buildQueueQuery(m_site.settings.scheduler);
    std::vector<Command> commands{jobDirectory::buildEventLogsCommand(jobs())};
    if (queriesScheduler)
        commands.insert(commands.begin(), query.command);
    const auto replies = m_backend.connections.run(m_profile.connection, commands, context);
    const auto queue = replies.and_then([&](const std::vector<Reply>& all) {
        return queriesScheduler ? query.parse(all.front()) : Listing();
    });
    if (!queue)
        return fail(queue);

    const auto records = jobDirectory::parseEventLogs(replies->back());
    for (auto& [job, record, output, errors] : m_tests) {
        record = records.value(job.token);
        const auto row = std::ranges::find_if(queue->jobs, [&](const JobStatus& status) {
            return status.id == job.status.id || jobDirectory::extractToken(status.workdir) == job.token;
        });
        if (row != queue->jobs.end())
            job.status = *row;
        else if (queriesScheduler && isActive(job.status.state) && queue->unparsedLines.isEmpty() &&
                 m_site.getCapabilities().listDelay.count() == 0)
            job.status.state = State::Unknown;
    }
    return {};
}

Result<> TestJobs::readLogs(const OperationContext& context)
{
    constexpr qint64 maxLogBytes = 8000;
    QStringList files{jobDirectory::outputFile, jobDirectory::errorFile, Scheduler::logFile, poolResultsFile};
    for (const char* rankLog : {"1.out", "2.out", "1.err", "2.err"})
        files << QString("%1/%2").arg(jobDirectory::taskOutputDirectory, rankLog);
    std::vector<LogRequest> requests;
    for (const Test& test : m_tests) {
        for (const QString& file : files)
            requests.push_back({test.job.directory + '/' + file, 0, maxLogBytes, true});
    }
    return bd::readLogs(m_backend, m_site, requests, context)
        .transform([&](const std::vector<LogChunk>& pieces) {
            for (auto piece = pieces.begin(); Test & test : m_tests) {
                std::array<QByteArray, 2> texts;
                for (const QString& file : files)
                    texts.at(file.contains("out.log") || file.endsWith(".out") || file == poolResultsFile
                                 ? 0
                                 : 1) += piece++->bytes;
                test.output = QString::fromUtf8(texts[0]).trimmed();
                test.errors = QString::fromUtf8(texts[1]).trimmed();
            }
        });
}

void TestJobs::cleanUp(const OperationContext& context)
{
    // A submission that a stop request interrupted must not take effect after this.
    logIfFailed(m_backend.connections.run(m_profile.connection,
                                          {jobDirectory::buildAbortSubmitCommand(jobs())}, context));
    for (bool cancelled = false; !m_tests.empty() && update(true, context);
         sleepFor(m_site.descriptor().minPollInterval, context.stop)) {
        QStringList ids;
        bool isSubmitting = false;
        bool isDeliveringLog =
            false; // delivery would fail without the job's directory, and the log would be mailed to the user
        for (const Test& test : m_tests) {
            if (isActive(test.job.status.state) && !test.record.exitCode)
                ids << test.job.status.id;
            isDeliveringLog |= m_site.getCapabilities().spoolsLogs && isActive(test.job.status.state) &&
                               test.record.exitCode;
            isSubmitting |= !test.record.submitRecord && test.job.status.id.isEmpty() &&
                            !isTerminalState(test.job.status.state);
        }
        if ((ids.isEmpty() || (cancelled && m_site.getCapabilities().listDelay.count() > 0)) &&
            !isSubmitting && !isDeliveringLog)
            break;
        ids.removeAll(QString());
        if (!ids.isEmpty() && !std::exchange(cancelled, true))
            logIfFailed(m_backend.connections.run(
                m_profile.connection,
                {m_site.scheduler()
                     .buildActionQuery(m_site.settings.scheduler, Action::Cancel, ids, {})
                     .command},
                context));
    }
    Command remove{{m_createdStorage}, loadShellScript("remove_tests")};
    for (const Test& test : m_tests)
        remove.arguments << remotePath(test.job.directory);
    logIfFailed(m_backend.connections.run(m_profile.connection, {remove}, context));
}

} // namespace bd
