#include "lab.h"

namespace runner {

Lab::Lab(int number, int count, Mailbox::Post post, const Strings& command, const Environment& environment,
         int output, int errors)
    : m_number(number), m_count(count), m_mailbox(number, std::move(post))
{
    ChildPipes pipes;
    m_process.emplace(
        command, environment,
        std::vector{output, errors, pipes.toChild.readEnd.get(), pipes.fromChild.writeEnd.get()});
    m_channel = pipes.parentEnd();
}

std::optional<Frame> Lab::makeResponse(const Frame& request)
{
    if (request.kind == "hello")
        return Frame{"welcome", m_number, m_count, {m_scratch.path()}};
    if (request.kind == "probe")
        return m_mailbox.probe(int(request.a), int(request.b)).value_or(Frame{"none", 0, 0, {}});
    std::optional<Frame> response = request.kind == "receive"
                                        ? m_mailbox.receive(int(request.a), int(request.b))
                                        : std::exchange(m_call, std::nullopt);
    if (!response || response->kind == "error")
        return response;
    if (response->kind == "call" && response->a > 0)
        m_mailbox.begin(response->a, int(response->b));
    const double waitSeconds = now() - m_requestTime;
    m_scratch.writeInputFile(response->parts[0]);
    return Frame{response->kind, response->a, response->b, {std::to_string(waitSeconds)}};
}

std::optional<Frame> Lab::step()
{
    std::optional<Frame> reply;
    for (Frame& frame : m_channel.receive()) {
        if (frame.kind == "send") {
            m_mailbox.send(int(frame.a), int(frame.b), m_scratch.take(frame.parts[0]));
        } else if (frame.kind == "reply") {
            m_mailbox.end(frame.a != 0);
            reply = {"reply", 0, 0, {m_scratch.take(frame.parts[0])}};
        } else {
            m_pendingRequest = std::move(frame);
            m_requestTime = now();
        }
    }
    if (const std::optional<Frame> response =
            m_pendingRequest ? makeResponse(*m_pendingRequest) : std::nullopt) {
        m_pendingRequest.reset();
        m_channel.send(*response);
    }
    return reply;
}

} // namespace runner
