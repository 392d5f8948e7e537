#include "task_logs.h"

#include <unistd.h>

namespace runner {
namespace {

constexpr size_t maxSizeInMemory = size_t(1) << 20;
// Reads more than a pipe holds, but is bounded, so that a child that prints endlessly still times out.
constexpr int maxReadCount = 32;

} // namespace

std::array<Fd, 2> TaskLogs::connect()
{
    std::array<Fd, 2> writeEnds;
    for (const Stream stream : {Output, Errors}) {
        Pipe pipe;
        m_logs[stream].pipe = makeNonBlocking(std::move(pipe.readEnd));
        writeEnds[stream] = std::move(pipe.writeEnd);
    }
    return writeEnds;
}

void TaskLogs::addPollFds(std::vector<pollfd>& pollFds) const
{
    for (const Log& log : m_logs)
        pollFds.push_back({log.pipe.get(), POLLIN, 0});
}

void TaskLogs::read()
{
    for (const Stream stream : {Output, Errors}) {
        Log& log = m_logs[stream];
        for (int readCount = 0; readCount < maxReadCount && readSome(log.pipe, log.text);)
            ++readCount;
        if (stream == Output && !m_work.keepsOutput)
            log.text.clear();
        if (log.text.size() > maxSizeInMemory && m_task > 0) {
            save(stream);
            log = {std::move(log.pipe), {}, 0, true};
        }
    }
}

std::string TaskLogs::getPath(Stream stream) const
{
    return m_work.outputPath(std::to_string(m_task) + (stream == Output ? ".out" : ".err"));
}

void TaskLogs::save(Stream stream)
{
    Log& log = m_logs[stream];
    appendToFile(getPath(stream), std::string_view(log.text).substr(log.savedSize));
    log.savedSize = log.text.size();
}

void TaskLogs::save()
{
    for (const Stream stream : {Output, Errors}) {
        if (m_task > 0)
            save(stream);
    }
}

std::string TaskLogs::take(Stream stream)
{
    Log& log = m_logs[stream];
    if (log.isLong) {
        save(stream);
        log = {std::move(log.pipe), {}, 0, false};
    }
    std::string text = std::move(log.text);
    discard(stream);
    return text;
}

void TaskLogs::discard(Stream stream)
{
    Log& log = m_logs[stream];
    if (log.savedSize > 0 || log.isLong)
        unlink(getPath(stream).c_str());
    log = {std::move(log.pipe), {}, 0, false};
}

} // namespace runner
