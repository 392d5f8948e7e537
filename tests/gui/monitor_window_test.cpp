#include "tests/support/generated_jobs.h"
#include "tests/support/window_driver.h"
#include "ui/desktop/single_instance.h"

#include <QAction>
#include <QClipboard>
#include <QDBusConnection>
#include <QMenu>
#include <QScrollBar>
#include <QSignalSpy>
#include <QSystemTrayIcon>
#include <QTableView>

using namespace bd;
using namespace bd::test;

// A fake of the desktop's notification service.
class NotificationService : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")

public:
    NotificationService()
    {
        m_bus.registerService("org.freedesktop.Notifications");
        m_bus.registerObject("/org/freedesktop/Notifications", this, QDBusConnection::ExportAllSlots);
    }
    ~NotificationService() override { m_bus.unregisterService("org.freedesktop.Notifications"); }

    QStringList shown;

public Q_SLOTS:
    // NOLINTNEXTLINE(readability-identifier-naming): the name is D-Bus's
    uint Notify(const QString&, uint, const QString&, const QString& title, const QString& text,
                const QStringList&, const QVariantMap&, int)
    {
        shown << title + '\n' + text;
        return uint(shown.size());
    }

private:
    QDBusConnection m_bus = QDBusConnection::connectToBus(QDBusConnection::SessionBus, "notifications");
};

static QString copySelection(WindowDriver& ui)
{
    QApplication::clipboard()->clear();
    if (!ui.trigger("copy"))
        return {};
    waitOrFail([] { return !QApplication::clipboard()->text().isEmpty(); });
    return QApplication::clipboard()->text();
}

