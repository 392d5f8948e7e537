#pragma once

#include "backend/platform/child_process.h"

namespace bd::test {

QString getGuiExecutablePath();
// Pass `key` "VmHWM" for the peak.
double getResidentMebibytes(qint64 pid, const char* key = "VmRSS");
double getCpuMilliseconds(pid_t pid);

// A GUI program measured externally, so that Batchdeck and other tools are measured identically.
class RunningProgram {
public:
    explicit RunningProgram(const QStringList& arguments);

    // Returns the time from process start until the screen shows rows of text.
    [[nodiscard]] double measureStartupTime() const;
    [[nodiscard]] double cpuMilliseconds() const { return getCpuMilliseconds(m_pid); }
    [[nodiscard]] double mebibytes() const { return getResidentMebibytes(m_pid); }
    // Waits until the process uses at most 20 ms of CPU time in one second.
    void waitUntilIdle() const;

private:
    Deadline m_start;
    Stream m_stream;
    pid_t m_pid = 0;
};

} // namespace bd::test
