#include "tests/support/relay.h"

#include "backend/platform/tcp_socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace bd::test {

Relay::Relay(int targetPort)
    : m_targetPort(targetPort), m_listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
{
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(m_listener.get(), generic, size) != 0 || ::listen(m_listener.get(), 64) != 0 ||
        ::getsockname(m_listener.get(), generic, &size) != 0)
        qFatal("The relay cannot listen");
    m_port = ntohs(address.sin_port);
    m_thread = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

QString Relay::sshOptions(const QString& host) const
{
    return QString("Host %1\n Port %2\n HostKeyAlias [127.0.0.1]:%3\n")
        .arg(host)
        .arg(m_port)
        .arg(m_targetPort);
}

void Relay::setRoundTripTime(Milliseconds time)
{
    const std::lock_guard lock(m_mutex);
    m_oneWayDelay = time / 2;
}

void Relay::stall(Direction direction)
{
    const std::lock_guard lock(m_mutex);
    for (Link& link : m_links)
        link.flows.at(direction).stalled = true;
}

qsizetype Relay::stalledBytes(Direction direction)
{
    const std::lock_guard lock(m_mutex);
    qsizetype count = 0;
    for (const Link& link : m_links) {
        for (const auto& [deadline, bytes] : link.flows.at(direction).queue)
            count += link.flows.at(direction).stalled ? bytes.size() : 0;
    }
    return count;
}

void Relay::release(std::optional<qsizetype> maxBytes)
{
    const std::lock_guard lock(m_mutex);
    for (Link& link : m_links) {
        for (Flow& flow : link.flows) {
            if (!std::exchange(flow.stalled, false) || !maxBytes)
                continue;
            QByteArray buffered;
            for (const auto& [deadline, bytes] : flow.queue)
                buffered += bytes;
            flow.queue = {{Deadline(), buffered.left(*maxBytes)}};
            flow.ended = true;
        }
    }
    m_waker.wake();
}

void Relay::cut()
{
    const std::lock_guard lock(m_mutex);
    for (const Link& link : m_links) {
        // close() alone would not terminate a socket that the other thread is polling.
        for (const Fd& socket : link.sockets)
            ::shutdown(socket.get(), SHUT_RDWR);
    }
    for (Link& link : m_links)
        link.flows = {Flow{.ended = true}, Flow{.ended = true}};
    m_waker.wake();
}

void Relay::setRefusing(bool refusing)
{
    const std::lock_guard lock(m_mutex);
    m_refusing = refusing;
}

int Relay::connections()
{
    const std::lock_guard lock(m_mutex);
    return m_connectionCount;
}

int Relay::roundTrips()
{
    const std::lock_guard lock(m_mutex);
    return m_roundTripCount;
}

void Relay::accept()
{
    Fd client(::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!client)
        return;
    ++m_connectionCount;
    const int enabled = 1;
    ::setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
    if (auto server = m_refusing ? makeStoppedError()
                                 : connectTcp("127.0.0.1", m_targetPort, AF_INET,
                                              makeDeadline(Milliseconds(10000)), {}))
        m_links.push_back({{std::move(client), std::move(*server)}});
}

void Relay::forwardData(Link& link, Direction direction)
{
    Flow& flow = link.flows.at(direction);
    QByteArray bytes;
    flow.ended = flow.ended || !receiveSome(link.sockets.at(direction), bytes);
    if (!bytes.isEmpty()) {
        flow.queue.emplace_back(makeDeadline(m_oneWayDelay), bytes);
        m_roundTripCount += direction == ToServer && std::exchange(link.serverSentLast, false) ? 1 : 0;
    }
    while (!flow.stalled && !flow.queue.empty() && flow.queue.front().first <= steadyNow()) {
        QByteArray& next = flow.queue.front().second;
        if (sendSome(link.sockets.at(1 - direction), next) && !next.isEmpty())
            break;
        link.serverSentLast |= direction == ToClient;
        flow.queue.pop_front();
    }
}

void Relay::run(const std::stop_token& stop)
{
    std::vector<pollfd> pollFds;
    Deadline nextDeadline;
    do {
        m_waker.clear();
        const std::lock_guard lock(m_mutex);
        accept();
        for (Link& link : m_links) {
            forwardData(link, ToServer);
            forwardData(link, ToClient);
        }
        m_links.remove_if([](const Link& link) {
            const auto isDrained = [](const Flow& flow) { return flow.ended && flow.queue.empty(); };
            return std::ranges::any_of(link.flows, isDrained) &&
                   std::ranges::none_of(link.flows, &Flow::stalled);
        });
        pollFds = {{m_waker.fd(), POLLIN, 0}, {m_listener.get(), POLLIN, 0}};
        nextDeadline = Deadline::max();
        for (const Link& link : m_links) {
            for (const Direction direction : {ToServer, ToClient}) {
                const Flow& flow = link.flows.at(direction);
                if (!flow.ended)
                    pollFds.push_back({link.sockets.at(direction).get(), POLLIN, 0});
                if (!flow.stalled && !flow.queue.empty())
                    nextDeadline = std::min(nextDeadline, flow.queue.front().first);
            }
        }
    } while (waitFor(pollFds, nextDeadline, stop) != WaitResult::Stopped);
}

} // namespace bd::test
