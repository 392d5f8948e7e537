// Compares pools with other tools, on two local workers.
#include "tests/bench/bench.h"

#include <QMap>

namespace bd::test {
namespace {

constexpr auto python = "/usr/bin/python3"; // has the distribution's packages of the other tools
constexpr auto peersDirectory = SOURCE_DIR "/tests/bench/peers";

// Runs the workload once, verifies every result, and returns the milliseconds excluding verification.
using TimedWorkload = std::function<double()>;

QByteArray formatSequence(int count, int factor, const char* end)
{
    QByteArray text;
    for (int number = 1; number <= count; ++number)
        text += QByteArray::number(number * factor) + end;
    return text;
}

TimedWorkload makePoolWorkload(int count, const QStringList& work, const QByteArray& expected)
{
    return [=] {
        const Deadline start = steadyNow();
        const QString job =
            submit(QStringList{"--wait", "--pool", "2", "--range", QString("1:%1").arg(count)} + work);
        const QByteArray results = runBdeck({"outputs", job, "--json"}).out;
        const double time = millisecondsSince(start);
        require(results == "[\n" + expected.chopped(2) + "\n]\n", "Checking our results");
        require(runBdeck({"destroy", job, "--yes"}).status == 0, "Destroying");
        return time;
    };
}

TimedWorkload makeCommandPeer(const QString& runner, int count)
{
    return [=] {
        const Deadline start = steadyNow();
        QByteArrayList lines = run({"sh", "-c", QString("seq %1 | %2 /bin/echo").arg(count).arg(runner)})
                                   .out.trimmed()
                                   .split('\n');
        const double time = millisecondsSince(start);
        std::ranges::sort(lines, {}, [](const QByteArray& line) { return line.toInt(); });
        require(lines.join('\n') + '\n' == formatSequence(count, 1, "\n"), "Checking the peer's results");
        return time;
    };
}

// `command` must print the seconds that its own verification took.
TimedWorkload makeSelfVerifyingPeer(const QStringList& command)
{
    return [=] {
        const Deadline start = steadyNow();
        const Reply reply = run(command, {"PYTHONDONTWRITEBYTECODE=1"});
        require(reply.status == 0, reply.err);
        return millisecondsSince(start) - 1000 * reply.out.trimmed().toDouble();
    };
}

TimedWorkload makePythonPeer(const QString& peer, int count, int chunk = 0)
{
    // Uses the same mpirun options as a Batchdeck pool.
    QStringList command = peer == "mpi4py" ? buildLocalMpirunCommand(3) << python << "-m"
                                                                        << "mpi4py.futures"
                                           : QStringList{python};
    command << QString(peersDirectory) + "/python_peers.py" << peer << QString::number(count);
    return makeSelfVerifyingPeer(chunk > 0 ? command << QString::number(chunk) : command);
}

TimedWorkload makeOctavePeer(int count, int chunksEach)
{
    return makeSelfVerifyingPeer({"octave-cli", "--quiet", "--path", peersDirectory, "--eval",
                                  QString("pkg load parallel; r = parcellfun(2, @twice, num2cell(1:%1), "
                                          "'ChunksPerProc', %2, 'VerboseLevel', 0);"
                                          "tic; assert(isequal(r(:)', 2 * (1:%1))); disp(toc)")
                                      .arg(count)
                                      .arg(chunksEach)});
}

// Returns the fastest of `settings`.
int findFastestSetting(const QList<int>& settings, const std::function<TimedWorkload(int)>& peer)
{
    QMap<double, int> byTime;
    for (const int setting : settings)
        byTime[peer(setting)()] = setting;
    return byTime.first();
}

void compare(const QByteArray& work, const TimedWorkload& batchdeck, const QByteArray& name,
             const TimedWorkload& peer, int rounds, const char* target)
{
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 5; ++round) {
        times[0].push_back(batchdeck());
        if (round < rounds)
            times[1].push_back(peer());
    }
    std::printf("| %s | %.2f s | %s: %.2f s | %.2f | %s |\n", work.constData(), median(times[0]) / 1000,
                name.constData(), median(times[1]) / 1000, median(times[1]) / median(times[0]), target);
}

// `function`, in peers/, contains a parfor and returns a row of integers.
TimedWorkload makeParforWorkload(const QString& function, int count, const QByteArray& expected)
{
    return [=] {
        const Deadline start = steadyNow();
        const QString job =
            submit({"--wait", "--pool", "2", "--function", peersDirectory + ('/' + function + ".m"), "--args",
                    QString("1, {%1}").arg(count)});
        const QByteArray results = runBdeck({"outputs", job, "--json"}).out;
        const double time = millisecondsSince(start);
        require(results == "[\n[" + expected.chopped(2) + "]\n]\n", "Checking our results");
        return time;
    };
}

} // namespace

