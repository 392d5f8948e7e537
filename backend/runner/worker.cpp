#include "worker.h"

#include "chunk_sizer.h"
#include "lab_work.h"
#include "report.h"

#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace runner {
namespace {

constexpr double tickSeconds = 0.02;
constexpr double logSaveIntervalSeconds = 1;
constexpr size_t maxReportSize = size_t(1) << 20;

// Thrown when the coordinator cancels the work.
struct Cancelled {};

// Discards frames from other workers: a lab of the previous job may have had some in transit.
std::optional<Frame> receiveFromCoordinator(MessageTransport& transport)
{
    while (auto message = transport.receive()) {
        if (message->from == 0)
            return std::move(message->frame);
    }
    return {};
}

Frame awaitFrame(MessageTransport& transport)
{
    for (; true; transport.pollWithBackoff()) {
        throwIfStopRequested(transport);
        if (auto frame = receiveFromCoordinator(transport))
            return std::move(*frame);
    }
}

// A worker's state while it runs one job's tasks.
class WorkerSession {
public:
    WorkerSession(MessageTransport& transport, const WorkDescription& work, const Environment& environment)
        : m_transport(transport), m_work(work), m_logs(m_work),
          m_report(m_work.mode != WorkDescription::Calls)
    {
        m_executor = (m_work.mode == WorkDescription::Commands ? makeCommandExecutor : makeFunctionExecutor)(
            m_work, m_logs, m_wait, environment);
    }

    // Runs tasks until the coordinator cancels the work.
    void run()
    {
        try {
            m_executor->prepare();
            for (Frame chunk; (chunk = requestChunk()).kind == "chunk";)
                runChunk(chunk);
            m_executor->finish();
        } catch (const std::runtime_error&) {
            if (const Frames frames = m_report.take(); !frames.empty())
                m_transport.send(0, frames);
            throw;
        } catch (const Cancelled&) {
            m_logs.save();
        } catch (const Stopped&) {
            m_logs.save();
            throw;
        }
    }

private:
    Frame requestChunk()
    {
        Frames frames = m_report.take();
        frames.push_back({"want", m_chunkSizer.chunkSize(), 0, {}});
        m_transport.send(0, frames);
        return awaitFrame(m_transport);
    }

    void runChunk(const Frame& chunk)
    {
        m_chunk = &chunk;
        m_nextTask = int(chunk.a);
        m_endTask = int(chunk.a + chunk.b);
        m_crashCandidatesEnd = 0;
        m_chunkStartTime = now();
        while (m_nextTask < m_endTask) {
            runSlice();
            if (now() > m_chunkStartTime + ChunkSizer::overrunSeconds)
                requeueFrom(m_nextTask);
            if (m_report.size() > maxReportSize)
                sendReport();
        }
        m_chunkSizer.recordChunkTime(m_endTask - int(chunk.a), now() - m_chunkStartTime);
    }

    // Waits for the previous send to complete, so that results cannot accumulate here.
    void sendReport()
    {
        while (m_transport.isSending())
            wait({});
        m_transport.send(0, m_report.take());
    }

    void requeueFrom(int task)
    {
        const int newEnd = std::min(std::max(task, m_crashCandidatesEnd), m_endTask);
        m_report.addRequeued({newEnd, m_endTask - newEnd});
        m_endTask = newEnd;
    }

    // A chunk's first part is the concatenated inputs; its second has each input's offset, and the end
    // offset.
    [[nodiscard]] std::string_view getInputs(Range tasks) const
    {
        const auto getOffset = [this](int task) {
            uint32_t offset = 0;
            if (const std::string& offsets = m_chunk->parts[1]; !offsets.empty())
                std::memcpy(&offset, &offsets[size_t(task - m_chunk->a) * sizeof offset], sizeof offset);
            return offset;
        };
        return std::string_view(m_chunk->parts[0])
            .substr(getOffset(tasks.first), getOffset(tasks.end()) - getOffset(tasks.first));
    }

    BatchResult runBatch(Range tasks)
    {
        m_executor->prepare();
        m_logs.begin(tasks.first);
        m_running = tasks;
        m_lastLogSaveTime = now();
        BatchResult result = m_executor->run(tasks, getInputs(tasks));
        m_running = {};
        // A task that receives a stop signal may still exit with 0.
        throwIfStopRequested(m_transport);
        return result;
    }

