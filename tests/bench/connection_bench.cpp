#include "backend/launch/submit.h"
#include "core/shell_words.h"
#include "tests/bench/bench.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

namespace bd::test {
namespace {

struct Bench {
    Sandbox sandbox;
    Relay relay{cluster::getProperty("port.lab").toInt()};
    Backend backend;
    Profile profile;
    int roundTrip;

    explicit Bench(int roundTrip) : roundTrip(roundTrip)
    {
        relay.setRoundTripTime(Milliseconds(roundTrip));
        profile = {.name = "lab",
                   .connection = {.host = "lab",
                                  .sshConfig = cluster::writeSshConfig(
                                      sandbox, roundTrip > 0 ? relay.sshOptions("lab") : "")},
                   .scheduler = {.type = "slurm"}};
    }

    [[nodiscard]] Work makeSshWorkload(const QString& command, bool shared) const
    {
        return makeSshCommandWorkload(sandbox, profile.connection.sshConfig, command, shared);
    }

    [[nodiscard]] static QString buildQueueCommand()
    {
        QStringList argumentTexts;
        for (const Argument& argument : getScheduler("slurm").buildQueueQuery({}).command.arguments)
            argumentTexts << argument.text;
        return joinShellArguments(argumentTexts);
    }

    void measureQueries(const char* transport)
    {
        profile.connection.transport = transport;
        const Query query = getScheduler("slurm").buildQueueQuery({});
        const Work batchdeck = [&] {
            const auto replies = backend.connections.run(profile.connection, {query.command}, {});
            return replies && query.parse(replies->front());
        };
        const auto time = measureInterleaved(21, {batchdeck, makeSshWorkload(buildQueueCommand(), true),
                                                  makeSshWorkload(buildQueueCommand(), false)});
        std::printf("| %d ms | `%s` | %.1f ms | %.1f ms | %.2f | %.0f ms | %.1f |\n", roundTrip, transport,
                    time[0], time[1], time[0] / time[1], time[2], time[2] / time[0]);
    }

    void measureSubmissions(const char* transport)
    {
        profile.connection.transport = transport;
        const JobSpec spec =
            buildJobSpec(profile, {.command = {"true"},
                                   .fieldOverrides = {{"scheduler.submit_arguments", {"--hold"}}}})
                .value();
        std::vector<int> roundTripCounts;
        const Work batchdeck = [&] {
            const int before = relay.roundTrips();
            const auto submission = submitJob(backend, spec, {});
            roundTripCounts.push_back(relay.roundTrips() - before);
            return submission && !submission->problem;
        };
        const auto time =
            measureInterleaved(11, {batchdeck, makeSshWorkload("sbatch --hold --wrap true", true)});
        std::ranges::sort(roundTripCounts);
        std::printf("| %d ms | `%s` | %s | %.1f ms | %.1f ms |\n", roundTrip, transport,
                    roundTrip > 0
                        ? QByteArray::number(roundTripCounts[roundTripCounts.size() / 2]).constData()
                        : "not counted",
                    time[0], time[1]);
    }

    void measureCliCommands()
    {
        if (!backend.profiles.create(profile))
            qFatal("The profile cannot be saved");
        const auto compare = [this](const char* title, const QStringList& arguments, const QString& peer) {
            const auto time = measureInterleaved(
                11, {[&] { return runBdeck(arguments).status == 0; }, makeSshWorkload(peer, false)});
            std::printf("| %d ms | `%s` | %.0f ms | %.0f ms | %.1f |\n", roundTrip, title, time[0], time[1],
                        time[1] / time[0]);
        };
        compare("bdeck submit", {"submit", "-p", "lab", "--scheduler-arg=--hold", "--", "true"},
                "sbatch --hold --wrap true");
        compare("bdeck jobs", {"jobs", "-p", "lab"}, "squeue --me");
    }
};

void printTable(const char* header, const std::function<void(Bench&)>& printRows)
{
    printHeader(header);
    for (const int roundTrip : {0, 30}) {
        Bench bench(roundTrip);
        printRows(bench);
    }
}

} // namespace

void benchConnection()
{
    printTable(
        "| Round trip | Transport | Our query | Shared `ssh` | Ratio (at most 1.2) | Fresh `ssh` | Times "
        "faster (at least 10) |",
        [](Bench& bench) { bench.measureQueries("ssh"), bench.measureQueries("openssh"); });
    printTable(
        "| Round trip | Transport | Round trips (at most 3) | Our submission | `sbatch` over shared `ssh` |",
        [](Bench& bench) { bench.measureSubmissions("ssh"), bench.measureSubmissions("openssh"); });
    printTable(
        "| Round trip | Command | Whole process, with its login | The same by a fresh `ssh` | Times faster |",
        [](Bench& bench) { bench.measureCliCommands(); });
}

} // namespace bd::test