void benchParfor()
{
    const Sandbox sandbox;
    printHeader("| Work | Batchdeck | Peer | Peer ÷ Batchdeck | Target |");
    const TimedWorkload tiny = makeParforWorkload("doubled", 100'000, formatSequence(100'000, 2, ", "));
    tiny(); // builds the runner
    const int best =
        findFastestSetting({1, 4, 16, 64, 256}, [](int chunks) { return makeOctavePeer(100'000, chunks); });
    compare("100,000 tiny iterations", tiny, "`parcellfun`, " + QByteArray::number(2 * best) + " chunks",
            makeOctavePeer(100'000, best), 5, "2");

    const auto runPlainOctave = [](const QString& shell) {
        const QString steps =
            R"sh(steps() { octave-cli -q --path "$0" --eval "printf('%d, ', collatz_steps($1))"; })sh";
        return run({"sh", "-c", steps + "; " + shell, peersDirectory});
    };
    const TimedWorkload pool = makeParforWorkload("collatz_steps", 40'000, runPlainOctave("steps 40000").out);
    const auto makeOctaveWorkload = [&](const char* shell) {
        return [=] { return runPlainOctave(shell).status == 0; };
    };
    const std::vector<double> times =
        measureInterleaved(5, {[&] { return pool() > 0; }, makeOctaveWorkload("steps 40000"),
                               makeOctaveWorkload("steps 40000 & steps 40000; wait")});
    std::printf("| 400 iterations that compute | %.2f s | plain Octave: %.2f s | %.2f | 1.8 |\n",
                times[0] / 1000, times[1] / 1000, times[1] / times[0]);
    // The upper bound for two cores, which may be hardware threads of one core.
    std::printf("| The same | | half the time of two plain Octaves at once: %.2f s | %.2f | |\n",
                times[2] / 2000, times[2] / 2 / times[0]);
}

QStringList buildLocalMpirunCommand(int ranks)
{
    return QString("env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                   "HWLOC_COMPONENTS=-linuxio,-pci HWLOC_PLUGINS_PATH=/dev/null mpirun --oversubscribe "
                   "--bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader -n %1")
        .arg(ranks)
        .split(' ');
}

void benchPools()
{
    const Sandbox sandbox;
    require(runBdeck({"profile", "set", "local", QString("job.python=") + python}).status == 0,
            "Choosing Python");
    printHeader("| Work | Batchdeck | Peer | Peer ÷ Batchdeck | Target |");
    const TimedWorkload commands =
        makePoolWorkload(5000, {"--", "/bin/echo"}, ('"' + formatSequence(5000, 1, "\\n\",\n\"")).chopped(1));
    commands(); // builds the runner
    compare("5,000 commands", commands, "GNU parallel", makeCommandPeer("parallel -j2", 5000), 3, "5");
    compare("The same", commands, "`xargs -P2`", makeCommandPeer("xargs -P2 -n1", 5000), 5, "1");

    const auto makeCallWorkload = [](int count, const char* function) {
        return makePoolWorkload(count, {"--function", QString(peersDirectory) + function},
                                formatSequence(count, 2, ",\n"));
    };
    const char* twice = "/python_peers.py:twice";
    compare("20,000 Python calls", makeCallWorkload(20'000, twice), "dask", makePythonPeer("dask", 20'000), 1,
            "20");
    compare("The same", makeCallWorkload(20'000, twice), "ipyparallel", makePythonPeer("ipyparallel", 20'000),
            1, "20");
    for (const auto& [count, title, target] : {std::tuple(1'000'000, "1,000,000 Python calls", "1"),
                                               {10'000'000, "10,000,000 Python calls", "2"}}) {
        for (const QByteArray peer : {"mpi4py", "multiprocessing"}) {
            const auto withChunk = [&, count = count](int chunk) {
                return makePythonPeer(peer, count, chunk);
            };
            const int best = findFastestSetting({1000, 3000, 10'000, 30'000, 100'000, count / 2}, withChunk);
            const bool hasTarget = peer == "mpi4py";
            compare(hasTarget ? title : "The same", makeCallWorkload(count, twice),
                    (hasTarget ? "mpi4py.futures" : peer) + ", chunks of " + QByteArray::number(best),
                    withChunk(best), 5, hasTarget ? target : "");
        }
    }
    const int best =
        findFastestSetting({1, 4, 16, 64, 256}, [](int chunks) { return makeOctavePeer(200'000, chunks); });
    compare("200,000 Octave calls", makeCallWorkload(200'000, "/twice.m"),
            "`parcellfun`, " + QByteArray::number(2 * best) + " chunks", makeOctavePeer(200'000, best), 5,
            "2");
}

} // namespace bd::test
