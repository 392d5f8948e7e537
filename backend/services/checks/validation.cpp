#include "backend/services/checks/validation.h"

#include "backend/profiles/privacy.h"
#include "backend/schedulers/limits.h"
#include "backend/services/checks/test_evaluation.h"
#include "backend/tracking/rules/partial_listing.h"
#include "core/random_token.h"
#include <span>

namespace bd {
namespace {

enum StageIndex {
    ConnectionStage,
    SchedulerStage,
    StorageStage,
    NodesStage,
    BatchStage,
    MpiStage,
    PoolStage
};

// The number of test jobs on specific nodes, in addition to the one that the scheduler places.
constexpr qsizetype extraNodeCount = 3;
constexpr int testRanks = 2;
constexpr Seconds extraNodeTimeout(10);

class Validation {
public:
    Validation(Backend& backend, const Profile& profile, const OperationContext& context,
               std::function<void(const Stages&)> progress, Seconds queueTimeout)
        : m_backend(backend), m_profile(withDefaults(profile)),
          m_scheduler(getScheduler(profile.scheduler.type)), m_context(context),
          m_progress(std::move(progress)), m_queueTimeout(queueTimeout), m_originalProfile(profile)
    {
    }

    Stages run()
    {
        const std::array checks{&Validation::checkConnection, &Validation::checkScheduler,
                                &Validation::checkStorage,    &Validation::checkNodes,
                                &Validation::checkBatchJob,   &Validation::checkMpiJob,
                                &Validation::checkPoolJob};
        QString skipReason;
        for (size_t index = 0; index < checks.size(); ++index) {
            Stage& stage = m_stages[index];
            if (!skipReason.isEmpty()) {
                updateStage(stage, {Stage::Skipped, {.message = skipReason}});
                continue;
            }
            const Deadline startTime = steadyNow();
            updateStage(stage, {Stage::Running});
            const Result<Finding> found = (this->*checks.at(index))();
            stage.duration = std::chrono::duration_cast<Milliseconds>(steadyNow() - startTime);
            if (!found)
                skipReason =
                    m_context.stop.stop_requested() ? tr("Stopped") : tr("Requires the previous stages");
            if (!found && m_context.stop.stop_requested())
                updateStage(stage, {Stage::Skipped, {.message = skipReason}});
            else
                updateStage(stage, found ? *found : Finding{Stage::Failed, found.error()});
        }
        m_tests.reset();
        return m_stages;
    }

private:
    void updateStage(Stage& stage, const Finding& finding)
    {
        if (stage.status == finding.status && stage.finding == finding.text)
            return;
        stage.status = finding.status;
        stage.finding = finding.text;
        stage.workingLauncher = finding.workingLauncher;
        m_progress(m_stages);
    }

    Result<Reply> runCommand(const Command& command)
    {
        return m_backend.connections.runOne(m_profile.connection, command, m_context);
    }

    Result<Finding> checkConnection()
    {
        const auto names = runCommand({.script = loadShellScript("whoami")});
        const Deadline sent = steadyNow();
        const auto echo = names ? runCommand({.script = loadShellScript("nothing")}) : names;
        const auto roundTrip = std::chrono::ceil<Milliseconds>(steadyNow() - sent).count();
        return echo.transform([&](const Reply&) {
            const QStringList lines = QString::fromUtf8(names->out).split('\n');
            return Finding::passed(tr("%1 on %2; %3 ms round trip")
                                       .arg(lines.first(), lines.value(1), QString::number(roundTrip)));
        });
    }