    void runSlice()
    {
        m_executor->prepare();
        const Range slice{m_nextTask, m_nextTask < m_crashCandidatesEnd
                                          ? 1
                                          : std::min(m_chunkSizer.sliceSize(), m_endTask - m_nextTask)};
        const double startTime = now();
        BatchResult result = runBatch(slice);
        const double seconds = now() - startTime;
        m_report.addRequeued({m_nextTask, result.lostCount});
        m_nextTask += result.lostCount + result.succeededCount;
        if (result.succeededCount > 0) {
            // The output of a failed slice most likely belongs to the failed task.
            const std::string output = result.failure ? "" : m_logs.take(TaskLogs::Output);
            const std::string errors = result.failure ? "" : m_logs.take(TaskLogs::Errors);
            m_report.addFinished({slice.first, result.succeededCount}, result, output, errors,
                                 result.failure ? 0 : seconds, 1);
            m_chunkSizer.recordSliceTime(result.succeededCount, seconds, result.functionSeconds,
                                         output.empty() && errors.empty());
        }
        if (result.crashCandidateCount > 0) {
            m_crashCandidatesEnd = std::min(m_nextTask + result.crashCandidateCount, m_endTask);
            m_logs.discard(TaskLogs::Output);
            m_logs.discard(TaskLogs::Errors);
        }
        if (result.failure && m_nextTask > slice.first && m_logs.hasOutput())
            m_logs.add(TaskLogs::Errors, "The output may be that of an earlier task, from " +
                                             std::to_string(slice.first) + " on.\n");
        if (result.failure)
            retryOrFail(std::move(result), startTime);
    }

    void retryOrFail(BatchResult result, double startTime)
    {
        int attemptCount = 1;
        for (; result.failure && attemptCount <= m_work.retries; ++attemptCount) {
            m_logs.discard(TaskLogs::Output);
            result = runBatch({m_nextTask, 1});
        }
        const std::string output = m_logs.take(TaskLogs::Output);
        const std::string errors = m_logs.take(TaskLogs::Errors);
        if (result.failure)
            m_report.addFailed(m_nextTask++, result, output, errors, now() - startTime, attemptCount);
        else
            m_report.addFinished({m_nextTask++, 1}, result, output, errors, now() - startTime, attemptCount);
    }

    // Handles cancellation, chunk overruns and log saving while a task runs.
    void wait(std::vector<pollfd> pollFds)
    {
        waitForEvents(std::move(pollFds), m_transport.isSending() ? tickSeconds / 100 : tickSeconds);
        throwIfStopRequested(m_transport);
        const double currentTime = now();
        if (currentTime < m_nextTick && !m_transport.isSending())
            return;
        m_nextTick = currentTime + tickSeconds / 2;
        // Without a pending request, the coordinator sends only a cancellation.
        if (receiveFromCoordinator(m_transport))
            throw Cancelled();
        if (m_running.count == 0 || currentTime < m_chunkStartTime + ChunkSizer::overrunSeconds)
            return;
        requeueFrom(m_running.first +
                    (m_running.count == 1 ? 1 : std::min(m_executor->requestEarlyStop(), m_running.count)));
        if (const Frames frames = m_report.take(); !frames.empty())
            m_transport.send(0, frames);
        if (m_running.count == 1 && currentTime > m_lastLogSaveTime + logSaveIntervalSeconds) {
            m_logs.save();
            m_lastLogSaveTime = currentTime;
        }
    }

    MessageTransport& m_transport;
    const WorkDescription& m_work;
    TaskLogs m_logs;
    const TaskExecutor::Wait m_wait = [this](std::vector<pollfd> pollFds) { wait(std::move(pollFds)); };
    std::unique_ptr<TaskExecutor> m_executor;
    ChunkSizer m_chunkSizer;
    Report m_report;

    const Frame* m_chunk = nullptr;
    int m_nextTask = 0;
    int m_endTask = 0;
    int m_crashCandidatesEnd =
        0; // tasks before this one run individually, since one of them crashed the interpreter
    Range m_running;
    double m_chunkStartTime = 0;
    double m_nextTick = 0;
    double m_lastLogSaveTime = 0;
};

void runWork(MessageTransport& transport, const Frame& frame, Environment environment)
{
    const WorkDescription work = WorkDescription::parse(frame.parts[0]);
    addVariables(environment, work.variables);
    environment["BATCHDECK_WORKER"] = std::to_string(frame.a);
    // execvpe searches this process's PATH.
    setenv("PATH", environment["PATH"].c_str(), 1);
    if (chdir(work.startDirectory.c_str()) != 0)
        throw std::runtime_error("A worker cannot enter " + work.startDirectory + ": " +
                                 std::strerror(errno));
    if (work.mode == WorkDescription::Labs)
        runLabWorker(transport, int(frame.a), int(frame.b), work, environment);
    else
        WorkerSession(transport, work, environment).run();
}

} // namespace

void throwIfStopRequested(MessageTransport& transport)
{
    if (!isStopRequested())
        return;
    transport.send(0, {{"stopped", 0, 0, {}}});
    transport.finishSending(tickSeconds);
    throw Stopped();
}

void runWorker(MessageTransport& transport, const Environment& environment)
{
    for (Frame frame; (frame = awaitFrame(transport)).kind == "work";) {
        try {
            runWork(transport, frame, environment);
        } catch (const std::runtime_error& error) {
            // The error fails this work, but not an open pool.
            transport.send(0, {{"broken", 0, 0, {error.what()}}});
            while (awaitFrame(transport).kind != "drop") {
            }
        }
        transport.send(0, {{"dropped", 0, 0, {}}});
    }
}

} // namespace runner
