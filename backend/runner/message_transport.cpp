#include "message_transport.h"

#include "mpi_c.h"

#include <algorithm>
#include <stdexcept>

namespace runner {
namespace {

constexpr double minSleepSeconds = 20e-6;
constexpr double maxSleepSeconds = 0.01;
// A message's delay is at most this fraction of the preceding idle time.
constexpr double sleepFraction = 1.0 / 32;

} // namespace

struct MessageTransport::PendingSend {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
};

MessageTransport::MessageTransport(bool hasColocatedWorker, Channel colocatedWorker)
    : m_isRank(true), m_hasColocatedWorker(hasColocatedWorker), m_channel(std::move(colocatedWorker))
{
    MPI_Comm_rank(MPI_COMM_WORLD, &m_self);
}

MessageTransport::MessageTransport(Channel coordinator)
    : m_isRank(false), m_hasColocatedWorker(true), m_channel(std::move(coordinator))
{
}

MessageTransport::~MessageTransport() = default;

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): fetch() sees each send to its end.
void MessageTransport::send(int to, const Frames& frames)
{
    m_lastTraffic = now();
    if (!m_isRank || (m_hasColocatedWorker && to == 1)) {
        for (const Frame& frame : frames)
            m_channel.send(frame);
        return;
    }
    PendingSend& pendingSend = *m_pendingSends.emplace_back(std::make_unique<PendingSend>());
    for (const Frame& frame : frames)
        appendFrame(pendingSend.bytes, frame);
    if (pendingSend.bytes.size() > size_t(INT32_MAX))
        throw std::runtime_error("A message of the pool is larger than the limit of 2 GiB");
    MPI_Isend(pendingSend.bytes.data(), int(pendingSend.bytes.size()), MPI_BYTE,
              m_hasColocatedWorker && to > 0 ? to - 1 : to, 0, MPI_COMM_WORLD, &pendingSend.request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void MessageTransport::fetch()
{
    if (m_hasColocatedWorker && (!m_isRank || m_self == 0)) {
        for (Frame& frame : m_channel.receive())
            m_receiveQueue.push_back({m_isRank ? 1 : 0, std::move(frame)});
        if (m_channel.hasEnded() && m_receiveQueue.empty() && !isStopRequested())
            throw std::runtime_error(m_isRank ? "Worker 1 was killed" : "The coordinator was killed");
    }
    if (!m_isRank)
        return;
    const auto isSent = [](const std::unique_ptr<PendingSend>& pendingSend) {
        int done = 0;
        MPI_Test(&pendingSend->request, &done, MPI_STATUS_IGNORE);
        return done != 0;
    };
    m_pendingSends.erase(std::remove_if(m_pendingSends.begin(), m_pendingSends.end(), isSent),
                         m_pendingSends.end());

    int found = 0;
    MPI_Status status;
    // The first probe may only make progress on a message, which the second then finds.
    for (int tries = 0; tries < 2 && found == 0; ++tries)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    if (found == 0)
        return;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string bytes(size_t(size), '\0');
    const int rank = status.MPI_SOURCE;
    MPI_Recv(bytes.data(), size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (Frame& frame : takeFrames(bytes))
        m_receiveQueue.push_back({m_hasColocatedWorker && rank > 0 ? rank + 1 : rank, std::move(frame)});
}

std::optional<MessageTransport::Message> MessageTransport::receive()
{
    if (m_receiveQueue.empty())
        fetch();
    if (m_receiveQueue.empty())
        return {};
    m_lastTraffic = now();
    std::optional<Message> message = std::move(m_receiveQueue.front());
    m_receiveQueue.pop_front();
    return message;
}

void MessageTransport::finishSending(double seconds)
{
    const double deadline = now() + seconds;
    for (receive(); isSending() && now() < deadline; receive())
        pollWithBackoff();
}

void MessageTransport::pollWithBackoff(std::vector<pollfd> pollFds) const
{
    m_channel.addPollFds(pollFds);
    const double maxSeconds = isSending() ? maxSleepSeconds / 10 : maxSleepSeconds;
    runner::waitForEvents(std::move(pollFds),
                          std::clamp((now() - m_lastTraffic) * sleepFraction, minSleepSeconds, maxSeconds));
}

} // namespace runner
