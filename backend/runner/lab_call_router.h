#pragma once

#include "job_session.h"
#include "scratch.h"

namespace runner {

// Routes an Octave or MATLAB driver's calls to the workers, which are its labs. The driver selects the labs
// for each call.
class LabCallRouter : public JobSession {
public:
    LabCallRouter(MessageTransport& transport, const Strings& hosts, WorkDescription work, Channel& driver);

    void handleDriverFrame(Frame frame) override;

private:
    void handleWorkerFrame(int number, Frame frame) override;
    void advance() override;
    void dispatchCall(Frame call);

    ScratchDirectory m_scratch;
    std::deque<Frame> m_calls;
    std::deque<Frame> m_replies;
    int m_readyCount = 0;
    int m_callCount = 0;
    bool m_isDriverWaiting = false;
};

} // namespace runner
