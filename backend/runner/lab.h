#pragma once

#include "child.h"
#include "mailbox.h"
#include "scratch.h"

namespace runner {

// An Octave or MATLAB process that is one of several labs. Serves the requests that it writes to
// descriptor 4.
class Lab {
public:
    // `output` and `errors` become the process's descriptors 1 and 2; a negative one is inherited.
    Lab(int number, int count, Mailbox::Post post, const Strings& command, const Environment& environment,
        int output = -1, int errors = -1);

    Mailbox& mailbox() { return m_mailbox; }
    Child& process() { return *m_process; }
    void addPollFds(std::vector<pollfd>& pollFds) const { m_channel.addPollFds(pollFds); }
    // Serves the process's requests. Returns its reply to a call, if one has arrived.
    std::optional<Frame> step();

    // Queues a call from the driver. A lab has at most one at a time.
    void call(Frame frame) { m_call = std::move(frame); }
    // Closes the channel, so that the process exits when it next requests a call.
    void closeChannel() { m_channel = {}; }

private:
    std::optional<Frame> makeResponse(const Frame& request);

    int m_number;
    int m_count;
    Mailbox m_mailbox;
    ScratchDirectory m_scratch;
    std::optional<Child> m_process;
    Channel m_channel;
    std::optional<Frame> m_pendingRequest;
    double m_requestTime = 0;
    std::optional<Frame> m_call;
};

} // namespace runner
