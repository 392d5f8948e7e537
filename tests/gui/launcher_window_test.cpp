#include "tests/support/cluster.h"
#include "tests/support/relay.h"
#include "tests/support/window_driver.h"

#include <QTableView>

#include <QSpinBox>

using namespace bd;
using namespace bd::test;

class LauncherWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void clusterScriptIsPreviewedAndTasksUseArrayIndices()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/sweep.sh",
                      "#!/bin/sh\n#SBATCH -p short --time=60\necho index $SLURM_ARRAY_TASK_ID\n");
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.click("jobMode1") && ui.type("jobFile", "~/sweep.sh"));
        QVERIFY(ui.waitForText("scriptPreview", "#SBATCH -p short --time=60") &&
                ui.waitForText("launcherStatus", "allows at most 10 minutes"));
        QVERIFY(ui.type("new.job.time_limit", "1m") && ui.type("jobArray", "40,42") &&
                ui.waitForText("scriptPreview", "the array 40-42:2"));
        QVERIFY(ui.click("submitJob") && ui.waitForText("taskTitle", "Task 40"));
        QVERIFY(ui.choose("detailTabs", "Log") && ui.waitForText("log0", "index 40"));
        auto* chooser = qobject_cast<QSpinBox*>(ui.find("logTask"));
        chooser->stepUp();
        QCOMPARE(chooser->text(), "Task 42");
        QVERIFY(ui.waitForText("log0", "index 42"));
    }

    void init() { cluster::clearQueue(); }

    void incompleteFetchIsReportedAndJobCanBeForgotten()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const QString job =
            submitAndWait({"--name", "locked", "--", "sh", "-c", "echo 1 >good; echo 2 >bad; chmod 0 bad"});
        const QString directory = showJob(job)["folder"].toString();
        WindowDriver ui;
        QVERIFY(ui.waitForJobState("locked", "Finished") && ui.selectJob("locked") && ui.trigger("fetch") &&
                ui.pickFile(sandbox.path("home")));
        QVERIFY(ui.waitForText("jobsBanner", "bad: Cannot open: Permission denied"));
        QCOMPARE(sandbox.read("home/job1/good"), "1\n");
        QVERIFY(ui.trigger("forget") && ui.click("confirm"));
        QVERIFY(waitUntil([&] { return runBdeck({"show", job}).status == 2; }));
        QVERIFY(QFile::exists(directory));
    }

    void examplesOfEveryKindRun_data()
    {
        QTest::addColumn<bool>("onSlurm");
        QTest::newRow("local") << false;
        QTest::newRow("slurm") << true;
    }
    void examplesOfEveryKindRun()
    {
        QFETCH(const bool, onSlurm);
        const Sandbox sandbox;
        if (onSlurm)
            cluster::makeProfile(sandbox);
        WindowDriver ui;
        const auto runs = [&](const QString& example, const QString& name) {
            return ui.click("newJob") && ui.choose("jobExamples", example) && ui.click("submitJob") &&
                   ui.waitForJobState(name, "Finished");
        };
        QVERIFY(runs("Batch: a job script", "node-report") && ui.waitForText("log0", "Wrote disk.txt"));
        QVERIFY(ui.choose("detailTabs", "Outputs") && ui.click("outputsChip1") &&
                ui.choose("outputFiles", "disk.txt") && ui.waitForText("outputText", "Filesystem"));
        QVERIFY(runs("Batch: an Octave", "magic_sum.m") && ui.waitForText("outputText", "[34, "));
        QVERIFY(runs("Tasks: a Python", "logistic-map") && ui.waitForText("taskCounts", "8 finished") &&
                ui.waitForText("taskText", "rate=2.5 start=0.1\nResult: [0.6"));
        QVERIFY(runs("Parallel: an MPI", "ring") && ui.waitForText("log0", "Rank 0 of 4"));
        QVERIFY(runs("Parallel: a PVM", "squares") && ui.waitForText("log0", "3 squared is 9"));
    }

    void failedSweepIsDiagnosedRerunAndFetched()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("home/list.txt", "a\nb c\nd\n");
        sandbox.write("home/solve",
                      "#!/bin/sh\necho \"got $1\"; [ \"$1\" != 'b c' ] || { echo diverged >&2; exit 2; }");
        QImage picture(30, 20, QImage::Format_RGB32);
        picture.fill(Qt::red);
        picture.save(sandbox.path("plot.png"));
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.click("kind.tasks") && ui.type("jobCommand", "./solve {}") &&
                ui.type("jobEach", "list.txt"));
        QVERIFY(ui.waitForText("launcherStatus", "would not be found") &&
                ui.type("new.job.attached_files/item0", "solve"));
        QVERIFY(ui.waitForText("jobEach", "3 tasks; the first is ./solve a") &&
                ui.waitForText("scriptPreview", "--array=1-3"));
        QVERIFY(ui.choose("previewTabs", "Command line") &&
                ui.waitForText("commandPreview", "--attach=solve \\\n  -- ./solve '{}'"));
        QVERIFY(ui.click("submitJob") && ui.waitForText("taskCounts", "2 finished, 1 failed"));
        QVERIFY(ui.waitForText("taskTitle", "Task 2") &&
                ui.waitForText("taskText", "Input: b c\nExited with code 2\ngot b c\nErrors: diverged") &&
                ui.waitForText("taskFacts", "exit 2"));
        QTest::keyClick(ui.find("taskGrid"), Qt::Key_End);
        QVERIFY(ui.waitForText("taskText", "got d") && ui.click("onlyFailed") &&
                ui.waitForText("taskTitle", "Task 2"));

        sandbox.write("home/solve", "#!/bin/sh\necho mended; cp " + sandbox.path("plot.png").toUtf8() + " .");
        QVERIFY(ui.click("rerunFailed") && ui.waitForText("taskCounts", "3 finished") &&
                ui.waitForText("chip4", "Finished"));
        QVERIFY(ui.choose("detailTabs", "Outputs") && ui.waitForText("outputText", "got a"));
        QAbstractItemModel* results = qobject_cast<QTableView*>(ui.find("outputsTable"))->model();
        const QAbstractItemModelTester tester(results);
        QCOMPARE(results->index(1, 1).data().toString() + results->index(1, 3).data().toString(),
                 "b cmended");
        QVERIFY(ui.click("saveOutputs") && ui.pickFile(sandbox.path("out.csv")) &&
                ui.waitForText("outputsStatus", "Saved"));
        VERIFY_HAS(sandbox.read("out.csv"), "2,b c,finished,mended,\n3,d,finished,got d,\n");
        QVERIFY(ui.click("outputsChip1") && ui.waitForText("outputImage", "30 × 20"));
        sandbox.write("home/plot.png", "mine");
        QVERIFY(ui.click("fetchFile") && ui.pickFile(sandbox.path("home")) &&
                ui.waitForText("question", "plot.png"));
        QCOMPARE(sandbox.read("home/plot.png"), "mine");
        QVERIFY(ui.click("confirm") &&
                waitUntil([&] { return sandbox.read("home/plot.png") == sandbox.read("plot.png"); }));
    }

    void remoteCodeIsBrowsedAndDraftIsEditedAndSaved()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/my code/gpu.py",
                      "import os\ndef main(word):\n    return word + os.environ['SLURM_JOB_GPUS']\n");
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.click("jobMode2") && ui.trigger("browseFile") &&
                ui.choose("remoteEntries", "my code/") && ui.click("chooseRemote"));
        QVERIFY(ui.choose("remoteEntries", "gpu.py") && ui.click("chooseRemote") &&
                ui.waitForText("new.job.workdir", "~/my code"));
        QVERIFY(ui.type("new.task.gpus", "fake:3") && ui.waitForText("launcherStatus", "at most 2 GPUs") &&
                ui.type("new.task.gpus", "fake:1"));
        QVERIFY(ui.type("jobArguments", "[1") && ui.waitForText("launcherStatus", "not a JSON list"));
        QVERIFY(ui.type("jobArguments", R"(["old"])") && ui.type("jobName", "planned") &&
                ui.click("saveDraft") && ui.waitForJobState("planned", "Draft"));

        QVERIFY(ui.click("newJob") && ui.click("clearJob") &&
                ui.waitForText("launcherStatus", "Type a command"));
        QVERIFY(ui.choose("recentJobs", "job1") && ui.waitForText("jobArguments", "old") &&
                ui.type("jobArguments", R"(["GPU "])"));
        QVERIFY(ui.choose("jobFileMenu", "Save") && ui.pickFile(sandbox.path("home/job.yaml")) &&
                ui.waitForText("launcherBanner", "Saved"));
        QVERIFY(ui.click("submitJob") && ui.waitForText("outputText", "GPU 0"));
        QCOMPARE(ui.cell("planned", "Job"), "job1");
        QCOMPARE(runBdeck({"outputs", submit({"--file", "job.yaml", "--wait"})}).out, "GPU 0\n");
        QVERIFY(ui.click("newJob") && ui.click("clearJob") && ui.choose("jobFileMenu", "Open") &&
                ui.pickFile(sandbox.path("home/job.yaml")));
        QVERIFY(ui.waitForText("scriptPreview", "--gres=gpu:fake:1"));
    }

    void largeUploadIsNonBlockingWithProgressAndCancel()
    {
        const Sandbox sandbox;
        Relay relay(cluster::getProperty("port.lab").toInt());
        relay.setRoundTripTime(Milliseconds(100));
        cluster::makeProfile(sandbox, {.sshOptions = relay.sshOptions("lab")});
        COMPARE_STATUS(run({"truncate", "-s", "50G", sandbox.path("home/huge")}), 0);
        WindowDriver ui;
        QVERIFY(ui.submit("watched", sandbox.makeBarrierCommand("go")) &&
                ui.waitForJobState("watched", "Running"));
        QVERIFY(ui.click("newJob") && ui.type("new.job.attached_files/item0", "huge") &&
                ui.submit("heavy", "true"));
        QVERIFY(ui.waitForText("transferAmount", "MiB of 50 GiB"));
        sandbox.releaseBarrier("go");
        QVERIFY(ui.click("showJobs") && ui.waitForJobState("watched", "Finished"));
        QVERIFY(ui.click("newJob") && ui.click("cancelTransfer") &&
                ui.waitForText("launcherBanner", "Nothing was submitted"));
        QVERIFY(waitUntil([&] {
            return QDir(sandbox.path("cluster/batchdeck"))
                       .entryList(QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot)
                       .size() == 1;
        }));
    }
};

QTEST_MAIN(LauncherWindowTest)
#include "launcher_window_test.moc"
