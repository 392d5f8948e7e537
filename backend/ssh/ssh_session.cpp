#include "backend/ssh/ssh_session.h"

#include <libssh/server.h> // ssh_send_keepalive

namespace bd {
namespace {

constexpr Milliseconds keepAliveInterval(8000);
constexpr Milliseconds idleTimeout(25000);

// libssh grows a channel's window to the size of a read; its default is too small for a high-latency
// connection.
constexpr int bulkWindow = 4 << 20;
constexpr int bulkThreshold = 32 << 10;

// Each read reopens the window. So that a slow reader applies backpressure to the server, this reads all
// pending bytes, and only into an empty buffer.
bool forwardToSocket(ssh_channel channel, bool isStderr, QByteArray& buffer, const Fd& socket)
{
    if (const int pendingBytes = buffer.isEmpty() ? ssh_channel_poll(channel, int(isStderr)) : 0;
        pendingBytes > 0) {
        thread_local QByteArray bytes;
        bytes.resize(pendingBytes < bulkThreshold ? pendingBytes : std::max(pendingBytes, bulkWindow));
        const int count = ssh_channel_read_timeout(channel, bytes.data(), bytes.size(), int(isStderr), 0);
        buffer.append(bytes.constData(), std::max(count, 0));
    }
    const qsizetype before = buffer.size();
    if (!sendSome(socket, buffer))
        buffer.clear();
    return buffer.size() < before;
}

} // namespace

SshSession::SshSession(Stream link, SessionHandle session)
    : m_link(std::move(link)), m_session(std::move(session))
{
    ssh_set_blocking(m_session.get(), 0);
    ssh_set_counters(m_session.get(), &m_traffic, nullptr);
    m_thread = std::jthread([this](const std::stop_token& stop) { runEventLoop(stop); });
}

SshSession::~SshSession()
{
    m_thread = {};
    ssh_disconnect(m_session.get());
}

Result<Stream> SshSession::requestChannel(Channel channel)
{
    auto io = makeSocketPair();
    auto errors = makeSocketPair();
    if (!io || !errors)
        return fail(io ? errors : io);
    channel.io = std::move(io->far);
    channel.errors = std::move(errors->far);
    if (const std::lock_guard lock(m_mutex); m_alive)
        m_pendingChannels.push_back(std::move(channel));
    m_waker.wake();
    return Stream{shared_from_this(), std::move(io->near), std::move(errors->near)};
}

void SshSession::runEventLoop(const std::stop_token& stop)
{
    const EventHandle event(ssh_event_new());
    ssh_event_add_session(event.get(), m_session.get());
    Deadline lastReceiveTime = steadyNow();
    Deadline lastKeepAliveTime = lastReceiveTime;

    while (!stop.stop_requested() && steadyNow() < lastReceiveTime + idleTimeout) {
        m_waker.clear();
        {
            const std::lock_guard lock(m_mutex);
            m_channels.splice(m_channels.end(), m_pendingChannels);
        }
        const uint64_t receivedBefore = m_traffic.in_bytes;
        ssh_event_dopoll(event.get(), 0);
        if (steadyNow() >= std::max(lastReceiveTime, lastKeepAliveTime) + keepAliveInterval) {
            // The first call only collects the reply to the previous keep-alive, if it has arrived.
            const uint64_t sentBefore = m_traffic.out_bytes;
            ssh_send_keepalive(m_session.get());
            if (m_traffic.out_bytes == sentBefore)
                ssh_send_keepalive(m_session.get());
            lastKeepAliveTime = steadyNow();
        }
        bool hasTransferred = false;
        for (Channel& channel : m_channels) {
            start(channel);
            hasTransferred |= channel.stage == Channel::Open && transfer(channel);
        }
        m_channels.remove_if([](const Channel& channel) { return channel.stage == Channel::Ended; });
        if (!ssh_is_connected(m_session.get()) ||
            (ssh_get_status(m_session.get()) & (SSH_CLOSED | SSH_CLOSED_ERROR)))
            break;

        // Any libssh call may have received packets for any channel, so sleep only after an idle iteration.
        if (m_traffic.in_bytes != receivedBefore)
            lastReceiveTime = steadyNow();
        else if (!hasTransferred)
            waitForWork(std::min(std::max(lastReceiveTime, lastKeepAliveTime) + keepAliveInterval,
                                 lastReceiveTime + idleTimeout),
                        stop);
    }

    const std::lock_guard lock(m_mutex);
    m_alive = false;
    m_pendingChannels.clear();
    m_channels.clear();
    ssh_event_remove_session(event.get(), m_session.get());
}

void SshSession::start(Channel& channel)
{
    int status = SSH_OK;
    if (channel.stage == Channel::Opening) {
        if (!channel.handle)
            channel.handle.reset(ssh_channel_new(m_session.get()));
        status = channel.port == 0 ? ssh_channel_open_session(channel.handle.get())
                                   : ssh_channel_open_forward(channel.handle.get(), channel.host.constData(),
                                                              channel.port, "127.0.0.1", 0);
        if (status == SSH_OK)
            channel.stage = channel.port == 0 ? Channel::Starting : Channel::Open;
    }
    if (channel.stage == Channel::Starting) {
        status = ssh_channel_request_exec(channel.handle.get(), channel.command.constData());
        if (status == SSH_OK)
            channel.stage = Channel::Open;
    }
    if (status == SSH_ERROR) {
        QByteArray errorText = ssh_get_error(m_session.get());
        sendSome(channel.errors, errorText);
        channel.stage = Channel::Ended;
    }
}

bool SshSession::transfer(Channel& channel)
{
    ssh_channel handle = channel.handle.get();
    bool hasTransferred = forwardToSocket(handle, false, channel.toIo, channel.io);
    hasTransferred |= forwardToSocket(handle, true, channel.toErrors, channel.errors);

    if (channel.toServer.isEmpty() && !channel.inputEnded)
        channel.inputEnded = !receiveSome(channel.io, channel.toServer);
    // libssh would queue without bound for a link that has stalled.
    const bool congested = ssh_get_poll_flags(ssh_channel_get_session(handle)) & SSH_WRITE_PENDING;
    const auto writableBytes = std::min<qsizetype>(channel.toServer.size(), ssh_channel_window_size(handle));
    if (writableBytes > 0 && !congested) {
        const int written = ssh_channel_write(handle, channel.toServer.constData(), uint32_t(writableBytes));
        channel.toServer.remove(0, written < 0 ? channel.toServer.size() : written);
        hasTransferred |= written != 0;
    }
    if (channel.inputEnded && channel.toServer.isEmpty() && !std::exchange(channel.sentEof, true))
        ssh_channel_send_eof(handle);

    const bool abandoned = channel.inputEnded && hasPeerClosed(channel.io);
    const bool drained = !hasTransferred && channel.toIo.isEmpty() && channel.toErrors.isEmpty();
    if (abandoned || (drained && (ssh_channel_is_eof(handle) || ssh_channel_is_closed(handle))))
        channel.stage = Channel::Ended;
    return hasTransferred;
}

void SshSession::waitForWork(Deadline deadline, const std::stop_token& stop)
{
    const auto events = [](bool read, bool write) {
        return short((read ? POLLIN : 0) | (write ? POLLOUT : 0));
    };
    std::vector<pollfd> watched{
        {m_waker.fd(), POLLIN, 0},
        {m_link.io.get(), events(true, ssh_get_poll_flags(m_session.get()) & SSH_WRITE_PENDING), 0},
    };
    for (Channel& channel : m_channels) {
        if (channel.stage != Channel::Open)
            continue;
        // A closed socket is always ready, so a socket whose input is paused must not be polled for input.
        if (channel.toServer.isEmpty() || !channel.toIo.isEmpty())
            watched.push_back(
                {channel.io.get(),
                 events(channel.toServer.isEmpty() && !channel.inputEnded, !channel.toIo.isEmpty()), 0});
        if (!channel.toErrors.isEmpty())
            watched.push_back({channel.errors.get(), POLLOUT, 0});
    }
    // Until its first command, sshd delays a small packet by 40 ms while the previous one is unacknowledged.
    requestQuickAck(m_link.io);
    waitFor(watched, deadline, stop);
}

} // namespace bd
