// Runs tasks in a persistent Python, Octave or MATLAB process, and restarts it when it dies.
#include "task_executor.h"

#include <atomic>
#include <charconv>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace runner {
namespace {

constexpr double startupTimeoutSeconds = 600;

// Shared memory with the interpreter, which identifies the task that hung or crashed.
struct Progress {
    volatile int32_t position; // index within the current run's tasks
    volatile int32_t stride;   // the running task is one of this many, starting at `position`
    volatile int32_t stopRequested;
};

// An interpreter may send integers in binary, since formatting them there would be slow.
std::string formatBinaryIntegers(const std::string& binary)
{
    std::string text;
    std::array<char, 1 << 14> buffer;
    char* end = buffer.data();
    for (size_t offset = 0; offset + sizeof(int64_t) <= binary.size(); offset += sizeof(int64_t)) {
        int64_t number = 0;
        std::memcpy(&number, &binary[offset], sizeof number);
        end = std::to_chars(end, end + 20, number).ptr;
        *end++ = ',';
        *end++ = '\n';
        if (end + 22 > buffer.data() + buffer.size())
            text.append(buffer.data(), std::exchange(end, buffer.data()));
    }
    return text.append(buffer.data(), end);
}

class Interpreter : public TaskExecutor {
public:
    Interpreter(const WorkDescription& work, TaskLogs& logs, const Wait& wait, Environment environment)
        : m_work(work), m_logs(logs), m_wait(wait), m_environment(std::move(environment)),
          m_sharedMemory(memfd_create("progress", MFD_CLOEXEC))
    {
        if (!m_sharedMemory || ftruncate(m_sharedMemory.get(), sizeof(Progress)) != 0)
            throwSystemError("share memory with its interpreter");
        void* memory =
            mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, m_sharedMemory.get(), 0);
        if (memory == MAP_FAILED)
            throwSystemError("share memory with its interpreter");
        m_progress = static_cast<Progress*>(memory);
    }
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() override { munmap(m_progress, sizeof(Progress)); }

    void prepare() override
    {
        if (m_child && !m_child->exitCode())
            return;
        spawn();
        m_channel.send({"start", m_work.mode == WorkDescription::Calls, 0, {m_work.inputHeader}});
        const std::optional<Frame> reply = awaitReply(startupTimeoutSeconds);
        if (reply && reply->kind == "ready")
            return;
        const std::string output = m_logs.take(TaskLogs::Output) + m_logs.take(TaskLogs::Errors);
        const std::string reason = reply           ? reply->parts[2]
                                   : m_hasTimedOut ? "It was not ready after 10 minutes\n"
                                                   : extractErrorSummary(output) + '\n';
        throw std::runtime_error(
            (reply ? "The function cannot be loaded: " : "The interpreter cannot start: ") + reason + output);
    }

    BatchResult run(Range tasks, std::string_view inputs) override
    {
        m_progress->position = m_progress->stopRequested = 0;
        m_progress->stride = 1;
        m_channel.send({"run", tasks.first, tasks.count, {std::string(inputs)}});
        std::optional<Frame> reply = awaitReply(m_work.timeout);
        return reply ? parseReply(*reply, tasks) : makeCrashResult();
    }

    int requestEarlyStop() override
    {
        m_progress->stopRequested = 1;
        std::atomic_thread_fence(std::memory_order_seq_cst);
        // The interpreter may have just started one more stride.
        return m_progress->position + 2 * m_progress->stride;
    }

    // The interpreter exits by itself at EOF on its input.
    void finish() override
    {
        m_channel = {};
        if (m_child)
            m_child->awaitExit([this] { m_logs.read(); });
    }

private:
    void spawn()
    {
        ChildPipes pipes;
        const std::array<Fd, 2> writeEnds = m_logs.connect();
        m_child.emplace(m_work.command, m_environment,
                        std::vector{writeEnds[0].get(), writeEnds[1].get(), pipes.toChild.readEnd.get(),
                                    pipes.fromChild.writeEnd.get(), m_sharedMemory.get()});
        m_channel = pipes.parentEnd();
    }

    [[nodiscard]] std::string extractErrorSummary(const std::string& output)
    {
        std::string last;
        for (const std::string& line : splitTerminated(output + '\n', '\n')) {
            // Keep a license manager's error, not the advice that follows it.
            if (!line.empty() && last.find("icense") == std::string::npos)
                last = line;
        }
        return last.empty() ? "It exited with code " + std::to_string(m_child->exitCode().value_or(0)) : last;
    }

    // Returns nullopt if the interpreter died, or spent longer than `timeout` on one task and was killed.
    std::optional<Frame> awaitReply(double timeout)
    {
        m_hasTimedOut = false;
        int position = m_progress->position;
        for (double lastProgressTime = now(); true;) {
            std::vector<pollfd> pollFds;
            m_channel.addPollFds(pollFds);
            m_logs.addPollFds(pollFds);
            m_wait(std::move(pollFds));
            const bool hasEnded = m_child->exitCode().has_value();
            Frames frames = m_channel.receive();
            m_logs.read();
            if (!frames.empty() && !m_hasTimedOut)
                return std::move(frames.front());
            if (hasEnded) {
                m_child->kill(); // any processes left in its group
                return {};
            }
            if (std::exchange(position, int(m_progress->position)) != m_progress->position)
                lastProgressTime = now();
            m_hasTimedOut |= timeout > 0 && now() > lastProgressTime + timeout;
            if (m_hasTimedOut)
                m_child->kill();
        }
    }

    BatchResult parseReply(Frame& reply, Range tasks)
    {
        if (reply.a != tasks.first || reply.b < 0 || reply.b > tasks.count)
            throw std::runtime_error("The interpreter replied for task " + std::to_string(reply.a) +
                                     " while it was running task " + std::to_string(tasks.first));
        BatchResult result;
        result.succeededCount = int(reply.b);
        result.functionSeconds = std::strtod(reply.parts[2].c_str(), nullptr) * 1e-6;
        result.json =
            reply.kind == "numbers" ? formatBinaryIntegers(reply.parts[0]) : std::move(reply.parts[0]);
        result.native = std::move(reply.parts[1]);
        if (const std::string error = reply.parts[2].substr(reply.parts[2].find('\n') + 1); !error.empty()) {
            const size_t lineEnd = error.find('\n');
            result.failure = {1, "exit", error.substr(0, lineEnd)};
            if (m_work.mode == WorkDescription::Calls)
                result.exception = error.substr(lineEnd + 1);
            else
                m_logs.add(TaskLogs::Errors, std::string_view(error).substr(lineEnd + 1));
        }
        return result;
    }

    BatchResult makeCrashResult()
    {
        BatchResult result;
        result.lostCount = m_progress->position;
        if (m_progress->stride > 1)
            result.crashCandidateCount = m_progress->stride;
        else if (m_hasTimedOut)
            result.failure = {124, "timeout", {}};
        else
            result.failure = {m_child->exitCode().value_or(0), "crash", {}};
        return result;
    }

    const WorkDescription& m_work;
    TaskLogs& m_logs;
    const Wait& m_wait;
    Environment m_environment;
    Fd m_sharedMemory;
    Progress* m_progress = nullptr;
    std::optional<Child> m_child;
    Channel m_channel;
    bool m_hasTimedOut = false;
};

} // namespace

std::unique_ptr<TaskExecutor> makeFunctionExecutor(const WorkDescription& work, TaskLogs& logs,
                                                   const TaskExecutor::Wait& wait, Environment environment)
{
    return std::make_unique<Interpreter>(work, logs, wait, std::move(environment));
}

} // namespace runner
