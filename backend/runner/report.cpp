#include "report.h"

#include "chunk_sizer.h"

namespace runner {
namespace {

// A slower task gets its own journal line, for the timeline.
constexpr double slowTaskSeconds = 0.02;
constexpr auto successOutcome = "0 1 exit";

// Appends records in the format of backend/results/pool_results.h.
void addRecords(Frame& frame, Range tasks, const std::string& errors, const std::string& output,
                const std::string& json, const std::string& native)
{
    const std::string prefix = std::to_string(tasks.first) + ' ' + std::to_string(tasks.count) + ' ';
    frame.parts[1] += prefix + std::to_string(errors.size()) + ' ' + std::to_string(output.size()) + ' ' +
                      std::to_string(json.size()) + '\n' + errors + output;
    frame.parts[1] += json;
    if (!native.empty())
        frame.parts[2].append(prefix + std::to_string(native.size()) + '\n').append(native);
}

} // namespace

void Report::closeFrame(const std::string& outcome)
{
    if (std::exchange(m_isOpen, false))
        m_frames.back().parts[0] = std::to_string(std::exchange(m_seconds, 0)) + ' ' + outcome;
}

void Report::addFinished(Range tasks, BatchResult& result, const std::string& output,
                         const std::string& errors, double seconds, int attemptCount)
{
    const bool isSlow = seconds > (tasks.count == 1 ? slowTaskSeconds : ChunkSizer::overrunSeconds);
    if (isSlow || attemptCount > 1)
        closeFrame(successOutcome);
    if (!std::exchange(m_isOpen, true))
        m_frames.push_back({"finished", tasks.first, 0, {}});
    m_frames.back().b += tasks.count;
    addRecords(m_frames.back(), tasks, errors, output, result.json, result.native);
    m_size += errors.size() + output.size() + result.json.size() + result.native.size();
    // A slice ends after its first slow task, so the time belongs to that task. It shares the other tasks'
    // record.
    if (isSlow && tasks.count > 1 && m_sharesRecords) {
        --m_frames.back().b;
        closeFrame(successOutcome);
        m_frames.push_back({"finished", tasks.end() - 1, 1, {}});
        m_isOpen = true;
    }
    m_seconds += seconds;
    if (isSlow || attemptCount > 1)
        closeFrame("0 " + std::to_string(attemptCount) + " exit");
}

void Report::addFailed(int task, const BatchResult& result, const std::string& output,
                       const std::string& errors, double seconds, int attemptCount)
{
    closeFrame(successOutcome);
    const BatchResult::Failure failure = result.failure.value_or(BatchResult::Failure());
    addRecords(m_frames.emplace_back(Frame{"failed", task, 1, {}}), {task, 1}, errors, output, {},
               result.exception);
    m_size += errors.size() + output.size();
    m_isOpen = true;
    m_seconds = seconds;
    closeFrame(std::to_string(failure.exitCode) + ' ' + std::to_string(attemptCount) + ' ' + failure.cause +
               ' ' + failure.error);
}

void Report::addRequeued(Range tasks)
{
    if (tasks.count <= 0)
        return;
    closeFrame(successOutcome);
    m_frames.push_back({"queued", tasks.first, tasks.count, {}});
}

Frames Report::take()
{
    closeFrame(successOutcome);
    m_size = 0;
    return std::exchange(m_frames, {});
}

} // namespace runner
