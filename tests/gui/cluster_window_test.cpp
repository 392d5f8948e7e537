#include "core/random_token.h"
#include "tests/support/relay.h"
#include "tests/support/scheduler_fixture.h"
#include "tests/support/window_driver.h"

#include <QClipboard>
#include <QCompleter>
#include <QLineEdit>
#include <QStringListModel>

using namespace bd;
using namespace bd::test;

class ClusterWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void firstRunWorkflowRunsJobsOnSlurm()
    {
        const Sandbox sandbox;
        const QString config =
            sandbox.write("ssh_config", "UserKnownHostsFile " + sandbox.path("known_hosts").toUtf8());
        cluster::shell("sbatch -J by-hand --wrap '" + sandbox.makeBarrierCommand("closed") + "; exit 7'");
        {
            WindowDriver ui;
            QVERIFY(ui.click("showProfiles") && ui.click("newProfile"));
            QVERIFY(ui.type("name", "campus") && ui.type("connection.host", "127.0.0.1"));
            QVERIFY(ui.type("connection.user", cluster::getProperty("user")) &&
                    ui.type("connection.port", cluster::getProperty("port.lab")));
            QVERIFY(ui.type("connection.identity_file", cluster::path("key")) &&
                    ui.type("connection.ssh_config", config));
            QVERIFY(ui.choose("profileTabs", "Scheduler") && ui.choose("scheduler.type", "slurm"));
            QVERIFY(ui.choose("profileTabs", "Jobs") && ui.type("job.queue", "short") &&
                    ui.type("job.time_limit", "5"));
            QVERIFY(ui.waitForText("job.time_limit", "5 minutes"));
            QVERIFY(ui.click("saveProfile"));
            QVERIFY(ui.waitForText(
                "loginQuestion",
                run({"ssh-keygen", "-lf", cluster::path("etc/host_key.pub")}).out.split(' ').at(1)));
            QVERIFY(ui.click("loginAccept"));
            QVERIFY(ui.waitForText("connectionBanner", "Connected"));

            QVERIFY(ui.submit("steps", "echo first; " + sandbox.makeBarrierCommand("go") + "; echo second"));
            QVERIFY(ui.waitForJobState("steps", "Running") && ui.waitForText("log0", "first"));
            QVERIFY(ui.waitForText("clusters", "campus: Slurm · updated"));
            sandbox.releaseBarrier("go");
            QVERIFY(ui.waitForText("log0", "first\nsecond") && ui.waitForJobState("steps", "Finished"));
            QVERIFY(ui.choose("detailTabs", "Script") &&
                    ui.waitForText("jobScript", "--partition=short\n#SBATCH --time=0-00:05:00"));

            QVERIFY(ui.submit("unwanted", "sleep 600") && ui.waitForJobState("unwanted", "Running"));
            QVERIFY(ui.click("cancelJob") && ui.click("confirm"));
            QVERIFY(ui.waitForJobState("unwanted", "Cancelled"));
            QVERIFY(ui.waitForJobState("by-hand", "Running"));

            QVERIFY(ui.click("newJob") && ui.type("new.job.queue", "nope") && ui.submit("rejected", "true"));
            QVERIFY(ui.waitForText("launcherBanner", "Invalid partition"));
            QVERIFY(ui.type("new.job.queue", "") &&
                    ui.submit("overnight", sandbox.makeBarrierCommand("closed") + "; exit 3"));
            QVERIFY(ui.waitForJobState("overnight", "Running"));
        }
        sandbox.releaseBarrier("closed");
        cluster::waitForEmptyQueue();

        WindowDriver ui;
        QVERIFY(ui.waitForJobState("overnight", "Failed") && ui.waitForJobState("by-hand", "Failed"));
        QCOMPARE(ui.cell("overnight", "Note"), "Exited with code 3");
        QCOMPARE(ui.cell("by-hand", "Note"), "Exited with code 7");
        QCOMPARE(ui.cell("steps", "State"), "Finished");
        QCOMPARE(ui.cell("unwanted", "State"), "Cancelled");
        QVERIFY(ui.choose("clusters", "campus") && ui.click("newJob") &&
                ui.waitForText("jobProfile", "Slurm on"));
    }

    void newProfileUsesDetectedSettings()
    {
        const Sandbox sandbox;
        sandbox.write("home/.ssh/config", "Include *.conf config\nHost * !x\n");
        sandbox.write("home/.ssh/work.conf", "host=lab other # a comment\r\n");
        WindowDriver ui;
        const auto choices = [&](const QString& field) {
            const QCompleter* list = qobject_cast<QLineEdit*>(ui.find(field))->completer();
            return list ? qobject_cast<QStringListModel*>(list->model())->stringList().join(' ') : QString();
        };
        QVERIFY(ui.click("showProfiles") && ui.click("newProfile") && ui.type("name", "campus"));
        QVERIFY(waitUntil([&] { return choices("connection.host") == "lab other"; }));
        QVERIFY(ui.type("connection.host", "lab") &&
                ui.type("connection.ssh_config", cluster::path("ssh_config")));
        QVERIFY(ui.choose("profileTabs", "Scheduler") && ui.choose("scheduler.type", "direct"));
        QVERIFY(ui.click("detect") && ui.waitForText("profileBanner", "Scheduler: Slurm"));
        QVERIFY(ui.choose("profileTabs", "Jobs") &&
                ui.waitForText("job.queue", "main allows up to 1 day, 8 CPUs"));
        QCOMPARE(choices("job.queue"), "main short");
        QVERIFY(ui.type("job.queue", "short") && ui.type("job.time_limit", "6h"));
        QVERIFY(ui.waitForText("job.time_limit", "allows at most 10 minutes. Request less, or choose: main"));
        QVERIFY(ui.click("saveProfile") && ui.waitForText("connectionBanner", "Connected"));
        QVERIFY(ui.click("newJob") && ui.type("jobCommand", "true") &&
                ui.waitForText("launcherStatus", "allows at most 10 minutes"));
        QVERIFY(ui.type("new.job.queue", "main") && ui.waitForText("launcherStatus", "Ready to submit"));
    }

    void exportedProfileWorksForAnotherUser()
    {
        const Sandbox exporter;
        cluster::makeProfile(
            exporter, {.assignments = {"job.queue=short", "job.environment=MKL_NUM_THREADS=2 TOKEN=hunter2",
                                       "job.setup=export OMP_NUM_THREADS=3"}});
        {
            WindowDriver ui;
            QVERIFY(ui.click("showProfiles") && ui.click("exportProfile"));
            QVERIFY(ui.waitForText("exportPreview", "host: \"127.0.0.1\"") &&
                    ui.waitForText("exportBanner", "TOKEN"));
            QVERIFY(!ui.text("exportPreview").contains("hunter2"));
            QVERIFY(ui.click("saveExport") && ui.pickFile(exporter.path("shared.yaml")));
            QVERIFY(waitUntil([&] { return exporter.has("shared.yaml"); }));
        }

        const Sandbox importer;
        const int loginsBefore = cluster::countInLog("sshd-lab.log", "Connection from");
        WindowDriver ui;
        QVERIFY(ui.click("showProfiles") && ui.choose("importProfile", "From a file") &&
                ui.pickFile(exporter.path("shared.yaml")));
        QVERIFY(ui.waitForText("importCommands", "OMP_NUM_THREADS"));
        QVERIFY(!ui.text("importPreview").contains("OMP_NUM_THREADS"));
        QVERIFY(ui.type("import.connection.user", cluster::getProperty("user")) &&
                ui.type("import.connection.identity_file", cluster::path("key")));
        QVERIFY(ui.type(
            "import.connection.ssh_config",
            importer.write("ssh_config", "UserKnownHostsFile " + importer.path("known_hosts").toUtf8())));
        QCOMPARE(cluster::countInLog("sshd-lab.log", "Connection from"), loginsBefore);
        QVERIFY(ui.click("trustImport") && ui.click("acceptImport") &&
                ui.waitForText("profileBanner", "Imported lab"));

        QVERIFY(ui.click("validate") && ui.click("loginAccept"));
        QVERIFY(ui.waitForText("stage.batch", "Ran on n") &&
                ui.waitForText("profileList", "lab: Slurm · validated"));
        QVERIFY(ui.submit("greeting", "printenv OMP_NUM_THREADS MKL_NUM_THREADS") &&
                ui.waitForText("log0", "3\n2"));
        QCOMPARE(ui.cell("batchdeck-test", "State"), "");

        QApplication::clipboard()->setText(exporter.read("shared.yaml").replace("short", "main"));
        QVERIFY(ui.click("showProfiles") && ui.choose("importProfile", "From the clipboard"));
        QVERIFY(ui.waitForText("importPreview", "job.queue: short → main") && !ui.find("importCommands") &&
                ui.click("acceptImport"));
        QVERIFY(ui.choose("profileTabs", "Jobs") && ui.waitForText("job.queue", "main allows") &&
                ui.choose("profileTabs", "Connection"));
        QVERIFY(ui.type("name", "campus") && ui.click("saveProfile") &&
                ui.waitForText("profileList", "campus") && ui.click("showJobs"));
        QVERIFY(waitUntil([&] { return ui.cell("greeting", "Cluster") == "campus"; }));
        VERIFY_HAS(importer.read("config/batchdeck/profiles/campus.yaml"), cluster::path("key"));
    }

    void windowShowsArraysOtherUsersAndClusterPage()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.poll_interval=2s"}});
        COMPARE_STATUS(
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=<b>fan"}), 0);
        const QString foreign = generateToken();
        cluster::runAsAdmin({"sbatch", "--hold", "-J", foreign, "--wrap", "true"});
        const auto cleanupGuard = qScopeGuard([&] {
            cluster::runAsAdmin({"scontrol", "update", "NodeName=n2", "State=RESUME"});
            cluster::runAsAdmin({"scancel", "-n", foreign});
        });
        const QString array = generateToken();
        cluster::submitWithSbatch(
            "-J " + array + " --gres=gpu:1 --array=1-5 --wrap 'echo task $SLURM_ARRAY_TASK_ID; " +
            "[ $SLURM_ARRAY_TASK_ID = 1 ] || " + sandbox.makeBarrierCommand("never") + "'");
        WindowDriver ui;
        QVERIFY(waitUntil([&] { return ui.cell(array, "Note") == "2 running, 1 of 5 tasks finished"; }));
        QCOMPARE(ui.cell(array, "Progress"), "1 of 5");
        QVERIFY(ui.selectJob(array) && ui.choose("detailTabs", "Log") && ui.waitForText("log0", "task 1"));
        QTest::keyClick(ui.find("logTask"), Qt::Key_Up);
        QVERIFY(ui.waitForText("log0", "task 2"));
        QVERIFY(ui.choose("detailTabs", "Script") && ui.waitForText("jobScript", "echo task"));

        if (cluster::getProperty("user") == "labuser") {
            QCOMPARE(ui.cell(foreign, "State"), "");
            QVERIFY(ui.choose("whoseJobs", "Everyone") && ui.selectJob(foreign));
            QCOMPARE(ui.cell(foreign, "User"), "root");
            QVERIFY(!ui.find("cancelJob")->isEnabled());
        }

        QVERIFY(ui.click("showCluster") &&
                ui.waitForText("clusterSummary", "2 of 24 CPUs in use · 2 running · 3 waiting"));
        QVERIFY(ui.waitForText("nodeTroubles", "n2: drained (<b>fan)") &&
                ui.waitForText("nodeMap", "2 of 2 GPUs in use"));
        QVERIFY(ui.waitForText("gpuChart", "main: 2 of 2") && ui.waitForText("loadChart", "Now 1 running"));
    }

    void windowUpdatesJobsAndActsOnOneTask()
    {
        const Sandbox sandbox;
        cluster::clearQueue();
        cluster::makeProfile(sandbox, {.assignments = {"scheduler.poll_interval=2s"}});
        const QString job =
            submit({"--name", "sweep", "--hold", "--time", "1h", "--range", "1:3", "--", "sleep", "60{}"});
        WindowDriver ui;
        QVERIFY(ui.waitForJobState("sweep", "Held") && ui.selectJob("sweep") && ui.trigger("update"));
        QVERIFY(ui.type("update.task.memory", "much") && !ui.find("applyUpdate")->isEnabled());
        QVERIFY(ui.type("update.task.memory", "300M") && ui.type("update.name", "renamed") &&
                ui.click("applyUpdate") && ui.waitForText("jobsBanner", "updated"));
        QCOMPARE(cluster::shell("squeue -h --me -o '%j %m'").combinedOutput(), "renamed 300M");

        QVERIFY(ui.choose("detailTabs", "Tasks") && ui.waitForText("taskTitle", "Task 1") &&
                ui.trigger("releaseTask") && ui.waitForText("taskCounts", "1 running"));
        QVERIFY(ui.waitForJobState("renamed", "Running") && ui.trigger("update") &&
                ui.type("update.job.time_limit", "5m") &&
                ui.waitForText("updateWarning", "cannot raise it again") && ui.click("cancelUpdate"));
        QVERIFY(ui.trigger("cancelTask") && ui.waitForText("question", "Cancel task 1 of " + job) &&
                ui.click("confirm") && ui.waitForText("jobsBanner", "cancelled"));
        QCOMPARE(cluster::shell("squeue -r -h --me -t PD -o %K").combinedOutput(), "2\n3");
        cluster::clearQueue();
    }

    void disconnectedClusterShowsStalenessAndReconnects()
    {
        const Sandbox sandbox;
        Relay relay(cluster::getProperty("port.lab").toInt());
        cluster::makeProfile(sandbox, {.sshOptions = relay.sshOptions("lab")});
        WindowDriver ui;
        QVERIFY(ui.submit("remote", sandbox.makeBarrierCommand("go")) &&
                ui.waitForJobState("remote", "Running"));
        relay.setRefusing(true);
        relay.cut();
        QVERIFY(ui.waitForJobState("remote", "Was running"));
        VERIFY_HAS(ui.cell("remote", "Time"), "as of ");
        QVERIFY(ui.waitForText("clusters", "lab: No response · ") &&
                ui.waitForText("siteBanner", "Cannot reach lab"));
        sandbox.releaseBarrier("go");
        relay.setRefusing(false);
        QVERIFY(ui.waitForJobState("remote", "Finished"));
        QVERIFY(!ui.find("siteBanner"));
    }

    void unresponsiveClusterBlocksNeitherOthersNorQuit()
    {
        const Sandbox sandbox;
        Relay relay(cluster::getProperty("port.lab").toInt());
        relay.setRoundTripTime(Seconds(5000));
        // Without cancellation, closing the window would exceed the test's timeout.
        cluster::makeProfile(sandbox, {.sshOptions = relay.sshOptions("lab") + " ConnectTimeout 5000"});
        WindowDriver ui;
        QVERIFY(ui.submit("stuck", "true") && ui.waitForText("launcherStatus", "Submitting"));
        QVERIFY(!ui.window().close() && ui.waitForText("question", "still in progress"));
        QTest::keyClick(ui.find("question"), Qt::Key_Escape);
        QVERIFY(ui.click("showJobs") && ui.click("runExample") && ui.waitForJobState("example", "Finished"));
        QVERIFY(ui.waitForText("clusters", "lab: Slurm · connecting"));
    }

    void presetIsEnteredAndTestedOnCluster()
    {
        const SchedulerFixture site("suppz");
        WindowDriver ui;
        QVERIFY(ui.click("newJob") && ui.waitForText("jobProfile", "SUPPZ") && !ui.find("kind.pool"));
        QVERIFY(ui.find("new.job.time_limit") && !ui.find("new.task.memory"));
        QVERIFY(ui.click("showProfiles") && ui.choose("profileTabs", "Scheduler"));
        QVERIFY(ui.waitForText("scheduler.type", "tested only on stand-ins"));
        QVERIFY(ui.waitForText("scheduler.list_command", "mqinfo"));
        QVERIFY(ui.type("scheduler.ignore_pattern", "^(Current|Queue|--)") && ui.click("tryTemplates"));
        QVERIFY(ui.waitForText("trialOutput", "other.1 : guest") &&
                ui.waitForText("trialParsed", "other.1 · running"));
        QVERIFY(ui.waitForText("trialParsed", "Not parsed: Free:") && ui.click("closeTrial"));

        QVERIFY(ui.type("scheduler.ignore_pattern", "^(Current|Queue|--|Free)") && ui.click("tryTemplates"));
        QVERIFY(ui.waitForText("trialBanner", "Every line was parsed") && ui.click("tryJob"));
        QVERIFY(ui.waitForText("trialBanner", "submitted, listed and cancelled") && ui.click("closeTrial"));

        QVERIFY(ui.choose("scheduler.type", "gridengine") &&
                ui.waitForText("scheduler.parallel_environment", "qconf"));
        QVERIFY(!ui.find("tryTemplates") && !ui.find("scheduler.list_command"));
    }
};

QTEST_MAIN(ClusterWindowTest)
#include "cluster_window_test.moc"
