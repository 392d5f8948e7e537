#include "journal_writer.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <unistd.h>

namespace runner {
namespace {

constexpr double minWriteInterval = 0.02;
constexpr size_t maxUnwrittenSize = size_t(32) << 20;

enum TaskState : char { Waiting, Started, Stale, Lost, Terminal, TerminalFailed };

int64_t parseInteger(const std::string& text)
{
    return std::strtoll(text.c_str(), nullptr, 10);
}

// Returns the task state for the `fields` of a journal line; backend/formats/journal.h has the format.
TaskState parseTaskState(const Strings& fields, int64_t resultsSize)
{
    const Strings location = splitTerminated(fields[5] + ',', ',');
    if (fields[4] == "finished")
        return location.size() < 4 || parseInteger(location[2]) + parseInteger(location[3]) > resultsSize
                   ? Lost
                   : Terminal;
    if (fields[4] == "failed")
        return fields.size() > 9 && fields[9] == "signal" ? Stale : TerminalFailed;
    return fields[4] == "running" ? Started : Waiting;
}

void appendBytes(std::string& destination, std::string& source)
{
    destination.empty() ? destination.swap(source) : void(destination += source);
}

Frame makeInterruptionFrame(Range tasks)
{
    // With several tasks, it is unknown which had started.
    return tasks.count == 1 ? Frame{"failed", tasks.first, 1, {"0 143 1 signal"}}
                            : Frame{"queued", tasks.first, tasks.count, {}};
}

} // namespace

JournalWriter::JournalWriter(const WorkDescription& work)
    : m_work(work), m_resultsSize(fileSize(work.outputPath("results")))
{
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    m_epochOffset = double(time.tv_sec) + double(time.tv_nsec) * 1e-9 - now();
}

std::vector<Range> JournalWriter::resume()
{
    std::vector<TaskState> states(size_t(m_work.taskCount), Waiting);
    const std::string journal = m_work.getInternalPath("journal");
    truncateFile(journal, forEachLine(journal, [&](std::string_view line) {
                     const Strings fields = splitTerminated(std::string(line) + ' ', ' ');
                     const long first = fields.size() < 6 ? 0 : parseInteger(fields[1]);
                     const long count = fields.size() < 6 ? 0 : parseInteger(fields[2]);
                     if (first >= 1 && count >= 1 && count <= m_work.taskCount - first + 1)
                         std::fill_n(states.begin() + first - 1, count,
                                     parseTaskState(fields, m_resultsSize));
                 }));
    std::vector<Range> remaining;
    for (auto first = states.begin(), last = first; first != states.end(); first = last) {
        last =
            std::find_if(first, states.end(), [state = *first](TaskState other) { return other != state; });
        const Range tasks{int(first - states.begin()) + 1, int(last - first)};
        m_hasFailures |= *first == TerminalFailed;
        if (*first >= Terminal)
            continue;
        remaining.push_back(tasks);
        if (*first != Waiting)
            add({"-",
                 std::array{"", "running", "failed", "finished"}.at(*first),
                 {"queued", tasks.first, tasks.count, {}},
                 now(),
                 0});
    }
    for (const std::string& name : listDirectory(m_work.outputPath(""))) {
        char* extension = nullptr;
        const long task = std::strtol(name.c_str(), &extension, 10);
        if (task >= 1 && task <= m_work.taskCount && states[size_t(task - 1)] < Terminal &&
            (std::string_view(extension) == ".out" || std::string_view(extension) == ".err"))
            unlink(m_work.outputPath(name).c_str());
    }
    if (m_work.mode == WorkDescription::Functions)
        resumeValues(remaining);
    return remaining;
}

// The values file is read without the journal, so it must end with a complete record and mark stale values.
void JournalWriter::resumeValues(const std::vector<Range>& remaining) const
{
    const std::string path = m_work.outputPath("values");
    const int64_t size = fileSize(path);
    int64_t validSize = 0;
    while (true) {
        const std::string header = readFile(path, validSize, 64);
        const size_t lineEnd = header.find('\n');
        const Strings fields = splitTerminated(header.substr(0, lineEnd) + ' ', ' ');
        if (lineEnd == std::string::npos || fields.size() != 3)
            break;
        const int64_t end = validSize + int64_t(lineEnd) + 1 + parseInteger(fields[2]);
        if (end > size || end <= validSize)
            break;
        validSize = end;
    }
    truncateFile(path, validSize);
    std::string records = "0 " + std::to_string(m_work.taskCount) + " 0\n";
    for (const Range tasks : validSize > 0 ? remaining : std::vector<Range>())
        records += std::to_string(tasks.first) + ' ' + std::to_string(tasks.count) + " 0\n";
    appendToFile(path, records);
}

void JournalWriter::add(Entry entry)
{
    m_unwrittenSize += entry.frame.parts[1].size() + entry.frame.parts[2].size();
    m_unwritten.push_back(std::move(entry));
}

void JournalWriter::recordStarted(const std::string& workerId, Range tasks, double time)
{
    add({workerId, "queued", {"running", tasks.first, tasks.count, {}}, time, now()});
}

void JournalWriter::recordEnded(const std::string& workerId, Frame outcome, double time)
{
    m_hasFailures |= outcome.kind == "failed";
    add({workerId, "running", std::move(outcome), time, now()});
}

void JournalWriter::recordInterrupted(const std::string& workerId, Range tasks)
{
    if (tasks.count > 0)
        recordEnded(workerId, makeInterruptionFrame(tasks), now());
}

void JournalWriter::writeDue()
{
    const double startTime = now();
    if (m_unwritten.empty() || (startTime < m_nextWrite && m_unwrittenSize < maxUnwrittenSize))
        return;
    write(m_unwrittenSize < maxUnwrittenSize ? startTime - m_commitDelaySeconds : startTime);
    // A slow disk gets fewer, larger writes.
    m_nextWrite = now() + std::max(minWriteInterval, 10 * (now() - startTime));
}

void JournalWriter::writeAll(bool wasStopped)
{
    const double currentTime = now();
    while (!wasStopped && !m_unwritten.empty() &&
           now() < m_unwritten.back().arrivalTime + m_commitDelaySeconds)
        waitForEvents({}, m_commitDelaySeconds / 10);
    for (Entry& entry : m_unwritten) {
        const bool hasResult = entry.frame.kind == "finished" || entry.frame.kind == "failed";
        if ((wasStopped || isStopRequested()) && hasResult &&
            entry.arrivalTime > currentTime - m_commitDelaySeconds)
            entry.frame = makeInterruptionFrame({int(entry.frame.a), int(entry.frame.b)});
    }
    write(now());
}

void JournalWriter::write(double maxArrivalTime)
{
    std::string journal;
    std::string results;
    std::string values;
    for (; !m_unwritten.empty() && m_unwritten.front().arrivalTime <= maxArrivalTime;
         m_unwritten.pop_front()) {
        auto& [workerId, previousState, frame, time, arrivalTime] = m_unwritten.front();
        if (!frame.parts[1].empty())
            m_lastRecords[workerId] = ',' + std::to_string(m_resultsSize + int64_t(results.size())) + ',' +
                                      std::to_string(frame.parts[1].size());
        const bool hasRecords = m_work.taskCount > 0 && (frame.kind == "finished" || !frame.parts[1].empty());
        std::array<char, 96> prefix{};
        std::snprintf(prefix.data(), prefix.size(), "%.3f %d %d %s %s ", m_epochOffset + time, int(frame.a),
                      int(frame.b), previousState, frame.kind.c_str());
        journal.append(prefix.data()).append(workerId).append(hasRecords ? m_lastRecords[workerId] : "");
        journal.append(1, ' ').append(frame.parts[0]).append(1, '\n');
        appendBytes(results, frame.parts[1]);
        appendBytes(values, frame.parts[2]);
    }
    m_unwrittenSize =
        m_unwritten.empty() ? 0 : m_unwrittenSize - std::min(m_unwrittenSize, results.size() + values.size());
    appendToFile(m_work.outputPath("values"), values);
    appendToFile(m_work.outputPath("results"), results);
    m_resultsSize += int64_t(results.size());
    appendToFile(m_work.getInternalPath("journal"), journal);
}

} // namespace runner
