// Compares the window with sview, and bdeck with ssh, on long queues.
#include "backend/tracking/poll/poll.h"
#include "core/random_token.h"
#include "tests/bench/bench.h"
#include "tests/bench/running_program.h"
#include "tests/support/cluster.h"

namespace bd::test {
namespace {

// Equal to sview's refresh interval.
constexpr Seconds refreshInterval(5);

struct WindowCosts {
    double startupTime = 0;
    double refreshCpu = 0;
    double mebibytes = 0;
};

// Forces a refresh: Slurm tells sview when nothing has changed, which never holds for a real queue.
void renameJob(const QString& id)
{
    cluster::runAsAdmin({"scontrol", "update", "JobId=" + id, "JobName=" + generateToken()});
}

WindowCosts measureSview(int rounds, const QString& id)
{
    std::vector<double> starts;
    std::vector<double> refreshes;
    std::optional<RunningProgram> sview;
    for (int round = 0; round < rounds; ++round) {
        sview.reset();
        starts.push_back(sview.emplace(QStringList{"sview"}).measureStartupTime());
    }
    sview->waitUntilIdle();
    for (int round = 0; round < rounds; ++round) {
        const double before = sview->cpuMilliseconds();
        renameJob(id);
        while (sview->cpuMilliseconds() < before + 100)
            sleepFor(Milliseconds(50), {});
        sview->waitUntilIdle();
        refreshes.push_back(sview->cpuMilliseconds() - before);
    }
    return {median(starts), median(refreshes), sview->mebibytes()};
}

WindowCosts measureBatchdeck(const Sandbox& sandbox, const QString& id)
{
    std::vector<double> starts;
    std::vector<double> refreshes;
    std::optional<RunningProgram> window;
    for (int round = 0; round < 5; ++round) {
        window.reset();
        // With an empty store, so that the rows must come from the cluster.
        QDir(sandbox.path("data")).removeRecursively();
        starts.push_back(window.emplace(QStringList{getGuiExecutablePath()}).measureStartupTime());
    }
    sleepFor(refreshInterval, {});
    for (int round = 0; round < 5; ++round) {
        const double before = window->cpuMilliseconds();
        const qsizetype polls = sandbox.read("cluster/calls").count('\n');
        renameJob(id);
        while (sandbox.read("cluster/calls").count('\n') == polls)
            sleepFor(Milliseconds(50), {});
        sleepFor(refreshInterval / 2, {});
        refreshes.push_back(window->cpuMilliseconds() - before);
    }
    return {median(starts), median(refreshes), window->mebibytes()};
}

void fillQueueTo(int jobs)
{
    // A copy, since the test cluster's user may not be able to read the checkout.
    const QString filler = cluster::path("fill_queue");
    QFile::copy(QCoreApplication::applicationDirPath() + "/fill_queue", filler);
    for (qsizetype remaining = 0;
         (remaining = jobs - cluster::shell("squeue -h --me -o %i").out.count('\n')) > 0;)
        require(
            cluster::shell(QString("%1 %2").arg(filler).arg(std::min<qsizetype>(remaining, 10000))).status ==
                0,
            "Filling the queue");
}

void compareAtQueueSize(int jobs, const char* startTarget, const char* cpuTarget, const char* memoryTarget)
{
    fillQueueTo(jobs);
    const QString id = cluster::shell("squeue -h --me -o %i | tail -n 1").combinedOutput();
    const Sandbox sandbox;
    const Profile profile = cluster::makeProfile(sandbox, {.assignments = {"scheduler.poll_interval=5s"}});
    cluster::logCalls(sandbox, {"squeue"});
    const WindowCosts batchdeck = measureBatchdeck(sandbox, id);
    sandbox.remove("cluster/bin/squeue");
    const WindowCosts peer = measureSview(jobs > 20000 ? 1 : 3, id);
    const auto printRow = [jobs](const char* measure, double batchdeckValue, const char* peerName,
                                 double peerValue, const char* unit, const char* target) {
        std::printf("| %d | %s | %.0f %s | %s: %.0f %s | %.2f | %s |\n", jobs, measure, batchdeckValue, unit,
                    peerName, peerValue, unit, peerValue / batchdeckValue, target);
    };
    printRow("Start to rows shown", batchdeck.startupTime, "sview", peer.startupTime, "ms", startTarget);
    printRow("CPU for one refresh", batchdeck.refreshCpu, "sview", peer.refreshCpu, "ms", cpuTarget);
    printRow("Memory", batchdeck.mebibytes, "sview", peer.mebibytes, "MiB", memoryTarget);

    Backend backend;
    const QString config = profile.connection.sshConfig;
    const auto time =
        measureInterleaved(11, {[&] { return pollSite(backend, Site::of(profile), {}, {}).has_value(); },
                                makeSshCommandWorkload(sandbox, config, "squeue", true),
                                [] { return runBdeck({"jobs"}).status == 0; },
                                makeSshCommandWorkload(sandbox, config, "squeue", false)});
    printRow("Refresh on an open connection", time[0], "`squeue` by shared `ssh`", time[1], "ms", "0.67");
    printRow("`bdeck jobs`, whole process", time[2], "`squeue` by fresh `ssh`", time[3], "ms",
             jobs > 20000 ? "" : "1");
}

} // namespace

void benchQueues()
{
    cluster::clearQueue();
    printHeader("| Jobs | Measure | Batchdeck | Peer | Peer ÷ Batchdeck | Target |");
    compareAtQueueSize(10000, "4", "20", "");
    compareAtQueueSize(50000, "20", "100", "2");
}

} // namespace bd::test
