// Measures the window's responsiveness, update latency and resource usage.
#include "backend/formats/journal.h"
#include "core/random_token.h"
#include "tests/bench/bench.h"
#include "tests/bench/running_program.h"
#include "tests/support/cluster.h"
#include "tests/support/generated_jobs.h"
#include "tests/support/window_driver.h"
#include "ui/jobs/jobs_model.h"

#include <QHeaderView>
#include <QSignalSpy>
#include <QTableView>
#include <QTimer>
#include <future>

namespace bd::test {
namespace {

// Lets the event loop run as it does in the product, without sleeping.
void runUntil(const std::function<bool()>& condition)
{
    while (!condition())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

// Returns the longest time, in milliseconds, for which the event loop was blocked.
double measureMaxStall(int steps, const std::function<void(int)>& step)
{
    QTimer timer;
    Deadline lastTick = steadyNow();
    double maxStall = 0;
    QObject::connect(&timer, &QTimer::timeout, [&] {
        maxStall = std::max(maxStall, millisecondsSince(std::exchange(lastTick, steadyNow())));
    });
    timer.setTimerType(Qt::PreciseTimer);
    timer.start(1);
    for (int i = 0; i < steps; ++i) {
        step(i);
        runUntil([until = makeDeadline(Milliseconds(30))] { return steadyNow() > until; });
    }
    return maxStall;
}

void measureStalls()
{
    const Sandbox sandbox;
    const Backend backend;
    require(storeGeneratedJobs(backend.jobs, 0, 100000).has_value(), "Storing jobs");
    WindowDriver ui(WindowDriver::Unchecked);
    require(ui.click("olderJobs") && ui.waitForText("chip0", "All 100,000"), "Loading");
    auto* table = qobject_cast<QTableView*>(ui.find("jobsTable"));
    const auto* model = qobject_cast<JobsModel*>(table->model());

    const auto measure = [&](const char* title, int steps, const std::function<void(int)>& step) {
        const double maxStall = measureMaxStall(steps, [&](int i) {
            step(i);
            runUntil([&] { return model->isCurrent(); });
        });
        printFigure(title, maxStall, "ms", "50 ms");
    };
    const auto sort = [&](int column) { table->sortByColumn(column, Qt::AscendingOrder); };
    int next = 100000;
    const auto refresh = [&](int) {
        auto stored = std::async(std::launch::async, storeGeneratedJobs, std::cref(backend.jobs), next, 1000);
        next += 1000;
        runUntil([&] { return model->rowCount() == next; });
        require(stored.get().has_value(), "Storing");
    };
    measure("Sorting by each column", JobColumn::Count, sort);
    measure("Searching", 12, [&](int i) {
        i < 6 ? QTest::keyClick(ui.find("jobSearch"), "case-a"[i])
              : QTest::keyClick(ui.find("jobSearch"), Qt::Key_Backspace);
    });
    measure("Scrolling", 60, [&](int i) {
        QTest::keyClick(table, i == 30 ? Qt::Key_End : Qt::Key_PageDown,
                        i == 30 ? Qt::ControlModifier : Qt::NoModifier);
    });
    measure("Refreshing, with 1,000 new jobs each time", 5, refresh);
    measure("Selecting all, and then sorting", 4, [&](int i) { i == 0 ? table->selectAll() : sort(i); });
    measure("The same with 15,000 scattered rows selected", 6, [&](int i) {
        i == 1 ? table->selectAll() : i < 3 ? void(ui.click(i == 0 ? "chip3" : "chip0")) : sort(i - 2);
    });
}

void measureTaskGrid()
{
    constexpr int tasks = 100000;
    const Sandbox sandbox;
    const QString job =
        submit({"-p", "local", "--hold", "--range", QString("1:%1").arg(tasks), "--", "true"});
    QFile journal(showJob(job)["folder"].toString() + "/.batchdeck/journal");
    require(journal.open(QIODevice::Append), "Opening the journal");
    for (int task = 1; task <= tasks; ++task)
        journal.write(
            JournalEntry{1, task, 1, State::Queued, task % 50 == 0 ? State::Failed : State::Finished, "n1"}
                .encoded());
    journal.close();

    WindowDriver ui(WindowDriver::Unchecked);
    require(ui.waitForText("chip0", "All 1"), "Loading");
    const auto step = [&](int i) {
        if (i > 0)
            return QTest::keyClick(ui.find("taskGrid"), i == 30 ? Qt::Key_End : Qt::Key_PageDown);
        qobject_cast<QTableView*>(ui.find("jobsTable"))->selectRow(0);
        require(ui.choose("detailTabs", "Tasks") && ui.waitForText("taskCounts", "98,000 finished"),
                "Showing tasks");
    };
    printFigure("Opening and scrolling the grid of 100,000 tasks", measureMaxStall(60, step), "ms", "50 ms");
    runBdeck({"cancel", job});
}

void measureUpdateLatency()
{
    const Sandbox sandbox;
    cluster::makeProfile(sandbox);
    WindowDriver ui(WindowDriver::Unchecked);
    double slowestStart = 0;
    double slowestEnd = 0;
    for (int round = 0; round < 5; ++round) {
        const QString name = generateToken();
        submit({"--name", name, "--scheduler-arg=--hold", "--", "sh", "-c",
                "touch " + sandbox.path(name) + "; " + sandbox.makeBarrierCommand(name + "-go")});
        require(ui.waitForJobState(name, "Held"), "Holding");
        // Waits until the fast polling that follows a submission has ended.
        QTest::qWait(9000 + 300 * round);
        cluster::shell("scontrol release $(squeue -h --me -t PD -o %i)");
        require(waitUntil([&] { return sandbox.has(name); }), "Starting");
        Deadline startTime = steadyNow();
        require(ui.waitForJobState(name, "Running"), "Showing the start");
        slowestStart = std::max(slowestStart, millisecondsSince(startTime));
        QTest::qWait(2000 + 300 * round);
        sandbox.releaseBarrier(name + "-go");
        startTime = steadyNow();
        require(ui.waitForJobState(name, "Finished"), "Showing the end");
        slowestEnd = std::max(slowestEnd, millisecondsSince(startTime));
    }
    printFigure("Our job starts, to the table showing it; worst of 5", slowestStart / 1000, "s", "2 s");
    printFigure("It ends, to the table showing its outcome; worst of 5", slowestEnd / 1000, "s", "2 s");
}

void measureIdleCost()
{
    const Sandbox sandbox;
    cluster::makeProfile(sandbox);
    cluster::logCalls(sandbox, {"squeue", "sacct", "sinfo", "sstat"});
    submit({"--time", "1h", "--", "sleep", "600"});
    const RunningProgram window({getGuiExecutablePath()});
    sleepFor(Seconds(45), {});
    const double before = window.cpuMilliseconds();
    sandbox.remove("cluster/calls");
    sleepFor(Seconds(120), {});
    printFigure("Scheduler queries with a job running", double(sandbox.read("cluster/calls").count('\n')) / 2,
                "a minute", "4");
    printFigure("CPU of that window", (window.cpuMilliseconds() - before) / 1200, "% of a core", "1%");
    cluster::clearQueue();
}

void measureMemoryGrowth()
{
    const Sandbox sandbox;
    cluster::makeProfile(sandbox);
    const QString id =
        cluster::shell("for i in $(seq 500); do sbatch --parsable --hold --wrap true; done | tail -n 1")
            .combinedOutput();
    WindowDriver ui(WindowDriver::Unchecked);
    const auto refresh = [&](int times) {
        for (int i = 0; i < times; ++i) {
            const QString name = generateToken();
            cluster::runAsAdmin({"scontrol", "update", "JobId=" + id, "JobName=" + name});
            require(ui.trigger("refresh") && ui.waitForJobState(name, "Held"), "Refreshing");
        }
        return getResidentMebibytes(QCoreApplication::applicationPid());
    };
    const double before = refresh(50);
    printFigure("Memory gained over 1,000 refreshes of 500 jobs", refresh(1000) - before, "MiB", "flat");
    cluster::clearQueue();
}

} // namespace

void benchWindow()
{
    cluster::clearQueue();
    printHeader("| Measure | Batchdeck | Target |");
    measureMemoryGrowth();
    measureUpdateLatency();
    measureIdleCost();
}

void benchTable()
{
    printHeader("| Longest stall at 100,000 rows | Batchdeck | Target |");
    measureStalls();
    measureTaskGrid();
}

} // namespace bd::test
