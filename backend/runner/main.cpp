// runner DIRECTORY WORKERS GPUS IDLE_SECONDS: runs a rank of a pool.
// runner lab COMMAND...: runs a rank of a parallel job in Octave or MATLAB.
// It is built on each cluster, and so uses only C++17, POSIX and MPI.
#include "coordinator.h"
#include "lab_work.h"
#include "mpi_c.h"
#include "worker.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <malloc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdexcept>
#include <unistd.h>

namespace runner {
namespace {

constexpr double flushTimeoutSeconds = 0.1;
constexpr std::array gpuVariables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
                                  "GPU_DEVICE_ORDINAL"};

struct Settings {
    std::string directory;
    int workerCount = 0;
    int gpuCount = 0; // per worker
    int idleSeconds = 0;

    // Every rank is allocated GPUs and the coordinator needs none, so worker 1 shares its rank.
    [[nodiscard]] bool hasColocatedWorker() const { return gpuCount > 0; }
};

// Tasks must not inherit MPI's sockets and files. Without TCP_NODELAY, the last message to the launcher waits
// 40 ms for an acknowledgement.
void adjustDescriptors()
{
    constexpr int on = 1;
    for (const std::string& name : listDirectory("/dev/fd")) {
        if (const int number = int(std::strtol(name.c_str(), nullptr, 10)); number > 2) {
            fcntl(number, F_SETFD, FD_CLOEXEC);
            setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        }
    }
}

// A launcher may expose all of a node's GPUs to each rank. `localIndex` is the worker's index on its node,
// from 0.
Environment makeWorkerEnvironment(size_t gpuCount, size_t localIndex)
{
    Environment environment = getChildEnvironment();
    for (const char* name : gpuVariables) {
        const Strings devices = splitTerminated(getEnvironmentVariable(name) + ',', ',');
        if (gpuCount == 0 || devices.size() <= gpuCount || devices.size() < (localIndex + 1) * gpuCount)
            continue;
        const auto first = devices.begin() + long(localIndex * gpuCount);
        (environment[name] = joinTerminated({first, first + long(gpuCount)}, ',')).pop_back();
    }
    return environment;
}

// Returns the host names, indexed by rank.
Strings gatherHosts(int size)
{
    constexpr size_t maxNameLength = 128;
    std::string hostName = getEnvironmentVariable("SLURMD_NODENAME");
    const bool isNamed = !hostName.empty();
    hostName.resize(maxNameLength);
    if (!isNamed)
        gethostname(hostName.data(), maxNameLength - 1);
    hostName.back() = '\0';
    std::string allNames(maxNameLength * size_t(size), '\0');
    MPI_Allgather(hostName.data(), maxNameLength, MPI_CHAR, allNames.data(), maxNameLength, MPI_CHAR,
                  MPI_COMM_WORLD);
    Strings hosts;
    for (size_t offset = 0; offset < allNames.size(); offset += maxNameLength)
        hosts.emplace_back(&allNames[offset]);
    return hosts;
}

// Forks before MPI is initialized. Every rank forks, since none knows its number yet; all but rank 0 then
// close the channel.
Channel startColocatedWorker(const Settings& settings)
{
    ChildPipes pipes;
    const pid_t child = fork();
    if (child < 0)
        throwSystemError("start its first worker");
    if (child > 0)
        return pipes.parentEnd();
    Channel channel = pipes.childEnd();
    pipes = {};
    catchSignalsAfter([] {});
    adjustDescriptors();
    try {
        MessageTransport transport(std::move(channel));
        runWorker(transport, makeWorkerEnvironment(size_t(settings.gpuCount), 0));
        // Exiting before the coordinator would look like a crash.
        while (!isStopRequested() && !transport.receive())
            transport.pollWithBackoff();
    } catch (...) {
        _exit(1);
    }
    _exit(0);
}

// Initializes MPI and returns this process's rank. Throws unless there are `expectedSize` ranks.
int initializeMpi(int expectedSize)
{
    catchSignalsAfter([] { MPI_Init(nullptr, nullptr); });
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != expectedSize)
        throw std::runtime_error(
            "The ranks started as independent processes instead of one MPI job. Set the MPI launcher that "
            "the site recommends, such as mpirun or srun --mpi=pmix");
    return rank;
}

void finalizeMpi(MessageTransport& transport)
{
    while (transport.isSending() && !isStopRequested())
        transport.finishSending(flushTimeoutSeconds);
    MPI_Finalize();
}

int runLab(const Strings& command)
{
    const int count = std::stoi(getEnvironmentVariable("BATCHDECK_WORKERS"));
    const int rank = initializeMpi(count);
    adjustDescriptors();
    MessageTransport transport(false, {});
    const int exitCode = runLabRank(transport, rank + 1, count, command);
    exitCode == 0 ? finalizeMpi(transport) : transport.finishSending(flushTimeoutSeconds);
    return exitCode;
}

void runRank(const Settings& settings)
{
    Channel colocatedWorker = settings.hasColocatedWorker() ? startColocatedWorker(settings) : Channel();
    const int size = settings.workerCount + (settings.hasColocatedWorker() ? 0 : 1);
    const int rank = initializeMpi(size);
    const Strings hosts = gatherHosts(size);
    adjustDescriptors();
    MessageTransport transport(settings.hasColocatedWorker(),
                               rank == 0 ? std::move(colocatedWorker) : Channel());
    colocatedWorker = {};
    if (rank == 0) {
        Environment environment = getChildEnvironment();
        for (const char* name : gpuVariables) {
            if (settings.hasColocatedWorker() && environment.count(name) > 0)
                environment[name].clear();
        }
        runCoordinator(transport, {hosts.end() - settings.workerCount, hosts.end()}, settings.directory,
                       settings.idleSeconds, environment);
        // For pool.sh. If the disk is full, the launcher's exit status decides.
        if (FILE* marker = std::fopen((settings.directory + "/.batchdeck/finalizing").c_str(), "w"))
            std::fclose(marker);
    } else {
        const auto localIndex = std::count(hosts.begin(), hosts.begin() + rank, hosts[size_t(rank)]);
        runWorker(transport, makeWorkerEnvironment(size_t(settings.gpuCount), size_t(localIndex)));
    }
    finalizeMpi(transport);
}

} // namespace
} // namespace runner

int main(int argc, char** argv)
{
    const bool isLab = argc > 2 && std::string_view(argv[1]) == "lab";
    if (!isLab && argc != 5)
        return 2;
#ifdef M_MMAP_THRESHOLD
    // Otherwise each large message is allocated new pages, which costs more than filling them.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    try {
        if (isLab)
            return runner::runLab({argv + 2, argv + argc});
        runner::runRank({argv[1], std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4])});
        return 0;
    } catch (const runner::Stopped&) {
        // At the first exit, MPI reports an error and the launcher kills the other ranks, so give them time
        // to stop too.
        usleep(200'000);
        return 143;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        // For the job's status reason. This may fail, since the disk may be full.
        const std::string directory = isLab ? runner::getEnvironmentVariable("BATCHDECK_FOLDER") : argv[1];
        if (FILE* errorFile = std::fopen((directory + "/task-output/pool.error").c_str(), "a")) {
            std::fprintf(errorFile, "%s\n", error.what());
            std::fclose(errorFile);
        }
        return 1;
    }
}
