#include "backend/remote/remote_shell.h"

#include "backend/remote/posix_shell.h"
#include "backend/remote/powershell.h"
#include "backend/remote/remote_executor.h"
#include "core/logging.h"
#include "core/random_token.h"
#include "core/units.h"

#include <QRegularExpression>
#include <array>

namespace bd {
namespace {

QByteArray generateMarker()
{
    return (generateToken() + generateToken()).toLatin1();
}

// Arguments can contain secrets, so the log has only the name of the script or program.
QString getLogName(const Command& command)
{
    if (!command.script.name.isEmpty())
        return command.script.name;
    const QString program = command.arguments.isEmpty() ? QString() : command.arguments.first().text;
    static const QRegularExpression programName(R"(\A[a-z_]+\z)");
    return command.script.text.isEmpty() && program.contains(programName) ? program : "script";
}

// These run every second while a job is watched.
bool isRoutineCommand(const QString& name)
{
    return name == "records" || name == "log" || name == "console";
}

} // namespace

qsizetype RemoteShell::ReceiveBuffer::find(const QByteArray& marker)
{
    const qsizetype index = bytes.indexOf(marker, searchOffset);
    searchOffset = index >= 0 ? index : std::max<qsizetype>(bytes.size() - marker.size(), 0);
    return index >= 0 && bytes.indexOf('\n', index) >= 0 ? index : -1;
}

QByteArray RemoteShell::ReceiveBuffer::take(qsizetype markerIndex, QByteArray* markerLine)
{
    const qsizetype lineEnd = bytes.indexOf('\n', markerIndex);
    if (markerLine)
        *markerLine = bytes.mid(markerIndex, lineEnd - markerIndex);
    QByteArray before = std::exchange(bytes, bytes.mid(lineEnd + 1));
    before.truncate(markerIndex);
    searchOffset = 0;
    return before;
}

Result<std::unique_ptr<RemoteShell>> RemoteShell::start(Transport& transport,
                                                        const ConnectionSettings& settings,
                                                        Milliseconds timeout, const std::stop_token& stop)
{
    const Dialect& dialect = settings.isWindows ? powershell::getDialect() : posix::getDialect();
    const QString host = formatHostLabel(settings);
    std::unique_ptr<RemoteShell> shell;
    Result<std::vector<Reply>> replies;
    const QByteArray greetingMarker = generateMarker();
    for (const Dialect::Launcher& launcher : dialect.buildLaunchers(greetingMarker)) {
        auto stream = transport.open(launcher.command);
        if (!stream)
            return fail(stream);
        shell = std::make_unique<RemoteShell>(std::move(*stream), dialect, host);
        // This reply holds whatever the login files print.
        shell->m_marker = greetingMarker;
        shell->m_pendingNames = {"login shell"};
        shell->queueRequests(launcher.input, timeout, stop);
        replies = shell->awaitReplies(1);
        // Other users of the host can read the launcher's command line, so replace the marker.
        shell->m_marker = generateMarker();
        if (replies || replies.error().kind != Error::Unreachable || !transport.isAlive())
            break;
    }
    if (replies && !settings.setup.isEmpty()) {
        shell->m_pendingNames = {"connection.setup"};
        shell->queueRequests(dialect.buildSetupRequest(settings.setup, shell->m_marker), timeout, stop);
        replies = shell->awaitReplies(1);
    }
    if (!replies) {
        if (replies.error().kind == Error::Unreachable && transport.isAlive()) {
            replies.error().message.prepend(tr("No shell could be started. "));
            replies.error().hint =
                settings.isWindows
                    ? tr("HPC Pack needs a Windows host with PowerShell.")
                    : tr("Check that your login files and the profile’s shell set-up do not exit, "
                         "wait or start another shell when there is no terminal.");
        }
        return fail(replies);
    }
    if (const Reply& last = replies->back(); last.status != 0) {
        return fail(Error::Failed,
                    tr("The profile’s shell set-up failed on %1 with status %2.")
                        .arg(host, QString::number(last.status)),
                    tr("Fix connection.setup."), last.combinedOutput());
    }
    return shell;
}

Result<std::vector<Reply>> RemoteShell::run(const std::vector<Command>& commands, Milliseconds timeout,
                                            const std::stop_token& stop)
{
    QByteArray requests;
    for (const Command& command : commands)
        requests += buildRequest(command);
    queueRequests(requests, timeout, stop);
    return awaitReplies(commands.size());
}

Result<Reply> RemoteShell::run(const Command& command, Milliseconds timeout, const std::stop_token& stop)
{
    return run(std::vector{command}, timeout, stop).transform([](std::vector<Reply> replies) {
        return replies.front();
    });
}

bool RemoteShell::isOpen()
{
    // Between requests, only a background process started by a login file produces output.
    QByteArray discarded;
    return m_stream.io && receiveSome(m_stream.errors, discarded) && receiveSome(m_stream.io, discarded);
}

std::unexpected<Error> RemoteShell::close(Error error)
{
    if (m_stream.errors)
        receiveSome(m_stream.errors, m_err.bytes);
    error.raw = QString::fromUtf8(m_err.bytes.right(8000)).trimmed();
    m_stream = {};
    if (error.kind != Error::Stopped)
        qCWarning(commandLog).noquote()
            << QString("%1: %2, %3 ms: %4")
                   .arg(m_host, m_pendingNames.value(0),
                        QString::number(getTimeSince(m_commandStartTime).count()), formatForLog(error));
    return std::unexpected(std::move(error));
}

void RemoteShell::begin(const Command& command, Milliseconds timeout, const std::stop_token& stop)
{
    m_isLastCommand = command.readsStream;
    queueRequests(buildRequest(command), timeout, stop);
}

Result<bool> RemoteShell::send(QByteArrayView bytes)
{
    m_unsent += m_dialect.encodeStreamChunk(bytes);
    while (!m_unsent.isEmpty() && m_out.find(m_marker) < 0) {
        if (auto transferred = transferBytes(makeDeadline(m_timeout)); !transferred)
            return fail(transferred);
    }
    return m_unsent.isEmpty();
}

Result<QByteArray> RemoteShell::receive()
{
    // Bytes before `searchOffset` cannot be part of the marker.
    while (m_out.find(m_marker) < 0 && m_out.searchOffset == 0) {
        if (auto transferred = transferBytes(makeDeadline(m_timeout)); !transferred)
            return fail(transferred);
    }
    QByteArray chunk = std::exchange(m_out.bytes, m_out.bytes.mid(m_out.searchOffset));
    chunk.truncate(std::exchange(m_out.searchOffset, 0));
    return chunk;
}

Result<Reply> RemoteShell::end()
{
    if (m_isLastCommand && m_unsent.isEmpty())
        endOutput(m_stream.io);
    auto replies = awaitReplies(1);
    if (m_isLastCommand)
        abandon();
    return replies.transform([](const std::vector<Reply>& all) { return all.front(); });
}

void RemoteShell::queueRequests(QByteArray requests, Milliseconds timeout, const std::stop_token& stop)
{
    m_unsent = std::move(requests);
    m_timeout = timeout;
    m_stop = stop;
    m_commandStartTime = steadyNow();
}

QByteArray RemoteShell::buildRequest(const Command& command)
{
    m_pendingNames << getLogName(command);
    return m_dialect.buildRequest(command, m_marker, m_knownTexts);
}

void RemoteShell::logReply(const Reply& reply)
{
    const QString name = m_pendingNames.takeFirst();
    const Milliseconds duration = getTimeSince(std::exchange(m_commandStartTime, steadyNow()));
    const auto formatLine = [&] {
        return QString("%1: %2, %3 ms: status %4, %5 bytes of output, %6 of errors")
            .arg(m_host, name, QString::number(duration.count()), QString::number(reply.status),
                 QString::number(reply.out.size()), QString::number(reply.err.size()));
    };
    if (isRoutineCommand(name) && duration < Seconds(2))
        qCDebug(commandLog).noquote() << formatLine();
    else
        qCInfo(commandLog).noquote() << formatLine();
}

Result<std::vector<Reply>> RemoteShell::awaitReplies(size_t count)
{
    Deadline deadline = makeDeadline(m_timeout);
    std::vector<Reply> replies;
    while (replies.size() < count) {
        const qsizetype outEnd = m_out.find(m_marker);
        const qsizetype errEnd = m_err.find(m_marker);
        if (outEnd >= 0 && errEnd >= 0) {
            QByteArray markerLine;
            const QByteArray out = m_out.take(outEnd, &markerLine);
            replies.push_back({markerLine.mid(m_marker.size()).toInt(), out, m_err.take(errEnd)});
            logReply(replies.back());
            deadline = makeDeadline(m_timeout);
        } else if (auto transferred = transferBytes(deadline); !transferred) {
            return fail(transferred);
        }
    }
    return replies;
}

Result<> RemoteShell::transferBytes(Deadline deadline)
{
    if (!m_stream.io || (!m_outputIsOpen && !m_errorsAreOpen))
        return close(
            {Error::Unreachable, tr("The connection to %1 was closed.").arg(m_host), tr("Try again.")});
    if (m_out.bytes.size() + m_err.bytes.size() > replyLimit)
        return close(
            {Error::Failed, tr("The reply from %1 is larger than the limit of 256 MiB.").arg(m_host)});

    std::array<pollfd, 2> watched{{
        {m_outputIsOpen ? m_stream.io.get() : -1, short(m_unsent.isEmpty() ? POLLIN : POLLIN | POLLOUT), 0},
        {m_errorsAreOpen ? m_stream.errors.get() : -1, POLLIN, 0},
    }};
    // After stdout closes, wait briefly for the reason on stderr.
    const WaitResult waited =
        waitFor(watched, m_outputIsOpen ? deadline : makeDeadline(Milliseconds(200)), m_stop);
    if (waited == WaitResult::Stopped)
        return close(makeStoppedError().error());
    if (waited == WaitResult::TimedOut && m_outputIsOpen) {
        const QString time = formatDuration(std::chrono::ceil<Seconds>(m_timeout));
        return close({Error::Unreachable, tr("%1 did not respond within %2.").arg(m_host, time),
                      tr("It may be overloaded; try again later.")});
    }
    sendSome(m_stream.io, m_unsent);
    m_outputIsOpen = m_outputIsOpen && receiveSome(m_stream.io, m_out.bytes);
    m_errorsAreOpen =
        m_errorsAreOpen && waited == WaitResult::Ready && receiveSome(m_stream.errors, m_err.bytes);
    return {};
}

} // namespace bd
