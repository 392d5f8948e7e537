#include "lab_work.h"

#include "lab.h"
#include "task_logs.h"
#include "worker.h"

#include <stdexcept>

namespace runner {
namespace {

constexpr double outputIntervalSeconds = 1;
constexpr size_t maxBufferedOutput = size_t(1) << 20;

// During a call, only complete lines are sent, so that the labs' output does not interleave within a line.
Frame takeCompleteLines(TaskLogs& logs)
{
    Frame frame{"output", 0, 0, {}};
    for (const TaskLogs::Stream stream : {TaskLogs::Output, TaskLogs::Errors}) {
        const std::string text = logs.take(stream);
        const size_t completeSize = text.size() > maxBufferedOutput ? text.size() : text.rfind('\n') + 1;
        frame.parts[1 + stream] = text.substr(0, completeSize);
        logs.add(stream, std::string_view(text).substr(completeSize));
    }
    return frame;
}

// Returns false once the work is cancelled.
bool handleMessages(MessageTransport& transport, Lab& lab, bool& isBusy)
{
    while (auto message = transport.receive()) {
        if (message->frame.kind == "drop")
            return false;
        isBusy |= message->frame.kind == "call";
        message->frame.kind == "call" ? lab.call(std::move(message->frame))
                                      : lab.mailbox().handleFrame(std::move(message->frame));
    }
    return true;
}

} // namespace

void runLabWorker(MessageTransport& transport, int number, int count, const WorkDescription& work,
                  const Environment& environment)
{
    TaskLogs logs(work);
    std::array<Fd, 2> writeEnds = logs.connect();
    const auto post = [&transport](int to, Frame frame) {
        transport.send(transport.canReach(to) ? to : 0, {std::move(frame)});
    };
    Lab lab(number, count, post, work.command, environment, writeEnds[0].get(), writeEnds[1].get());
    writeEnds = {};
    transport.send(0, {{"ready", 0, 0, {}}});
    bool isBusy = false;
    for (double nextOutput = 0; handleMessages(transport, lab, isBusy);) {
        const std::optional<int> exitCode = lab.process().exitCode();
        std::optional<Frame> reply = lab.step();
        logs.read();
        throwIfStopRequested(transport);
        if (exitCode) {
            const std::string logText = logs.take(TaskLogs::Output) + logs.take(TaskLogs::Errors);
            throw std::runtime_error("The interpreter of worker " + std::to_string(number) +
                                     " ended with code " + std::to_string(*exitCode) + '\n' + logText);
        }
        if (reply) {
            reply->parts[1] = logs.take(TaskLogs::Output);
            reply->parts[2] = logs.take(TaskLogs::Errors);
            transport.send(0, {std::move(*reply)});
            isBusy = false;
        } else if (isBusy && now() > nextOutput) {
            nextOutput = now() + outputIntervalSeconds;
            if (Frame output = takeCompleteLines(logs); !output.parts[1].empty() || !output.parts[2].empty())
                transport.send(0, {std::move(output)});
        }
        if (!isBusy)
            nextOutput = now() + outputIntervalSeconds;
        std::vector<pollfd> pollFds;
        lab.addPollFds(pollFds);
        logs.addPollFds(pollFds);
        transport.pollWithBackoff(std::move(pollFds));
    }
    lab.closeChannel();
    if (!isBusy)
        lab.process().awaitExit([&logs] { logs.read(); });
}

int runLabRank(MessageTransport& transport, int number, int count, const Strings& command)
{
    Lab lab(
        number, count, [&transport](int to, Frame frame) { transport.send(to - 1, {std::move(frame)}); },
        command, getChildEnvironment());
    lab.mailbox().begin(1, count);
    // Each lab reports "done" to lab 1, and keeps serving the others until lab 1 reports that all are done.
    int doneCount = 0;
    for (bool hasEnded = false; doneCount < count;) {
        while (auto message = transport.receive()) {
            if (message->frame.kind == "done")
                doneCount += int(message->frame.a);
            else
                lab.mailbox().handleFrame(std::move(message->frame));
        }
        if (isStopRequested() || lab.mailbox().failedLab() > 0)
            throw Stopped();
        const std::optional<int> exitCode = lab.process().exitCode();
        lab.step();
        if (exitCode && !std::exchange(hasEnded, true)) {
            lab.mailbox().end(exitCode != 0);
            if (exitCode != 0)
                return *exitCode;
            transport.send(0, {{"done", 1, 0, {}}});
        }
        std::vector<pollfd> pollFds;
        lab.addPollFds(pollFds);
        transport.pollWithBackoff(std::move(pollFds));
    }
    for (int rank = 1; number == 1 && rank < count; ++rank)
        transport.send(rank, {{"done", count, 0, {}}});
    return 0;
}

} // namespace runner
