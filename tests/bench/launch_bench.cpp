// Compares file transfers with scp and rsync, and task submission with a loop of sbatch.
#include "core/random_token.h"
#include "tests/bench/bench.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

#include <QRandomGenerator>

namespace bd::test {
namespace {

QByteArray makeRandomBytes(qsizetype size)
{
    QByteArray bytes(size, Qt::Uninitialized);
    QRandomGenerator::global()->fillRange(reinterpret_cast<quint32*>(bytes.data()), size / 4);
    return bytes;
}

void printRow(const QByteArray& work, double batchdeckTime, const char* peer, double peerTime,
              const char* target)
{
    std::printf("| %s | %.0f ms | %s: %.0f ms | %.2f | %s |\n", work.constData(), batchdeckTime, peer,
                peerTime, peerTime / batchdeckTime, target);
}

// Each tool logs in separately, and copies into an empty directory.
void compareTransfers(const QByteArray& title, int fileCount, qsizetype size, int roundTrip)
{
    const Sandbox sandbox;
    Relay relay(cluster::getProperty("port.lab").toInt());
    relay.setRoundTripTime(Milliseconds(roundTrip));
    const QString config =
        cluster::makeProfile(sandbox, {.sshOptions = roundTrip > 0 ? relay.sshOptions("lab") : ""})
            .connection.sshConfig;
    for (int file = 0; file < fileCount; ++file)
        sandbox.write(QString("home/data/%1.dat").arg(file), makeRandomBytes(size));
    const QString job = submit({"--wait", "--", "cp", "-r", sandbox.path("home/data"), "."});
    const QString remoteData = "lab:" + showJob(job)["folder"].toString() + "/data";

    const auto makeEmptyDirectory = [&sandbox] {
        QString directory = sandbox.path(generateToken());
        QDir().mkdir(directory);
        QFile::setPermissions(directory, QFile::Permissions(0x7777));
        return directory;
    };
    const auto succeeds = [](const QStringList& command) { return run(command).status == 0; };
    const auto makePeerWorkloads = [&](const std::function<QStringList()>& getEndpoints) {
        return std::pair<Work, Work>(
            [=] {
                return succeeds(QStringList{"scp", "-qr", "-F", config} + getEndpoints());
            },
            [=] {
                return succeeds(QStringList{"rsync", "-a", "-e", "ssh -F " + config} + getEndpoints());
            });
    };
    const auto compare = [&](const QByteArray& direction, const Work& batchdeck,
                             const std::pair<Work, Work>& peerWorkloads) {
        const auto& [scp, rsync] = peerWorkloads;
        if (fileCount == 1) {
            const auto time = measureInterleaved(5, {batchdeck, scp});
            return printRow(direction + title, time[0], "`scp`", time[1], "1");
        }
        // scp takes minutes, so it runs once.
        const auto time = measureInterleaved(7, {batchdeck, rsync});
        const Deadline start = steadyNow();
        require(scp(), "scp");
        printRow(direction + title, time[0], "`scp -r`", millisecondsSince(start), "10");
        printRow("The same", time[0], "`rsync`", time[1], "1.5");
    };
    compare(
        "Sending ",
        [] {
            return runBdeck({"submit", "--hold", "--attach", "data", "--", "true"}).status == 0;
        },
        makePeerWorkloads([&] {
            return QStringList{"data", "lab:" + makeEmptyDirectory()};
        }));
    compare(
        "Fetching ",
        [&] {
            return runBdeck({"fetch", job, makeEmptyDirectory()}).status == 0;
        },
        makePeerWorkloads([&] {
            return QStringList{remoteData, makeEmptyDirectory()};
        }));
    cluster::clearQueue();
}

void compareSubmissions()
{
    constexpr int taskCount = 10000;
    constexpr int sampleCount = 500;
    const Sandbox sandbox;
    const QString config = cluster::makeProfile(sandbox).connection.sshConfig;
    const Work batchdeck = [] {
        return runBdeck({"submit", "--hold", "--range", QString("1:%1").arg(taskCount), "--", "true"})
                   .status == 0;
    };
    const auto time = measureInterleaved(
        1,
        {batchdeck,
         makeSshCommandWorkload(
             sandbox, config,
             QString("for i in $(seq %1); do sbatch -H --wrap \"true $i\"; done").arg(sampleCount), false)});
    printRow("Submitting 10,000 tasks", time[0], "a loop of `sbatch`, from 500",
             time[1] * taskCount / sampleCount, "50");
    cluster::clearQueue();
}

} // namespace

void benchLaunch()
{
    cluster::clearQueue();
    printHeader("| Work | Batchdeck | Peer | Peer ÷ Batchdeck | Target |");
    compareTransfers("1,000 files of 4 KB, 30 ms round trip", 1000, 4000, 30);
    compareTransfers("one file of 200 MB, loopback", 1, 200'000'000, 0);
    compareSubmissions();
}

} // namespace bd::test
