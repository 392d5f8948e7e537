#pragma once

#include "backend/model/command.h"
#include "backend/platform/transport.h"

#include <QStringList>
#include <optional>

namespace bd {

// A child process in its own session, so that Ctrl-C in the terminal cannot interrupt a submission.
class ChildProcess {
public:
    // Starts the program `arguments[0]`; fails if it cannot be run. `environment` has NAME=value items that
    // are added to the current environment.
    [[nodiscard]] static Result<Stream> start(const QStringList& arguments,
                                              const QStringList& environment = {});
    static ChildProcess& of(const Stream& stream) { return *static_cast<ChildProcess*>(stream.owner.get()); }

    explicit ChildProcess(pid_t pid) : m_pid(pid) {}
    Q_DISABLE_COPY_MOVE(ChildProcess)
    ~ChildProcess();

    [[nodiscard]] pid_t pid() const { return m_pid; }
    // Returns std::nullopt while the process runs, and 128 + N if signal N ended it.
    std::optional<int> exitStatus();
    void killWithDescendants();

private:
    pid_t m_pid;
    std::optional<int> m_status;
};

// Runs a local program until it exits. Fails if it cannot start, or kills it and fails at `deadline` or on
// `stop`.
[[nodiscard]] Result<Reply> runProgram(const QStringList& arguments, Deadline deadline,
                                       const std::stop_token& stop, const QStringList& environment = {});

// Returns the path of the helper program `name` in Batchdeck's libexec directory.
QString getHelperProgramPath(const QString& name);

std::shared_ptr<Transport> makeLocalTransport();

// Sends SIGTERM to this process and the others of its group.
void terminateProcessGroup();

} // namespace bd