    Result<Finding> checkScheduler()
    {
        const Query queue = m_scheduler.buildQueueQuery(m_profile.scheduler);
        const auto listing = runCommand(queue.command).and_then(queue.parse);
        if (!listing)
            return fail(listing);
        const auto infoQuery = m_scheduler.buildClusterInfoQuery(m_profile.scheduler);
        m_clusterInfo = runCommand(infoQuery.command).and_then(infoQuery.parse);
        const ClusterInfo clusterInfo = m_clusterInfo.value_or(ClusterInfo());
        if (const auto problems = checkQueueLimits(m_profile, clusterInfo); !problems.empty())
            return std::unexpected(problems.front().error);
        if (const Queue* chosen = findSelectedQueue(m_profile, clusterInfo))
            m_queue = chosen->name;
        if (!listing->unparsedLines.isEmpty())
            return Finding{Stage::Warning, makeUnparsedLinesError(listing->unparsedLines)};
        if (!clusterInfo.warning.isEmpty())
            return Finding::warning(
                clusterInfo.warning,
                tr("If it is a login node, choose the cluster’s scheduler instead of direct."));

        const QString title = (m_scheduler.descriptor.title + ' ' + clusterInfo.version).trimmed();
        if (listing->workerLimit > 0)
            return Finding::passed(tr("%1, %2 workers").arg(title).arg(listing->workerLimit));
        const Query history = m_scheduler.buildRecentHistoryQuery(m_profile.scheduler, Seconds(1));
        const auto recentListing = runCommand(history.command).and_then(history.parse);
        if (!recentListing)
            return Finding::warning(tr("%1; its accounting does not respond.").arg(title),
                                    tr("Final job states may be delayed by two minutes."),
                                    recentListing.error().raw);
        return Finding::passed(recentListing->hasAccounting ? tr("%1, accounting on").arg(title)
                                                            : tr("%1, accounting off").arg(title));
    }

    Result<Finding> checkStorage()
    {
        const auto reply = runCommand({{remotePath(m_profile.scheduler.storage), "check-" + generateToken()},
                                       loadShellScript("check_storage")});
        if (!reply)
            return fail(reply);
        const QStringList lines = QString::fromUtf8(reply->out).split('\n');
        m_tests.emplace(m_backend, m_profile, lines.value(2) == "made" ? lines.first() : QString());
        if (reply->status != 0) {
            return fail(Error::Failed, tr("%1 cannot be written.").arg(m_profile.scheduler.storage),
                        tr("Free some space there, or choose another job storage."), reply->combinedOutput());
        }
        const qint64 freeKibibytes = lines.value(1).toLongLong();
        return Finding::passed(freeKibibytes > 0 ? tr("Writable, %1 free").arg(formatSize({freeKibibytes}))
                                                 : tr("Writable"));
    }

    Result<Finding> checkNodes()
    {
        if (!m_clusterInfo)
            return Finding::warning(m_clusterInfo.error().message, m_clusterInfo.error().hint,
                                    m_clusterInfo.error().raw);
        if (m_scheduler.descriptor.runsOnHost)
            return Finding::passed(tr("Jobs run on the host itself"));
        if (m_clusterInfo->nodes.empty())
            return Finding{Stage::Skipped, {.message = tr("The scheduler does not list them")}};
        const auto nodesByState = groupUnavailableNodesByState(m_clusterInfo->nodes);
        QStringList parts;
        for (const auto& [state, names] : nodesByState.asKeyValueRange())
            parts << names.join(", ") + ": " + state;
        if (parts.isEmpty())
            return Finding::passed(tr("All %L1 accept jobs").arg(m_clusterInfo->nodes.size()));
        return Finding::warning(parts.join("; ") + '.',
                                tr("Jobs run on the other nodes, and may wait longer."));
    }

    template <typename Predicate>
    [[nodiscard]] QStringList listQueueNodes(Predicate predicate) const
    {
        QStringList names;
        for (const Node& node : m_clusterInfo.value_or(ClusterInfo()).nodes) {
            if (!m_scheduler.descriptor.runsOnHost && node.queues.contains(m_queue) && predicate(node))
                names << node.name;
        }
        return names;
    }

    Result<Finding> checkBatchJob()
    {
        if (auto sent = m_tests->submitProbe({}, m_context); !sent)
            return fail(sent);
        for (const QString& name : listQueueNodes([](const Node& node) {
                                       return node.state == Node::Idle;
                                   }).mid(0, extraNodeCount)) {
            // A site may limit the jobs of one user, so these are allowed to fail.
            if (const QStringList nodeArguments = m_scheduler.buildNodeArguments(name);
                nodeArguments.isEmpty() || !m_tests->submitProbe(nodeArguments, m_context))
                break;
        }
        if (auto ended = awaitTests(BatchStage, 0); !ended)
            return fail(ended);
        const std::vector<TestJobs::Test>& tests = m_tests->tests();
        if (const auto storageError = findStorageAccessError(tests, m_profile.scheduler.storage)) {
            updateStage(m_stages[StorageStage], {Stage::Failed, *storageError});
            return fail(Error::Failed, tr("The job could not start."), storageError->hint, storageError->raw);
        }
        m_hasRunJob = std::ranges::any_of(tests, &TestJobs::Test::hasEnded);
        if (!m_hasRunJob)
            return makeQueueTimeoutFinding(tests.front(), m_queueTimeout);
        updateStage(
            m_stages[StorageStage],
            Finding::passed(tr("%1; accessible from a node").arg(m_stages[StorageStage].finding.message)));
        return evaluateBatchCheck(tests, m_originalProfile);
    }

