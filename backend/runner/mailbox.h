#pragma once

#include "frame.h"
#include "system.h"

#include <list>
#include <optional>
#include <set>

namespace runner {

// One lab's message exchange with the other labs. Labs are numbered from 1 and cooperate in numbered blocks.
// It detects a receive that can never complete: the source has ended or failed, or the labs wait in a cycle.
class Mailbox {
public:
    using Post = std::function<void(int lab, Frame)>;
    static constexpr int anyLab = 0;
    static constexpr int anyTag = -1; // matches tags from 0; negative tags are for collective functions

    Mailbox(int self, Post post) : m_self(self), m_post(std::move(post)) {}

    void begin(int64_t block, int labCount);
    void end(bool failed);
    // Handles a frame from another lab.
    void handleFrame(Frame frame);
    void send(int lab, int tag, std::string value);

    // Both return a `message` frame with its source and tag, an `error` frame, or nullopt if there is neither
    // yet. receive() must be called repeatedly until it returns a frame.
    std::optional<Frame> receive(int source, int tag);
    [[nodiscard]] std::optional<Frame> probe(int source, int tag) const;

    // Returns the number of a lab that has failed, or 0.
    [[nodiscard]] int failedLab() const { return m_failedLab; }

private:
    struct Wait {
        int source = anyLab;
        int tag = anyTag;
        double nextCheckTime = 0;
        bool isAnnounced = false;
        bool isInCycle = false;
    };
    void post(int lab, Frame frame) const;
    void forwardToken(int from, const Frame& token);
    void checkForDeadlock(Wait& wait);
    [[nodiscard]] std::list<Frame>::const_iterator find(int source, int tag) const;
    [[nodiscard]] std::string getDeadlockReason(const Wait& wait) const;

    int m_self;
    Post m_post;
    int64_t m_block = 0;
    int m_labCount = 1;
    bool m_hasEnded = true;
    int m_failedLab = 0;
    Frames m_earlyFrames; // for blocks that this lab has not begun
    std::list<Frame> m_messages;
    std::set<int> m_waiters;
    std::set<int> m_endedLabs;
    std::optional<Wait> m_wait;
    int64_t m_waitCount = 0;
};

} // namespace runner
