// Measures pool overhead: load balance, latency, idle CPU, memory, and coordinator throughput.
#include "backend/formats/timeline.h"
#include "tests/bench/bench.h"
#include "tests/bench/running_program.h"
#include "tests/support/cluster.h"
#include "tests/support/window_driver.h"

#include <QRandomGenerator>

namespace bd::test {
namespace {

constexpr int million = 1'000'000;

QString getDirectory(const Sandbox& sandbox, const QString& job)
{
    return QDir(sandbox.path()).relativeFilePath(showJob(job)["folder"].toString());
}

// Most tasks are short, and a few take a hundred times as long.
void measureBalance()
{
    const Sandbox sandbox;
    cluster::makeProfile(sandbox);
    QRandomGenerator random(1);
    QByteArray list;
    double total = 0;
    for (int task = 0; task < 1600; ++task) {
        const double seconds = std::round(20 * std::pow(100, random.generateDouble())) / 1000;
        list += QByteArray::number(seconds) + '\n';
        total += seconds;
    }
    sandbox.write("home/seconds", list);
    const QString job =
        submit({"--wait", "--pool", "16", "--nodes", "4", "--each", "seconds", "--", "sleep"});
    require(getState(job) == "finished", "Sleeping");
    Timeline timeline;
    timeline.add(
        parseJournal(sandbox.read(getDirectory(sandbox, job) + "/.batchdeck/journal"), INT_MAX).entries);
    printFigure("1,600 sleeps of 0.02 to 2 s on 16 workers and 4 nodes, over the ideal time",
                100 * (timeline.seconds() / (total / 16) - 1), "%", "10%");
}

// Returns the median delay of --wait. The job prints the time just before it exits.
double measureWaitLatency(const QStringList& options)
{
    std::vector<double> delays;
    for (int round = 0; round < 9; ++round) {
        const QString job = submit(
            options + QStringList{"--wait", "--", "sh", "-c", QString("sleep 1.%1; date +%s%3N").arg(round)});
        const qint64 returnTime = QDateTime::currentMSecsSinceEpoch();
        delays.push_back(double(returnTime - runBdeck({"logs", job}).out.trimmed().toLongLong()));
    }
    return median(delays);
}

void measureOpenPool(const Sandbox& sandbox)
{
    const QString pool = QString::fromUtf8(runBdeck({"pool", "open", "2"}).out).trimmed();
    submit({"--wait", "--on", pool, "--", "true"});
    std::vector<double> starts;
    for (int round = 0; round < 9; ++round) {
        const qint64 submitTime = QDateTime::currentMSecsSinceEpoch();
        const QString job = submit({"--wait", "--on", pool, "--", "date", "+%s%3N"});
        starts.push_back(double(runBdeck({"logs", job}).out.trimmed().toLongLong() - submitTime));
    }
    printFigure("`submit --on`, to its task's start", median(starts), "ms", "1 s");

    const QByteArrayList ranks =
        run({"pgrep", "-f", "^[^ ]*/runner-[^ ]* " + showJob(pool)["folder"].toString()})
            .out.trimmed()
            .split('\n');
    require(ranks.size() == 3, "Finding the ranks");
    QList<double> before;
    std::ranges::transform(ranks, std::back_inserter(before),
                           [](const QByteArray& pid) { return getCpuMilliseconds(pid.toInt()); });
    sleepFor(Seconds(20), {});
    double maxCpuTime = 0;
    for (const QByteArray& pid : ranks)
        maxCpuTime = std::max(maxCpuTime, getCpuMilliseconds(pid.toInt()) - before.takeFirst());
    printFigure("CPU of the busiest idle rank", maxCpuTime / 200, "% of a core", "2%");

    sandbox.write("home/list", QByteArray("meshes/a-fairly-long-name-of-a-file.msh\n").repeated(million));
    sandbox.write("home/f.py", "def f(name):\n    print(name)\n    return name\n");
    require(getState(submit({"--wait", "--on", pool, "--each", "list", "--function", "f.py"})) == "finished",
            "A million tasks");
    double peakMemory = 0;
    for (const QByteArray& pid : ranks)
        peakMemory = std::max(peakMemory, getResidentMebibytes(pid.toInt(), "VmHWM"));
    printFigure("Peak memory of any rank, over 1,000,000 tasks that each print", peakMemory, "MiB", "200 MB");
    require(runBdeck({"pool", "close", pool}).status == 0, "Closing");
}

// Rewrites the journal with separate lines for each task, as for slow tasks, which is the worst case.
void measureWindow(const Sandbox& sandbox)
{
    sandbox.write("home/g.py", "def g(x):\n    return x\n");
    const QString directory =
        getDirectory(sandbox, submit({"--wait", "--name", "many", "--pool", "2", "--range",
                                      QString("1:%1").arg(million), "--function", "g.py"}));
    require(run({"awk", "-v", "folder=" + sandbox.path(directory),
                 R"(BEGIN { for (task = 1; task <= 1000000; task++) {
                record = task " 1 0 0 " length(task "\n") "\n" task "\n"; place = "n1," (task % 32 + 1); time = 1800000000 + int(task / 32)
                printf "%s", record >(folder "/task-output/results")
                printf "%d %d 1 queued running %s\n%d %d 1 running finished %s,%d,%d 1 0 1 exit\n", time, task, place,
                    time + 1, task, place, offset, length(record) >(folder "/.batchdeck/journal")
                offset += length(record) } })"})
                    .status == 0,
            "Writing the journal");
    WindowDriver ui(WindowDriver::Unchecked);
    require(ui.selectJob("many") && ui.choose("detailTabs", "Tasks") &&
                ui.waitForText("taskCounts", "1,000,000 finished") && ui.choose("detailTabs", "Timeline") &&
                ui.waitForText("timelineChart", "31,250 tasks") && ui.choose("detailTabs", "Outputs") &&
                ui.waitForText("outputText", "1"),
            "Showing a million tasks");
    printFigure("Peak memory of the window, over the Tasks, Timeline and Outputs of 1,000,000 slow tasks",
                getResidentMebibytes(QCoreApplication::applicationPid(), "VmHWM"), "MiB", "200 MB");
}

void measureMessages(const Sandbox& sandbox)
{
    QDir().mkpath(sandbox.path("flood/.batchdeck"));
    QDir().mkpath(sandbox.path("flood/task-output"));
    const Reply reply = run(buildLocalMpirunCommand(17)
                            << QCoreApplication::applicationDirPath() + "/flood" << sandbox.path("flood"));
    require(reply.status == 0, reply.err);
    printFigure("Reports that the coordinator records and answers, from 16 workers",
                reply.out.trimmed().toDouble(), "a second", "");
}

} // namespace

void benchPoolCosts()
{
    cluster::clearQueue();
    printHeader("| Measure | Batchdeck | Target |");
    {
        const Sandbox sandbox;
        measureWindow(sandbox);
        measureOpenPool(sandbox);
        printFigure("A batch job's command ends, to `--wait` returning", measureWaitLatency({}), "ms",
                    "50 ms");
        printFigure("A pool's last task ends, to `--wait` returning, with MPI's shutdown",
                    measureWaitLatency({"--pool", "2", "--range", "1:1"}), "ms", "");
        measureMessages(sandbox);
    }
    measureBalance();
}

} // namespace bd::test