    [[nodiscard]] int getTestNodeCount() const
    {
        const qsizetype nodes = listQueueNodes([](const Node& node) { return node.acceptsJobs(); }).size();
        return nodes >= testRanks && getProfileCapabilities(m_profile).spansNodes ? testRanks : 1;
    }

    // The profile, or the site, may allow only one worker or node.
    static std::optional<Finding> makeRejectionFinding(const Result<>& sent)
    {
        if (sent || (sent.error().kind != Error::BadInput && sent.error().kind != Error::Failed))
            return {};
        return Finding::warning(sent.error().message, tr("Other kinds of job are not affected."),
                                sent.error().raw);
    }

    Result<Finding> checkMpiJob()
    {
        if (!m_hasRunJob)
            return Finding{Stage::Skipped, {.message = tr("The batch test job did not start in time")}};
        const QString& chosen = m_profile.scheduler.mpiLauncher;
        const auto finding = tryLauncher(chosen);
        if (finding || finding.error().kind != Error::Failed)
            return finding;
        for (const QString& launcher : m_scheduler.getParallelStart({.settings = m_profile}).otherLaunchers) {
            const auto retried = launcher == chosen ? finding : tryLauncher(launcher);
            if (!retried && retried.error().kind != Error::Failed)
                return retried;
            if (retried && retried->status == Stage::Passed)
                return Finding{
                    Stage::Failed,
                    {Error::Failed, finding.error().message,
                     tr("The MPI library works with the launcher “%1”. Save that as scheduler.mpi_launcher.")
                         .arg(launcher),
                     finding.error().raw},
                    launcher};
        }
        return finding;
    }

    Result<Finding> tryLauncher(const QString& launcher)
    {
        const size_t index = m_tests->tests().size();
        const auto sent = m_tests->submitMpiProbe(testRanks, getTestNodeCount(), launcher, m_context);
        if (const auto rejection = makeRejectionFinding(sent))
            return *rejection;
        const auto modules =
            sent.and_then([&] { return awaitTests(MpiStage, index); })
                .and_then([&] { return m_tests->update(true, m_context); })
                .and_then([&] { return runCommand({.script = loadShellScript("modules")}); });
        if (!modules)
            return fail(modules);
        const TestJobs::Test& test = m_tests->tests().back();
        if (!test.hasEnded())
            return makeQueueTimeoutFinding(test, m_queueTimeout);
        return m_profile.connection.isWindows ? evaluateLauncherCheck(test, testRanks)
                                              : evaluateMpiCheck(test, testRanks, getTestNodeCount(),
                                                                 modules->combinedOutput().split('\n'));
    }

    Result<Finding> checkPoolJob()
    {
        if (!getProfileCapabilities(m_profile).runsPools)
            return Finding{Stage::Skipped,
                           {.message = tr("%1 does not support pools").arg(m_scheduler.descriptor.title)}};
        if (const Stage& mpi = m_stages[MpiStage]; mpi.status == Stage::Skipped)
            return Finding{Stage::Skipped, mpi.finding};
        if (m_stages[MpiStage].status != Stage::Passed)
            return Finding::warning(tr("A pool requires a working MPI."), {});
        updateStage(m_stages[PoolStage], {Stage::Running, {.message = tr("Building its runner")}});
        const size_t index = m_tests->tests().size();
        const auto sent = m_tests->submitPoolProbe(testRanks, getTestNodeCount(), m_context);
        if (const auto rejection = makeRejectionFinding(sent))
            return *rejection;
        if (auto ended = sent.and_then([&] { return awaitTests(PoolStage, index); }); !ended)
            return fail(ended);
        const TestJobs::Test& test = m_tests->tests().back();
        return test.hasEnded() ? evaluatePoolCheck(test, testRanks)
                               : makeQueueTimeoutFinding(test, m_queueTimeout);
    }

