#include "backend/services/job_logs.h"

#include "backend/model/array_indices.h"
#include "backend/results/log_follower.h"
#include "backend/results/pool_logs.h"
#include "backend/services/job_waiting.h"
#include "backend/tracking/poll/poll.h"

namespace bd {
namespace {

QByteArray getLastLines(const QByteArray& log, int lines)
{
    qsizetype start = log.size();
    for (; lines > 0 && start > 0; --lines)
        start = start > 1 ? log.lastIndexOf('\n', start - 2) + 1 : 0;
    return log.mid(start);
}

// Returns the task for findLogs() that the value of --task names.
Result<int> resolveTask(const Job& job, std::optional<int> task)
{
    if (task && !job.arrayIndices.isEmpty()) {
        if (const int found = ArrayIndices(job.arrayIndices).findTask(*task); found > 0)
            return found;
        return fail(Error::BadInput, tr("%1 has the tasks %2.").arg(job.label(), job.arrayIndices.left(200)));
    }
    if (!job.isManaged() && job.status.isArray() && !task)
        return fail(Error::BadInput, tr("%1 is an array, and each of its tasks has a log.").arg(job.label()),
                    tr("Choose one, as with --task %1.").arg(job.status.firstTask));
    if (const int count = std::max(job.partCount(), 1);
        task && (job.isManaged() || !job.status.isArray()) && (task < 1 || task > count))
        return fail(Error::BadInput,
                    count == 1 ? tr("%1 has only one task.").arg(job.label())
                               : tr("%1 has the tasks 1 to %2.").arg(job.label()).arg(count),
                    job.kind == JobKind::Parallel ? tr("Rank 0 is task 1.") : QString());
    return task.value_or(0);
}

class LogStream {
public:
    LogStream(Backend& backend, const Site& site, const Job& job, const LogOptions& options,
              const LogConsumer& consume, const OperationContext& context)
        : m_backend(backend), m_site(site), m_job(job), m_options(options), m_consume(consume),
          m_context(context), m_follows(options.follows && isActive(job.status.state))
    {
    }

    Result<> run(int task)
    {
        const auto files = findFiles(task);
        if (!files)
            return fail(files);
        m_follower.addFiles(*files, m_options.kinds);
        const bool includesAllTasks = m_job.partCount() > 0 && !m_options.task && !m_job.directory.isEmpty();
        const bool isPool = usesPool(m_job.kind) && m_job.hasTasks() && !m_job.directory.isEmpty();
        if (includesAllTasks && !isPool)
            m_follower.addFiles(getValueOr(findLogs(m_backend, m_site, m_job, 1, {})), m_options.kinds);

        auto result = m_options.lastLineCount
                          ? m_follower.skipToLastLines(m_backend, m_site, *m_options.lastLineCount, m_context)
                          : Result<>();
        result = result.and_then([this] { return readNewBytes(m_context); });
        if (result && m_follows)
            result = waitForJob(m_backend, m_job, m_context,
                                {.onUpdate = [this](const Job&, const Site&) { return readNewBytes({}); },
                                 .onOutage = m_options.onOutage})
                         .transform([](const Job&) {});
        const bool readsPoolResults = isPool && m_options.kinds.front() != SchedulerLog;
        if (result && readsPoolResults)
            result = readPoolTasks();
        if (result && includesAllTasks)
            result = readTasksFrom(isPool ? 1 : 2);
        if (result && !readsPoolResults && !m_follower.hasFoundFile() && m_job.status.started > 0)
            return fail(Error::Failed, formatMissingLogReason(m_job, files->at(m_options.kinds.front())));
        return result.and_then([this] { return flushTails(); });
    }

private:
    // An element of another tool's array gets its log's path only when it starts.
    Result<LogFiles> findFiles(int task)
    {
        auto files = findLogs(m_backend, m_site, m_job, task, m_context);
        while (files && m_options.follows && files->at(OutputLog).isEmpty() && !m_job.isManaged() &&
               m_job.status.isArray() &&
               isActive(getValueOr(refreshJob(m_backend, m_job, {}), m_job).status.state) &&
               sleepFor(Seconds(15), {}))
            files = findLogs(m_backend, m_site, m_job, task, {});
        return files;
    }

    Result<> readNewBytes(const OperationContext& context)
    {
        do {
            const auto chunks = m_follower.readNext(m_backend, m_site, context);
            if (!chunks)
                return fail(chunks);
            for (const auto& [kind, piece] : *chunks) {
                m_offsets.at(kind) = std::max(m_offsets.at(kind), piece.end());
                write(kind, piece.bytes);
            }
        } while (m_consumerResult && m_follower.hasMore());
        return m_consumerResult;
    }

    Result<> readTasksFrom(int firstTask)
    {
        Result<> result;
        for (const LogKind kind : m_options.kinds) {
            if (result && kind != SchedulerLog)
                result = streamTaskLogs(
                    m_backend, m_site, m_job, kind, firstTask,
                    [&](const QByteArray& bytes) { write(kind, bytes); }, m_context);
        }
        return result;
    }

    // The log files of a pool's task are moved into the pool's results when the task ends.
    Result<> readPoolTasks()
    {
        std::array<QByteArray, LogKindCount> logs;
        const auto collect = [&logs](LogKind kind, const QByteArray& bytes) { logs.at(kind) += bytes; };
        auto result = readPoolLogs(m_backend, m_site, m_job, m_options.task, collect, m_context);
        for (const LogKind kind : m_options.kinds)
            write(kind, logs.at(kind).mid(m_options.task ? m_offsets.at(kind) : 0));
        return result;
    }

    // The logs of all tasks count as one, so their last lines are known only at the end.
    [[nodiscard]] bool buffersTails() const { return m_options.lastLineCount && !m_follows; }

    void write(LogKind kind, const QByteArray& bytes)
    {
        if (!buffersTails()) {
            m_consumerResult = m_consumerResult.and_then([&] { return m_consume(kind, bytes); });
            return;
        }
        QByteArray& tail = m_tails.at(kind) += bytes;
        // Trim only after the tail has doubled, so that a long tail is not copied for each chunk.
        if (tail.size() > 2 * m_trimmedSize) {
            tail = getLastLines(tail, m_options.lastLineCount.value_or(0));
            m_trimmedSize = tail.size();
        }
    }

    Result<> flushTails()
    {
        for (const LogKind kind : m_options.kinds) {
            if (m_consumerResult && buffersTails())
                m_consumerResult =
                    m_consume(kind, getLastLines(m_tails.at(kind), m_options.lastLineCount.value_or(0)));
        }
        return m_consumerResult;
    }

    Backend& m_backend;
    const Site& m_site;
    const Job& m_job;
    const LogOptions& m_options;
    const LogConsumer& m_consume;
    const OperationContext& m_context;
    bool m_follows;
    LogFollower m_follower;
    Result<> m_consumerResult;
    std::array<qint64, LogKindCount> m_offsets{}; // up to which the files have been read
    std::array<QByteArray, LogKindCount> m_tails;
    qsizetype m_trimmedSize = 0;
};

} // namespace

Result<> streamJobLogs(Backend& backend, const Job& job, const LogOptions& options,
                       const LogConsumer& consume, const OperationContext& context)
{
    return backend.findSite(job).and_then([&](const Site& site) {
        return resolveTask(job, options.task).and_then([&](int task) {
            return LogStream(backend, site, job, options, consume, context).run(task);
        });
    });
}

} // namespace bd
