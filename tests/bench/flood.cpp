// flood DIRECTORY, on several ranks: runs the pool's coordinator against workers that request one task at a
// time and reply immediately. Prints the messages served per second.
#include "backend/runner/mpi_c.h"
#include "backend/runner/report.h"
#include "backend/runner/task_dispatcher.h"

#include <cstdio>

namespace {

using namespace runner;

constexpr int taskCount = 300'000;

Frame receiveFrame(MessageTransport& transport)
{
    for (; true; transport.pollWithBackoff()) {
        if (auto message = transport.receive())
            return message->frame;
    }
}

void runInstantWorker(MessageTransport& transport)
{
    receiveFrame(transport);
    Report report;
    while (true) {
        Frames frames = report.take();
        frames.push_back({"want", 1, 0, {}});
        transport.send(0, frames);
        const Frame chunk = receiveFrame(transport);
        if (chunk.kind != "chunk")
            return transport.send(0, {{"dropped", 0, 0, {}}});
        BatchResult result;
        report.addFinished({int(chunk.a), 1}, result, "a line of output\n", {}, 0, 1);
    }
}

void runCoordinator(MessageTransport& transport, int workerCount, const std::string& directory)
{
    WorkDescription work;
    work.directory = directory;
    work.taskCount = taskCount;
    work.inputHeader = "range";
    Channel unconnectedChannel;
    TaskDispatcher dispatcher(transport, Strings(size_t(workerCount), "host"), work, unconnectedChannel);
    const double startTime = now();
    for (; !dispatcher.hasEnded(); dispatcher.step()) {
        if (auto message = transport.receive())
            dispatcher.take(std::move(*message));
        else
            transport.pollWithBackoff();
    }
    std::printf("%.0f\n", taskCount / (now() - startTime));
}

} // namespace

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MessageTransport transport(false, {});
    rank == 0 ? runCoordinator(transport, size - 1, argv[1]) : runInstantWorker(transport);
    while (transport.isSending())
        transport.receive();
    return MPI_Finalize();
}
