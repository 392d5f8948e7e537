#include "mailbox.h"

#include <algorithm>

namespace runner {
namespace {

constexpr double deadlockCheckSeconds = 0.5;

int getSender(const Frame& frame)
{
    return std::stoi(frame.parts[2]);
}

} // namespace

void Mailbox::post(int lab, Frame frame) const
{
    frame.parts[1] = std::to_string(lab);
    frame.parts[2] = std::to_string(m_self);
    m_post(lab, std::move(frame));
}

void Mailbox::begin(int64_t block, int labCount)
{
    m_block = block;
    m_labCount = labCount;
    m_hasEnded = false;
    m_failedLab = 0;
    m_endedLabs.clear();
    for (Frame& frame : std::exchange(m_earlyFrames, {}))
        handleFrame(std::move(frame));
}

void Mailbox::end(bool failed)
{
    if (std::exchange(m_hasEnded, true))
        return;
    for (int lab = 1; failed && m_failedLab == 0 && lab <= m_labCount; ++lab) {
        if (lab != m_self)
            post(lab, {"failed", m_block, 0, {}});
    }
    for (const int lab : std::exchange(m_waiters, {}))
        post(lab, {"ended", m_block, 0, {}});
    m_messages.clear();
}

void Mailbox::handleFrame(Frame frame)
{
    const int from = getSender(frame);
    if (frame.a > m_block)
        m_earlyFrames.push_back(std::move(frame));
    else if (frame.a == m_block && frame.kind == "failed")
        m_failedLab = from;
    else if (frame.a < m_block || m_hasEnded)
        frame.kind == "waiting" ? post(from, {"ended", frame.a, 0, {}}) : void();
    else if (frame.kind == "message")
        m_messages.push_back(std::move(frame));
    else if (frame.kind == "token")
        forwardToken(from, frame);
    else
        (frame.kind == "waiting" ? m_waiters : m_endedLabs).insert(from);
}

void Mailbox::send(int lab, int tag, std::string value)
{
    post(lab, {"message", m_block, tag, {std::move(value)}});
}

std::list<Frame>::const_iterator Mailbox::find(int source, int tag) const
{
    return std::find_if(m_messages.begin(), m_messages.end(), [=](const Frame& message) {
        return (tag == anyTag ? message.b >= 0 : message.b == tag) &&
               (source == anyLab || getSender(message) == source);
    });
}

std::optional<Frame> Mailbox::probe(int source, int tag) const
{
    if (const auto found = find(source, tag); found != m_messages.end())
        return Frame{"message", getSender(*found), found->b, {}};
    if (m_failedLab > 0)
        return Frame{"error", 0, 0, {"Lab " + std::to_string(m_failedLab) + " has failed"}};
    return {};
}

std::optional<Frame> Mailbox::receive(int source, int tag)
{
    if (!m_wait)
        ++m_waitCount;
    Wait& wait = m_wait ? *m_wait : m_wait.emplace(Wait{source, tag, now() + deadlockCheckSeconds});
    std::optional<Frame> result = probe(source, tag);
    if (result && result->kind == "message") {
        std::list<Frame> taken;
        taken.splice(taken.end(), m_messages, find(source, tag));
        result->parts[0] = std::move(taken.front().parts[0]);
    } else if (const std::string reason = getDeadlockReason(wait); !result && !reason.empty()) {
        result = {"error", 0, 0, {reason}};
    }
    result ? m_wait.reset() : checkForDeadlock(wait);
    return result;
}

std::string Mailbox::getDeadlockReason(const Wait& wait) const
{
    const std::string prefix = "It waits for lab " + std::to_string(wait.source);
    if (wait.source == anyLab)
        return int(m_endedLabs.size()) < m_labCount - 1
                   ? ""
                   : "It waits for a message, but the other labs have ended";
    if (m_endedLabs.count(wait.source) > 0)
        return prefix + ", which has ended";
    return wait.isInCycle ? prefix + " in a deadlock: each lab waits for another to send" : "";
}

// A lab sends a token to the labs that wait for it, after any message in transit. A token that returns during
// the same wait proves a cycle.
void Mailbox::checkForDeadlock(Wait& wait)
{
    if (now() < wait.nextCheckTime)
        return;
    wait.nextCheckTime = now() + deadlockCheckSeconds;
    for (int lab = 1; !wait.isAnnounced && lab <= m_labCount; ++lab) {
        if (lab != m_self && (wait.source == anyLab || wait.source == lab))
            post(lab, {"waiting", m_block, 0, {}});
    }
    wait.isAnnounced = true;
    for (const int lab : m_waiters) {
        if (lab > m_self)
            post(lab, {"token", m_block, m_self, {std::to_string(m_waitCount)}});
    }
}

void Mailbox::forwardToken(int from, const Frame& token)
{
    if (!m_wait || m_wait->source != from || find(from, m_wait->tag) != m_messages.end())
        return;
    if (token.b == m_self) {
        m_wait->isInCycle |= token.parts[0] == std::to_string(m_waitCount);
        return;
    }
    // Only the token of a cycle's lowest-numbered lab completes the cycle.
    for (const int lab : m_waiters) {
        if (lab >= token.b)
            post(lab, token);
    }
}

} // namespace runner
