#pragma once

#include "backend/model/profile.h"
#include "backend/platform/child_process.h"
#include "backend/remote/dialect.h"

namespace bd {

// A login shell that stays open, so that a query costs one round trip. One thread uses it at a time.
class RemoteShell {
public:
    static constexpr qsizetype replyLimit = qsizetype(256) << 20;

    // Starts a shell over `transport`, and runs settings.setup once; its effects persist. Fails if no shell
    // starts or the setup fails.
    [[nodiscard]] static Result<std::unique_ptr<RemoteShell>> start(Transport& transport,
                                                                    const ConnectionSettings& settings,
                                                                    Milliseconds timeout,
                                                                    const std::stop_token& stop);
    // `host` is for messages.
    RemoteShell(Stream stream, const Dialect& dialect, QString host)
        : m_stream(std::move(stream)), m_dialect(dialect), m_host(std::move(host))
    {
    }

    // Sends all the commands at once, and runs them in order, each within `timeout`. After an error
    // the shell is closed, and any of the commands may or may not have run.
    [[nodiscard]] Result<std::vector<Reply>> run(const std::vector<Command>& commands, Milliseconds timeout,
                                                 const std::stop_token& stop);
    [[nodiscard]] Result<Reply> run(const Command& command, Milliseconds timeout,
                                    const std::stop_token& stop);

    [[nodiscard]] bool isOpen();

    // Starts a command whose input or output is too large to buffer. Call send() or receive() for each chunk,
    // then end(). `timeout` is the maximum time without any transfer.
    void begin(const Command& command, Milliseconds timeout, const std::stop_token& stop);
    // Sends a chunk of input. Returns false once the command has ended.
    [[nodiscard]] Result<bool> send(QByteArrayView bytes);
    // Returns the next chunk of output; empty at its end.
    [[nodiscard]] Result<QByteArray> receive();
    [[nodiscard]] Result<Reply> end();
    // Closes the shell without waiting for the current command.
    void abandon() { m_stream = {}; }

private:
    // Bytes received and not yet part of a reply.
    struct ReceiveBuffer {
        QByteArray bytes;
        qsizetype searchOffset = 0;

        // Returns the index of `marker`, or -1 until its whole line has arrived.
        qsizetype find(const QByteArray& marker);
        QByteArray take(qsizetype markerIndex, QByteArray* markerLine = nullptr);
    };

    void queueRequests(QByteArray requests, Milliseconds timeout, const std::stop_token& stop);
    QByteArray buildRequest(const Command& command);
    void logReply(const Reply& reply);
    Result<std::vector<Reply>> awaitReplies(size_t count);
    // Waits until the stream is ready, then sends and receives the available bytes.
    Result<> transferBytes(Deadline deadline);
    std::unexpected<Error> close(Error error);

    Stream m_stream;
    const Dialect& m_dialect;
    QString m_host;
    QByteArray m_marker;
    QStringList m_knownTexts;
    QByteArray m_unsent;
    QStringList m_pendingNames; // log names of the commands that await a reply
    Deadline m_commandStartTime;
    Milliseconds m_timeout{};
    std::stop_token m_stop;
    bool m_outputIsOpen = true;
    bool m_errorsAreOpen = true;
    bool m_isLastCommand = false;
    ReceiveBuffer m_out;
    ReceiveBuffer m_err;
};

} // namespace bd
