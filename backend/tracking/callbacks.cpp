#include "backend/tracking/callbacks.h"

#include "backend/platform/child_process.h"
#include "backend/profiles/fields.h"
#include "core/logging.h"
#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QProcess>
#include <QTemporaryFile>
#include <list>

namespace bd {
namespace {

// The maximum time that a job's next callback waits for the previous one.
constexpr Seconds callbackTimeout(10);
constexpr Seconds maxCallbackDuration(3600);
// The limit is per command, so that a command that hangs does not block the others.
constexpr int maxConcurrentCallbacks = 8;

// In the order of the field table.
enum Step { JobQueued, JobRunning, TaskRunning, TaskFinished, JobFailed, JobFinished, StepCount };
constexpr std::array<const char*, StepCount> stepNames{"job_queued",    "job_running", "task_running",
                                                       "task_finished", "job_failed",  "job_finished"};

struct DueCallback {
    JobRef job;
    int step = StepCount; // StepCount if no callback remains, and only that fact must be stored
    QString command;
    std::optional<TaskEvent> task; // set for a job with tasks
};

std::optional<DueCallback> findNextCallback(const JobStore& store, const JobRef& job, int step)
{
    const JobStatus& status = job->status;
    const QJsonDocument commands = QJsonDocument::fromJson(job->callbacks.toUtf8());
    const bool ended = isTerminalState(status.state);
    const bool started = status.started > 0;
    const std::array<bool, StepCount> hasOccurred{
        !status.id.isEmpty(), started, started, started && ended, status.state == State::Failed, ended};
    for (; step < StepCount && (hasOccurred.at(step) || ended); ++step) {
        if (job->hasTasks() && (step == TaskRunning || step == TaskFinished)) {
            if (const auto event = store.peekTaskEvent(*job)) {
                step = event->state == State::Running ? TaskRunning : TaskFinished;
                return DueCallback{job, step, commands[stepNames.at(step)].toString(), event};
            }
            continue;
        }
        if (const QString command = commands[stepNames.at(step)].toString();
            hasOccurred.at(step) && !command.isEmpty())
            return DueCallback{job, step, command};
    }
    return ended ? std::optional(DueCallback{job}) : std::nullopt;
}

std::list<DueCallback> findDueCallbacks(const JobStore& store)
{
    std::list<DueCallback> due;
    for (const auto& [job, step] : getValueOr(store.findJobsWithPendingCallbacks(StepCount))) {
        if (const auto next = findNextCallback(store, job, step))
            due.push_back(*next);
    }
    return due;
}

QString getRunnerLockPath(const JobStore& store)
{
    return store.directory() + "/callbacks.lock";
}

// Returns the variables that describe the job at the time of the event, which may be long past.
QStringList buildCallbackEnvironment(const DueCallback& due)
{
    const Job& job = *due.job;
    const bool isEnd = due.step >= TaskFinished;
    const std::optional<int> exitCode = due.task ? due.task->exitCode : job.status.exitCode;
    const State state = due.task                ? due.task->state
                        : isEnd                 ? job.status.state
                        : due.step == JobQueued ? State::Queued
                                                : State::Running;
    return {"BATCHDECK_JOB=" + job.label(),
            "BATCHDECK_JOB_ID=" + job.status.id,
            "BATCHDECK_JOB_NAME=" + job.status.name,
            "BATCHDECK_JOB_STATE=" + stateName(state),
            "BATCHDECK_EXIT_CODE=" + (isEnd && exitCode ? QString::number(*exitCode) : QString()),
            "BATCHDECK_PROFILE=" + job.profile,
            "BATCHDECK_TASK=" + (due.step == TaskRunning || due.step == TaskFinished
                                     ? QString::number(due.task ? due.task->task : 1)
                                     : QString())};
}

class RunningCallback {
public:
    RunningCallback(const JobStore& store, DueCallback due) : m_store(store), m_due(std::move(due))
    {
        // Redirect to a file, so that a background process of the callback can continue to write.
        m_output.open();
        m_process = ChildProcess::start({"bash", "-c", R"(exec </dev/null >"$1" 2>&1; cd; exec bash -c "$2")",
                                         "callback", m_output.fileName(), m_due.command},
                                        buildCallbackEnvironment(m_due));
    }

    [[nodiscard]] bool blocksJob(const Job& job) const { return !m_isOverdue && m_due.job->key == job.key; }
    [[nodiscard]] bool occupiesSlotOf(const QString& command) const
    {
        return !m_isOverdue && m_due.command == command;
    }
    [[nodiscard]] bool isOverdue() const { return m_isOverdue; }

