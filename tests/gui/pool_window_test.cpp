#include "tests/support/sandbox.h"
#include "tests/support/window_driver.h"

using namespace bd;
using namespace bd::test;

class PoolWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void poolRunsManyTasksAndShowsActivity()
    {
        const Sandbox sandbox;
        sandbox.write(
            "home/f.py",
            "import os, time\ndef f(x):\n    time.sleep(0.003)\n    if x == 700:\n        while not "
            "os.path.exists('" +
                sandbox.path("go").toUtf8() +
                "'):\n            time.sleep(0.02)\n    if x == 9:\n        print('nine')\n        "
                "raise ValueError('no')\n    return -x\n");
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.click("kind.tasks") && ui.click("jobMode2") &&
                ui.type("jobFile", "f.py") && ui.choose("jobSource", "Number") &&
                ui.type("jobRange", "1:20") && ui.waitForText("launcherStatus", "Ready"));
        QVERIFY(!ui.find("suggestPool"));
        QVERIFY(ui.type("jobRange", "1:2000") && ui.click("suggestPool") && ui.type("jobPoolSize", "2") &&
                ui.waitForText("jobPoolSize", "3 processes: 2 workers and 1 coordinator"));
        QVERIFY(ui.click("submitJob") && ui.waitForText("taskCounts", "1,998 finished, 1 running, 1 failed"));
        QVERIFY(ui.waitForText("taskText", "ValueError: no (f.py, line 9)\nnine") &&
                ui.waitForText("taskFacts", "worker"));
        QVERIFY(waitUntil([&] {
            return ui.cell("f.py", "Note").contains(QRegularExpression("1 failed; .* left at .* per second"));
        }));
        sandbox.releaseBarrier("go");
        QVERIFY(ui.waitForJobState("f.py", "Failed") && ui.choose("detailTabs", "Timeline") &&
                ui.waitForText("timelineSummary", "busy for"));
        QVERIFY(ui.waitForText("timelineChart", "Worker 2") && ui.choose("slowestTasks", "Task 700"));

        QVERIFY(ui.waitForText("taskTitle", "Task 700") && ui.waitForText("taskText", "Result: -700"));
        QVERIFY(ui.choose("detailTabs", "Outputs") && ui.waitForText("outputText", "-1"));

        QVERIFY(ui.click("newJob") && ui.choose("jobPool", "New pool that stays open") &&
                ui.type("jobName", "ready") && ui.type("new.job.time_limit", "1h") &&
                ui.waitForText("scriptPreview", " 2 0 1800 mpirun"));
        QVERIFY(!ui.find("jobFile"));
        QVERIFY(ui.click("submitJob") &&
                waitUntil([&] { return ui.cell("ready", "Note") == "Open, 59m left, 2 workers"; }));
        QVERIFY(ui.click("usePool") && ui.type("jobName", "guest") && ui.type("jobRange", "1:5") &&
                ui.waitForText("launcherStatus", "Ready to submit to job2"));
        QVERIFY(!ui.find("new.job.time_limit"));
        QVERIFY(ui.click("submitJob") && ui.waitForJobState("guest", "Finished") &&
                ui.waitForText("taskCounts", "5 finished"));
        QVERIFY(ui.click("newJob") && ui.choose("jobExamples", "Pool: a Python driver") &&
                ui.choose("jobPool", "job2") && ui.type("jobArguments", "[10]") && ui.click("submitJob") &&
                ui.waitForText("outputText", "3.14"));
        QVERIFY(ui.selectJob("ready") && ui.click("closePool") && ui.waitForJobState("ready", "Finished"));
    }

    void labsAreProfiledFromJobForm()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.click("kind.parallel") && ui.click("jobMode3") &&
                ui.type("jobFile", SOURCE_DIR "/tests/system/octave/talk.m") && ui.type("jobRanks", "2") &&
                ui.waitForText("jobRanks", "Starts 2 copies of Octave or MATLAB"));
        QVERIFY(ui.click("jobProfileCode") && ui.waitForText("scriptPreview", "BATCHDECK_PROFILE_CODE") &&
                ui.click("submitJob") && ui.waitForJobState("talk.m", "Finished"));
        QVERIFY(ui.choose("detailTabs", "Profiler") && ui.waitForText("profileFunctions", "talk>listen"));
        QVERIFY(ui.choose("profileLab", "Lab 1") && ui.waitForText("profileFunctions", "talk>work"));
        QVERIFY(!ui.text("profileFunctions").contains("talk>listen"));
        QVERIFY(ui.click("profileChip1") && ui.choose("profileFunction", "talk>work") &&
                ui.waitForText("profileLabs", "Lab 2: 0.000 s computing"));
        QVERIFY(ui.click("profileChip2") && ui.waitForText("profileTraffic", "7.8 KiB"));
    }

    void consoleRunsLineOnEveryLab()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"pool", "open", "2"}), 0);
        WindowDriver ui;
        QVERIFY(ui.selectJob("pool") && ui.choose("detailTabs", "Console") &&
                ui.waitForText("consoleStatus", "3 copies"));
        QVERIFY(ui.type("consoleLine", "x = 7 * labindex;") && ui.click("consoleRun") &&
                ui.waitForText("consoleStatus", "wait until the console, job2, ends"));
        QVERIFY(ui.type("consoleLine", "disp(['<b>' num2str(x)])") && ui.click("consoleRun") &&
                ui.waitForText("consoleTranscript", "Lab 2\n<b>14"));
        QVERIFY(ui.type("consoleLine", "pause(600)") && ui.click("consoleRun") &&
                waitUntil([&] { return ui.text("consoleLine").isEmpty(); }) && ui.click("consoleEnd") &&
                ui.waitForJobState("console", "Cancelled") && ui.waitForText("consoleStatus", "has ended"));
        QVERIFY(ui.type("consoleLine", "fresh = exist('x')") && ui.click("consoleRun") &&
                ui.waitForText("consoleTranscript", "fresh = 0"));
        QVERIFY(ui.click("closePool") && ui.waitForJobState("pool", "Finished"));
    }
};

QTEST_MAIN(PoolWindowTest)
#include "pool_window_test.moc"