// The Jobs page, with local jobs.
class MonitorWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void jobsAreHeldMovedFetchedAndDestroyed()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=1"}), 0);
        submit({"--name", "first", "--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        for (const char* name : {"a", "b", "c"})
            submit({"--name", name, "--", "sh", "-c",
                    QString("echo %1 | tee -a %2").arg(name, sandbox.path("order"))});
        WindowDriver ui;
        QVERIFY(ui.selectJob("first") && ui.waitForJobState("first", "Running"));
        QVERIFY(!ui.find("holdJob")->isEnabled());
        QVERIFY(ui.selectJob("a") && ui.click("holdJob") && ui.waitForJobState("a", "Held"));
        QVERIFY(ui.waitForText("jobWhy", "Release it"));
        QVERIFY(ui.selectJob("c") && ui.trigger("promote") &&
                ui.waitForText("jobsBanner", "job4 (c): promoted"));
        sandbox.releaseBarrier("go");
        QVERIFY(ui.waitForJobState("b", "Finished"));
        QVERIFY(ui.selectJob("a") && ui.click("releaseJob") && ui.waitForJobState("a", "Finished"));
        QCOMPARE(sandbox.read("order"), "c\nb\na\n");

        QVERIFY(ui.click("fetchJob") && ui.pickFile(sandbox.path("home")) &&
                ui.waitForText("jobsBanner", "1 file"));
        QCOMPARE(sandbox.read("home/job2/stdout.log"), "a\n");
        QVERIFY(ui.trigger("cleanUp") && ui.waitForText("cleanUpSummary", "nothing to clean up"));
        QVERIFY(ui.choose("cleanUpAge", "at any time") &&
                ui.waitForText("cleanUpSummary", "destroys 2 jobs") &&
                ui.waitForText("cleanUpSpared", "skips 2 jobs"));
        QVERIFY(ui.click("acceptCleanUp") && ui.waitForText("jobsBanner", "Freed ") &&
                ui.waitForText("chip0", "All 2"));

        QVERIFY(ui.selectJob("b") && ui.trigger("destroy") &&
                ui.waitForText("question", "Destroy job3 (b)?"));
        QVERIFY(ui.click("confirm") && ui.waitForText("chip0", "All 1"));
        QCOMPARE(QDir(sandbox.path("home/batchdeck")).entryList({"job*"}).size(), 1);
    }

    void columnsPersistAndCopyAsText()
    {
        const Sandbox sandbox;
        submit({"--wait", "--name", "=1+1", "--", "true"});
        {
            WindowDriver ui;
            for (const char* name : {"progress", "cpus", "time", "note", "exit"})
                ui.window().findChild<QAction*>(QString("column.") + name)->trigger();
        }
        WindowDriver ui;
        QVERIFY(ui.selectJob("=1+1"));
        QCOMPARE(copySelection(ui),
                 "Job\tId\tName\tCluster\tState\tExit\njob1\t1\t'=1+1\tlocal\tfinished\t0\n");
        QVERIFY(ui.trigger("export") && ui.pickFile(sandbox.path("list.csv")) &&
                ui.waitForText("jobsBanner", "Saved"));
        VERIFY_HAS(sandbox.read("list.csv"), "job1,1,'=1+1,local,finished,0\n");
    }

    void pausedListIsMarkedStale()
    {
        const Sandbox sandbox;
        submit({"--name", "slow", "--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        WindowDriver ui;
        QVERIFY(ui.waitForJobState("slow", "Running") && ui.trigger("pause"));
        QVERIFY(ui.waitForJobState("slow", "Was running") && ui.waitForText("clusters", "local: Paused"));
        sandbox.releaseBarrier("go");
        QVERIFY(ui.click("pausedBanner/action") && ui.waitForJobState("slow", "Finished"));
    }

    void largeLogOpensAtEndAndIsFullySearchable()
    {
        const Sandbox sandbox;
        submit({"--name", "chatty", "--", "sh", "-c",
                "echo needle one; seq 200000; echo needle two; " + sandbox.makeBarrierCommand("go") +
                    "; echo last"});
        WindowDriver ui;
        QVERIFY(ui.selectJob("chatty") && ui.choose("detailTabs", "Log") &&
                ui.waitForText("log0", "needle two"));
        QVERIFY(!ui.text("log0").contains("needle one"));
        sandbox.releaseBarrier("go");
        QVERIFY(ui.waitForText("log0", "needle two\nlast"));
        QVERIFY(ui.type("logSearch", "NEEDLE") && ui.waitForText("logStatus", "1 found in this part"));
        QVERIFY(ui.click("searchWholeLog") &&
                ui.waitForText("logMatches", "1:needle one\n200002:needle two"));
    }

    void selectionAndScrollSurviveLargeRefresh()
    {
        const Sandbox sandbox;
        const Backend backend;
        VERIFY_OK(storeGeneratedJobs(backend.jobs, 0, 20000));
        WindowDriver ui;
        QVERIFY(ui.click("olderJobs") && ui.waitForText("chip0", "All 20,000") &&
                ui.selectJob(generateJobName(9000)));
        auto* table = qobject_cast<QTableView*>(ui.find("jobsTable"));
        const int row = table->currentIndex().row();
        table->selectionModel()->select({table->model()->index(row - 5000, 0), table->model()->index(row, 0)},
                                        QItemSelectionModel::Select | QItemSelectionModel::Rows);
        const auto getViewState = [&] {
            return std::tuple(table->indexAt({5, 5}).data(), table->currentIndex().data(), copySelection(ui));
        };
        QVERIFY(ui.waitForText("jobSummary", "Submitted"));
        const auto before = getViewState();
        VERIFY_OK(storeGeneratedJobs(backend.jobs, 20000, 50));
        QVERIFY(ui.waitForText("chip0", "All 20,050"));
        QCOMPARE(table->currentIndex().row(), row + 50);
        QVERIFY(getViewState() == before);
        QCOMPARE(std::get<2>(before).count('\n'), 5002);
    }

    void simultaneousCompletionsShareNotification()
    {
        const Sandbox sandbox;
        const NotificationService desktop;
        for (const char* end : {"true", "false", "true"})
            submit({"--name", "<i>", "--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; " + end});
        WindowDriver ui;
        QVERIFY(ui.waitForText("chip1", "Running 3") && ui.trigger("pause"));
        sandbox.releaseBarrier("go");
        // Polling is paused, so one poll reports all three jobs.
        QVERIFY(waitUntil([&] {
            return QDir(sandbox.path("home/batchdeck/.direct/" + QSysInfo::machineHostName() + "/running"))
                .isEmpty();
        }));
        QVERIFY(ui.trigger("pause") && waitUntil([&] { return !desktop.shown.isEmpty(); }));
        QCOMPARE(desktop.shown.size(), 1);
        VERIFY_HAS(desktop.shown.first(), "3 jobs have ended, and 1 failed\n&lt;i&gt; (job2) failed");
    }

    void trayKeepsPollingAndSecondInstanceRestoresWindow()
    {
        const Sandbox sandbox;
        const NotificationService desktop;
        const auto tray = ChildProcess::start({"trayer"});
        QVERIFY(waitUntil(QSystemTrayIcon::isSystemTrayAvailable));
        submit({"--name", "watched", "--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        WindowDriver ui;
        const SingleInstance instance(Backend().jobs.directory(), {});
        connect(&instance, &SingleInstance::activationRequested, &ui.window(), &MainWindow::openFiles);
        const QSignalSpy ended(&ui.window(), &MainWindow::ended);
        QVERIFY(ui.waitForJobState("watched", "Running") &&
                waitUntil([&] { return ui.window().findChild<QSystemTrayIcon*>(); }));
        ui.window().close();
        QVERIFY(!ui.window().isVisible() && ended.isEmpty());
        sandbox.releaseBarrier("go");
        QVERIFY(waitUntil([&] { return desktop.shown.join(' ').contains("watched (job1) finished"); }));

        auto second = ChildProcess::start({QFileInfo(BDECK).dir().filePath("batchdeck")});
        COMPARE_STATUS(waitForExit(*second), 0);
        QVERIFY(waitUntil([&] { return ui.window().isVisible(); }));
        sandbox.write("home/a b.batchdeck", "name: given\nscheduler: {type: direct}\n");
        COMPARE_STATUS(run({QFileInfo(BDECK).dir().filePath("batchdeck"), "a b.batchdeck"}), 0);
        QVERIFY(ui.click("acceptImport") && ui.waitForText("profileBanner", "Imported given") &&
                waitUntil([] {
                    return runBdeck({"profile", "show", "given"}).status == 0;
                }));
        ui.window().close();
        ui.window().findChild<QSystemTrayIcon*>()->contextMenu()->actions().last()->trigger();
        QCOMPARE(ended.size(), 1);
    }
};

QTEST_MAIN(MonitorWindowTest)
#include "monitor_window_test.moc"