    // Returns whether the callback has ended. Records a failure or timeout as a job message.
    bool hasEnded()
    {
        if (!m_process)
            return recordMessage(tr("could not start. %1").arg(m_process.error().message));
        ChildProcess& child = ChildProcess::of(*m_process);
        if (const auto status = child.exitStatus())
            return status == 0 || recordMessage(tr("failed with status %1").arg(*status));
        if (steadyNow() > m_startTime + maxCallbackDuration) {
            child.killWithDescendants();
            return recordMessage(tr("was stopped after %1").arg(formatDuration(maxCallbackDuration)));
        }
        if (steadyNow() > m_startTime + callbackTimeout && !std::exchange(m_isOverdue, true))
            recordMessage(tr("is still running after %1, so later callbacks no longer wait for it")
                              .arg(formatDuration(callbackTimeout)));
        return false;
    }

private:
    bool recordMessage(const QString& message)
    {
        m_output.seek(std::max<qint64>(m_output.size() - 300, 0));
        const QString outputTail = QString::fromUtf8(m_output.read(300)).simplified();
        logIfFailed(m_store.addJobMessage(*m_due.job,
                                          tr("The callback %1 %2").arg(stepNames.at(m_due.step), message) +
                                              (outputTail.isEmpty() ? "" : ": " + outputTail)));
        return true;
    }

    const JobStore& m_store;
    DueCallback m_due;
    QTemporaryFile m_output;
    Result<Stream> m_process;
    Deadline m_startTime = steadyNow();
    bool m_isOverdue = false;
};

} // namespace

QString encodeCallbacks(const Profile& profile)
{
    QJsonObject commands;
    for (const char* name : stepNames) {
        if (const QString command = findField(QString("callbacks.") + name)->line(profile);
            !command.isEmpty())
            commands[name] = command;
    }
    return commands.isEmpty() ? QString()
                              : QString::fromUtf8(QJsonDocument(commands).toJson(QJsonDocument::Compact));
}

bool startDueCallbacks(const JobStore& store)
{
    if (findDueCallbacks(store).empty())
        return false;
    QProcess runner;
    runner.setProgram(getHelperProgramPath("batchdeck-callbacks"));
    runner.setArguments({store.directory()});
    runner.setStandardInputFile(QProcess::nullDevice());
    runner.setStandardOutputFile(QProcess::nullDevice());
    runner.setStandardErrorFile(QProcess::nullDevice());
    return runner.startDetached();
}

bool areCallbacksRunning(const JobStore& store)
{
    return QFile::exists(getRunnerLockPath(store));
}

void awaitCallbacks(const JobStore& store, Milliseconds timeout)
{
    const Deadline deadline = makeDeadline(timeout);
    while (steadyNow() < deadline && (!findDueCallbacks(store).empty() || areCallbacksRunning(store)))
        sleepFor(Milliseconds(10), {});
}

void runCallbacks(const JobStore& store)
{
    // A runner that holds the lock longer than the timeout has rescanned since, so it has seen the due
    // callbacks.
    QLockFile lock(getRunnerLockPath(store));
    lock.setStaleLockTime(
        Seconds(60)); // for a lock left by another computer; a live runner's cannot be taken
    if (!lock.tryLock(3000))
        return;
    std::list<RunningCallback> running;
    std::list<DueCallback> waiting;
    const auto mustWait = [&](const DueCallback& due) {
        return std::ranges::count_if(running,
                                     [&](const auto& other) { return other.occupiesSlotOf(due.command); }) >=
                   maxConcurrentCallbacks ||
               std::ranges::any_of(running, [&](const auto& other) { return other.blocksJob(*due.job); });
    };
    const auto areAllOverdue = [&] {
        return !running.empty() && std::ranges::all_of(running, &RunningCallback::isOverdue);
    };
    for (Deadline nextScanTime;; sleepFor(Milliseconds(areAllOverdue() ? 500 : 10), {})) {
        running.remove_if([](RunningCallback& callback) { return callback.hasEnded(); });
        if (steadyNow() >= nextScanTime || (running.empty() && waiting.empty())) {
            waiting = findDueCallbacks(store);
            nextScanTime = makeDeadline(Milliseconds(500));
        }
        if (running.empty() && waiting.empty())
            return;
        for (auto due = waiting.begin(); due != waiting.end();) {
            if (mustWait(*due)) {
                ++due;
                continue;
            }
            // Store the progress first: after a crash, a callback is skipped rather than repeated.
            if (!(due->task ? store.popTaskEvent(*due->job)
                            : store.setCallbackStep(*due->job, due->step + 1)))
                return;
            const auto next = due->step < StepCount
                                  ? findNextCallback(store, due->job, due->task ? TaskRunning : due->step + 1)
                                  : std::nullopt;
            if (due->step < StepCount)
                running.emplace_back(store, *due);
            if (next)
                *due = *next;
            else
                due = waiting.erase(due);
        }
    }
}

} // namespace bd
