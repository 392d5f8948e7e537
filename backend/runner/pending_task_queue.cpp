#include "pending_task_queue.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace runner {
namespace {

constexpr int64_t maxChunkInputSize = int64_t(4) << 20;

} // namespace

PendingTaskQueue::PendingTaskQueue(const WorkDescription& work) : m_inputsPath(work.getInternalPath("inputs"))
{
    if (work.mode == WorkDescription::Calls || work.inputHeader.rfind("range", 0) == 0)
        return;
    int64_t end = 0;
    forEachLine(m_inputsPath,
                [&](std::string_view line) { m_inputOffsets.push_back(end += int64_t(line.size()) + 1); });
    if (int(m_inputOffsets.size()) != work.taskCount + 1)
        throw std::runtime_error("The list of tasks is damaged");
}

void PendingTaskQueue::add(Range tasks)
{
    if (!m_ranges.empty() && m_ranges.back().end() == tasks.first)
        m_ranges.back().count += tasks.count;
    else
        m_ranges.push_back(tasks);
    m_size += tasks.count;
}

void PendingTaskQueue::requeue(Range tasks)
{
    if (!m_ranges.empty() && m_ranges.front().first == tasks.end())
        m_ranges.front() = {tasks.first, tasks.count + m_ranges.front().count};
    else
        m_ranges.push_front(tasks);
    m_size += tasks.count;
}

void PendingTaskQueue::addCalls(const std::string& inputs, const std::string& sizes)
{
    uint32_t size = 0;
    for (size_t offset = 0, start = 0; offset + sizeof size <= sizes.size();
         offset += sizeof size, start += size) {
        std::memcpy(&size, &sizes[offset], sizeof size);
        m_calls.emplace(++m_callCount, inputs.substr(start, size));
        add({m_callCount, 1});
    }
}

void PendingTaskQueue::releaseInputs(Range tasks)
{
    m_calls.erase(m_calls.lower_bound(tasks.first), m_calls.lower_bound(tasks.end()));
}

Frame PendingTaskQueue::take(int maxCount)
{
    Range& next = m_ranges.front();
    Frame chunk{"chunk", next.first, std::clamp(maxCount, 1, next.count), {}};
    if (!m_inputOffsets.empty() || !m_calls.empty()) {
        std::vector<uint32_t> offsets{0};
        for (int task = next.first; task < next.first + chunk.b && offsets.back() < maxChunkInputSize;
             ++task) {
            if (m_inputOffsets.empty())
                offsets.push_back(uint32_t((chunk.parts[0] += m_calls.at(task)).size()));
            else
                offsets.push_back(
                    uint32_t(m_inputOffsets[size_t(task)] - m_inputOffsets[size_t(next.first - 1)]));
        }
        if (!m_inputOffsets.empty())
            chunk.parts[0] = readFile(m_inputsPath, m_inputOffsets[size_t(next.first - 1)], offsets.back());
        chunk.parts[1].assign(reinterpret_cast<const char*>(offsets.data()),
                              offsets.size() * sizeof(uint32_t));
        chunk.b = int64_t(offsets.size()) - 1;
    }
    next = {next.first + int(chunk.b), next.count - int(chunk.b)};
    m_size -= int(chunk.b);
    if (next.count == 0)
        m_ranges.pop_front();
    return chunk;
}

} // namespace runner
