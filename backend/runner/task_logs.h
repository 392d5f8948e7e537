#pragma once

#include "work_description.h"

namespace runner {

// Captures the current task's output and errors in memory, for the results. The files task-output/TASK.out
// and TASK.err exist only while a slow task runs, or if the output is large.
class TaskLogs {
public:
    enum Stream { Output, Errors };

    explicit TaskLogs(const WorkDescription& work) : m_work(work) {}

    // Creates new pipes, and returns their write ends for a child.
    std::array<Fd, 2> connect();
    void addPollFds(std::vector<pollfd>& pollFds) const;
    // Reads the bytes that are available, without blocking.
    void read();

    void begin(int task) { m_task = task; }
    void add(Stream stream, std::string_view text) { m_logs[stream].text += text; }
    [[nodiscard]] bool hasOutput() const { return !m_logs[Output].text.empty(); }
    // Writes the logs to their files, so that the user can follow them and they survive a killed job.
    void save();
    // Returns and clears the text of `stream`. Returns an empty string for a long log, which stays in its
    // file.
    std::string take(Stream stream);
    void discard(Stream stream);

private:
    struct Log {
        Fd pipe;
        std::string text;
        size_t savedSize = 0; // bytes of `text` that are in the file
        bool isLong = false;
    };
    [[nodiscard]] std::string getPath(Stream stream) const;
    void save(Stream stream);

    const WorkDescription& m_work;
    int m_task = 0;
    std::array<Log, 2> m_logs;
};

} // namespace runner