    // Waits for the tests from `index` on. Once the first has ended, the others get at most extraNodeTimeout.
    Result<> awaitTests(StageIndex stage, size_t index)
    {
        Deadline deadline = makeDeadline(m_queueTimeout);
        Milliseconds pollInterval(1000);
        for (Deadline nextPoll = makeDeadline(pollInterval); steadyNow() < deadline;) {
            const bool isPollDue = steadyNow() >= nextPoll;
            if (auto updated = m_tests->update(isPollDue, m_context); !updated)
                return updated;
            if (isPollDue)
                nextPoll = makeDeadline(pollInterval = std::min<Milliseconds>(pollInterval * 2, Seconds(15)));
            const auto tests = std::span(m_tests->tests()).subspan(index);
            const auto isComplete = [](const TestJobs::Test& test) {
                return test.hasEnded() || isTerminalState(test.job.status.state);
            };
            if (std::ranges::all_of(tests, isComplete))
                break;
            const TestJobs::Test& first = tests.front();
            if (first.hasEnded())
                deadline = std::min(deadline, makeDeadline(extraNodeTimeout));
            const QString waiting =
                first.job.status.reason.text.isEmpty() ? tr("Queued") : first.job.status.reason.text;
            updateStage(m_stages[stage],
                        {Stage::Running, {.message = first.record.started > 0 ? tr("Running") : waiting}});
            if (!sleepFor(Milliseconds(200), m_context.stop))
                return makeStoppedError();
        }
        return m_tests->readLogs(m_context);
    }

    Backend& m_backend;
    Profile m_profile;
    const Scheduler& m_scheduler;
    const OperationContext& m_context;
    std::function<void(const Stages&)> m_progress;
    Seconds m_queueTimeout;
    Profile m_originalProfile;
    Stages m_stages = makeValidationStages();
    Result<ClusterInfo> m_clusterInfo;
    QString m_queue;
    bool m_hasRunJob = false;
    std::optional<TestJobs> m_tests;
};

} // namespace

QString Stage::statusName() const
{
    return QStringList{"waiting", "running", "passed", "warning", "failed", "skipped"}.at(status);
}

QString Stage::formatStatus() const
{
    return QStringList{tr("Waiting"), tr("Running"), tr("Passed"), tr("Warning"), tr("Failed"), tr("Skipped")}
        .at(status);
}

Stages makeValidationStages()
{
    return {{"connection", tr("Connection")}, {"scheduler", tr("Scheduler")}, {"storage", tr("Storage")},
            {"nodes", tr("Nodes")},           {"batch", tr("Batch job")},     {"mpi", tr("MPI job")},
            {"pool", tr("Pool job")}};
}

Stages validateProfile(Backend& backend, const Profile& profile, const OperationContext& context,
                       const std::function<void(const Stages&)>& progress, Seconds queueTimeout)
{
    return Validation(backend, profile, context, progress, queueTimeout).run();
}

QString formatValidationReport(const Profile& profile, const Stages& stages)
{
    QStringList lines{
        tr("Batchdeck %1: validation of the profile %2, %3")
            .arg(BATCHDECK_VERSION, profile.name, QDateTime::currentDateTimeUtc().toString(Qt::ISODate)),
        ""};
    lines << formatSettingsForSupport(profile);
    for (const Stage& stage : stages) {
        lines << ""
              << QString("%1: %2, %3 s")
                     .arg(stage.title, stage.statusName())
                     .arg(double(stage.duration.count()) / 1000, 0, 'f', 1)
              << "  " + Error{.message = redactSecrets(stage.finding.message, profile),
                              .hint = stage.finding.hint}
                            .text();
        if (!stage.finding.raw.isEmpty())
            lines << "  | " + redactOutput(stage.finding.raw, profile).replace('\n', "\n  | ");
    }
    return lines.join('\n') + '\n';
}

} // namespace bd
