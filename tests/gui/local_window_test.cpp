#include "tests/support/generated_jobs.h"
#include "tests/support/window_driver.h"
#include "ui/details/log_text.h"

#include <QAccessible>
#include <QClipboard>
#include <QComboBox>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>
#include <QHeaderView>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
#include <QTableView>

using namespace bd;
using namespace bd::test;

class LocalWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void welcomeScreenRunsExample()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        QVERIFY(ui.click("runExample"));
        QVERIFY(ui.waitForJobState("example", "Running"));
        QVERIFY(ui.waitForText("clusters", "local: 1 of "));
        QVERIFY(ui.waitForJobState("example", "Finished"));
        QVERIFY(ui.waitForText("log0", "100000 darts: 3.1"));
        QVERIFY(ui.choose("detailTabs", "Summary"));
        QVERIFY(ui.waitForText("jobSummary", "queued"));
        QVERIFY(!ui.find("cancelJob")->isEnabled());
    }

    void helpMenuSavesDiagnostics()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        QVERIFY(ui.trigger("saveDiagnostics") && ui.pickFile(sandbox.path("report.txt")));
        QVERIFY(waitUntil([&] { return sandbox.read("report.txt").contains("## Profile local"); }));
    }

    void commandUsesShellOnlyForUnquotedSyntax()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        QVERIFY(ui.submit("<b>quoted</b>", R"x(printf '[%s]' "a b" "$(id)" 'it'\''s' Привет ~/x '~/y')x"));
        QVERIFY(ui.waitForText("log0", "[a b][$(id)][it's][Привет][" + sandbox.path("home/x") + "][~/y]"));
        QVERIFY(ui.submit("piped", "echo $((6 * 7)) >&2; exit 9"));
        QVERIFY(ui.waitForJobState("piped", "Failed"));
        QVERIFY(ui.waitForText("log1", "42"));

        QVERIFY(ui.click("newJob") && ui.type("new.job.time_limit", "1:30"));
        QVERIFY(ui.waitForText("new.job.time_limit", "hours or minutes"));
        QVERIFY(!ui.find("submitJob")->isEnabled());
        QVERIFY(!ui.find("new.job.queue"));
    }

    void filtersPreserveSelection()
    {
        const Sandbox sandbox;
        for (const char* name : {"true", "false", "pwd"})
            runBdeck({"submit", "--wait", "--", name});
        WindowDriver ui;
        QVERIFY(ui.selectJob("true"));
        QVERIFY(ui.click("chip4"));
        QCOMPARE(ui.cell("false", "State"), "");
        submit({"--name", "later", "--", "true"});
        QVERIFY(ui.waitForJobState("later", "Finished"));
        qobject_cast<QTableView*>(ui.find("jobsTable"))->sortByColumn(2, Qt::AscendingOrder);
        QVERIFY(ui.type("jobSearch", "TR"));
        QCOMPARE(ui.cell("pwd", "State"), "");
        QVERIFY(ui.waitForText("jobSummary", "true"));
        QVERIFY(ui.type("jobSearch", "nothing like it"));
        QVERIFY(ui.waitForText("emptyTitle", "No jobs match") && ui.click("clearFilter"));
        QCOMPARE(ui.cell("false", "State"), "Failed");
    }

    void copyUsesFocusedWidget()
    {
        const Sandbox sandbox;
        submit({"--wait", "--", "echo", "said"});
        WindowDriver ui;
        QVERIFY(ui.selectJob("echo") && ui.choose("detailTabs", "Log") && ui.waitForText("log0", "said"));
        ui.window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&ui.window(), defaultTimeout));
        for (const auto& [name, start] : {std::pair("jobsTable", "Job\t"), {"log0", "said"}}) {
            ui.find(name)->setFocus();
            for (const Qt::Key key : {Qt::Key_A, Qt::Key_C})
                QTest::keyClick(ui.window().windowHandle(), key, Qt::ControlModifier);
            QVERIFY2(waitUntil([&] { return QApplication::clipboard()->text().startsWith(start); }), name);
        }
    }

    void profileEditorValidatesInputAndConfirmsDiscard()
    {
        const Sandbox sandbox;
        sandbox.write("config/batchdeck/profiles/old.yaml", "name: [");
        WindowDriver ui;
        QVERIFY(ui.click("addCluster") && ui.click("saveProfile"));
        QVERIFY(ui.waitForText("name", "needs a name"));
        QVERIFY(ui.type("name", "old") && ui.type("connection.host", "-x"));
        QVERIFY(ui.waitForText("connection.host", "not a host name"));
        QVERIFY(ui.type("connection.host", "") && ui.choose("profileTabs", "Scheduler") &&
                ui.choose("scheduler.type", "direct"));
        QVERIFY(ui.click("saveProfile"));
        QVERIFY(ui.waitForText("profileBanner", "already exists"));
        QVERIFY(ui.choose("profileTabs", "Connection") && ui.type("name", "mine") && ui.click("saveProfile"));
        QVERIFY(ui.waitForText("profileList", "mine: This computer"));
        QVERIFY(ui.choose("moreForProfile", "Make it the default") &&
                ui.waitForText("profileList", "mine (default)"));

        QVERIFY(ui.type("description", "typed"));
        QVERIFY(!ui.window().close());
        QVERIFY(ui.waitForText("question", "Discard the changes"));
        QTest::keyClick(ui.find("question"), Qt::Key_Escape);
        COMPARE_STATUS(runBdeck({"profile", "set", "mine", "job.time_limit=1h"}), 0);
        QVERIFY(ui.click("saveProfile") && ui.waitForText("profileBanner", "changed by another program"));

        QVERIFY(ui.choose("clusters", "old") && ui.click("confirm"));
        QVERIFY(ui.waitForText("connectionBanner", "is broken. Line 1"));
        QVERIFY(!ui.find("saveProfile")->isEnabled());
        QCOMPARE(sandbox.read("config/batchdeck/profiles/old.yaml"), "name: [");
        QVERIFY(ui.choose("moreForProfile", "Delete") && ui.click("confirm"));
        QVERIFY(waitUntil([&] { return !ui.text("profileList").contains("old"); }));
    }

    void listEditorsShowRowsAndAcceptDroppedFiles()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        ui.window().resize(1300, 880);
        QVERIFY(ui.click("showProfiles") && ui.waitForText("profileList", "local") &&
                ui.choose("profileTabs", "Jobs"));
        QVERIFY(ui.drop("job.attached_files", sandbox.write("home/my data", "dropped ")));
        QVERIFY(ui.type("job.environment/item0", "1x") &&
                ui.waitForText("job.environment", "does not set a variable"));
        QVERIFY(ui.type("job.environment/item1", "GREETING") && ui.type("job.environment/value1", "a = b"));
        QVERIFY(ui.click("job.environment/removeRow"));
        QVERIFY(ui.type("job.min_workers", "3") && ui.type("job.max_workers", "2") &&
                ui.waitForText("job.min_workers", "more than"));
        QVERIFY(ui.type("job.max_workers", "") && ui.click("saveProfile"));
        QVERIFY(waitUntil([&] { return sandbox.has("config/batchdeck/profiles/local.yaml"); }));
        VERIFY_HAS(sandbox.read("config/batchdeck/profiles/local.yaml"), R"(attached_files: ["~/my data"])");
        QVERIFY(ui.click("newJob") && ui.type("jobCommand", "true") &&
                ui.waitForText("scriptPreview", "GREETING"));
        QVERIFY(ui.submit("both", "cat my*; echo $GREETING") && ui.waitForText("log0", "dropped a = b"));
    }

    void droppedScriptImportsAfterMissingFieldsAreSet()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        QVERIFY(ui.click("showProfiles"));
        QVERIFY(ui.drop("profileList", sandbox.write("old.sh", "#!/bin/sh\nmodule load gcc\n./fit")));
        QVERIFY(ui.waitForText("importLeft", "./fit") && ui.waitForText("importCommands", "gcc"));
        QVERIFY(!ui.find("acceptImport")->isEnabled() && ui.find("import.connection.host"));
        QVERIFY(ui.choose("import.scheduler.type", "direct") && ui.click("acceptImport"));
        QVERIFY(ui.waitForText("profileBanner", "Imported old"));
        const QByteArray saved = runBdeck({"profile", "show", "old"}).out;
        QVERIFY2(saved.contains("direct") && !saved.contains("gcc"), saved);
    }

    void windowAndTwentyCommandsShareStore()
    {
        const Sandbox sandbox;
        WindowDriver ui;
        std::vector<Stream> programs;
        programs.reserve(20);
        for (int i = 0; i < 20; ++i)
            programs.push_back(startBdeck(
                {"submit", "--wait", "--", "sh", "-c", "echo $BATCHDECK_JOB >>" + sandbox.path("runs")}));
        QVERIFY(ui.submit("mine", "true"));
        for (Stream& program : programs)
            COMPARE_STATUS(waitForExit(program), 0);
        QVERIFY(ui.waitForText("chip4", "Finished 21"));
        QCOMPARE(ui.text("chip0"), "All 21");
        QCOMPARE(sandbox.read("runs").count('\n'), 20);
    }

    void windowFollowsDesktopDarkStyle()
    {
        const Sandbox sandbox;
        QDBusConnection portal = QDBusConnection::connectToBus(QDBusConnection::SessionBus, "portal");
        QVERIFY(portal.registerService("org.freedesktop.portal.Desktop"));
        WindowDriver ui;
        for (const bool dark : {true, false}) {
            const auto change =
                QDBusMessage::createSignal("/org/freedesktop/portal/desktop",
                                           "org.freedesktop.portal.Settings", "SettingChanged")
                << "org.freedesktop.appearance"
                << "color-scheme" << QVariant::fromValue(QDBusVariant(dark ? 1U : 0U));
            QVERIFY(waitUntil([&] {
                return portal.send(change) &&
                       (ui.window().grab().toImage().pixelColor(900, 100).lightness() < 128) == dark;
            }));
        }
    }

    void logViewRendersLikeTerminal()
    {
        QPlainTextEdit view;
        LogText log(&view);
        const QByteArray bytes = "\x1b[31mЖ red\x1b[0m\r\n 10%\r 50%\r100%\r\nlast\r";
        for (qsizetype index = 0; index < bytes.size(); ++index)
            log.append({index, bytes.size(), bytes.mid(index, 1)});
        QCOMPARE(view.toPlainText(), "Ж red\n100%\nlast");
        log.append({5000, 5012, "torn\nwhole\n"});
        QCOMPARE(view.toPlainText(), "whole\n");
        QVERIFY(log.isTruncated());
    }

    void focusableWidgetsHaveAccessibleNames()
    {
        const Sandbox sandbox;
        submitAndWait({"--name", "ranks", "--mpi", "1", "--", "true"});
        WindowDriver ui;
        QStringList unnamedWidgets;
        const auto checkWidgets = [&] {
            QCoreApplication::processEvents();
            for (QWidget* widget : ui.window().findChildren<QWidget*>()) {
                // Tab bars and scroll areas are identified by their contents, and a nested editor by its
                // parent.
                const bool isPart = qobject_cast<QTabBar*>(widget) || qobject_cast<QScrollArea*>(widget) ||
                                    widget->focusProxy() || qobject_cast<QComboBox*>(widget->parent());
                if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) && !isPart &&
                    QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                    unnamedWidgets << widget->metaObject()->className() + (' ' + widget->objectName());
            }
        };
        const auto checkEachTab = [&] {
            checkWidgets();
            for (QTabWidget* tabs : ui.window().findChildren<QTabWidget*>()) {
                for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab) {
                    tabs->setCurrentIndex(tab);
                    checkWidgets();
                }
            }
        };
        QVERIFY(ui.selectJob("ranks"));
        checkEachTab();
        for (const char* step : {"newJob", "kind.tasks", "kind.parallel", "jobMode3", "kind.pool",
                                 "moreOptions", "showCluster", "showProfiles"}) {
            QVERIFY2(ui.click(step), step);
            checkEachTab();
        }
        unnamedWidgets.removeDuplicates();
        QVERIFY2(unnamedWidgets.isEmpty(), qPrintable(unnamedWidgets.join('\n')));
    }

    void olderJobsLoadOnDemand()
    {
        const Sandbox sandbox;
        VERIFY_OK(storeGeneratedJobs(Backend().jobs, 0, 1200));
        QCOMPARE(listJobs().size(), 1000);
        QCOMPARE(listJobs({"-p", "local", "--all"}).size(), 1200);
        QCOMPARE(listJobs({"--search", generateJobName(1)}).size(), 1);
        {
            WindowDriver ui(WindowDriver::Unchecked);
            QVERIFY(ui.waitForText("chip0", "All 1,000") && ui.click("olderJobs") &&
                    ui.waitForText("chip0", "All 1,200"));
            QVERIFY(waitUntil([&] { return !ui.find("olderJobs"); }));
        }
        WindowDriver ui(WindowDriver::Unchecked);
        QVERIFY(ui.waitForText("chip0", "All 1,000") && ui.type("jobSearch", generateJobName(1)) &&
                ui.waitForJobState(generateJobName(1), "Finished"));
    }

    void windowRestoresSizeAndLayout()
    {
        const Sandbox sandbox;
        VERIFY_OK(storeGeneratedJobs(Backend().jobs, 0, 3));
        const auto drag = [](QWidget* widget, QPoint from, QPoint by) {
            QTest::mouseMove(widget, from);
            QTest::mousePress(widget, Qt::LeftButton, {}, from);
            QTest::mouseMove(widget, from + by);
            QTest::mouseRelease(widget, Qt::LeftButton, {}, from + by);
        };
        QList<QList<int>> seen;
        for (const bool changesLayout : {true, false}) {
            WindowDriver ui;
            if (changesLayout)
                ui.window().resize(1100, 700);
            QVERIFY(ui.selectJob(generateJobName(1)) && ui.waitForText("chip0", "All 3"));
            QHeaderView* header = ui.window().findChild<QTableView*>("jobsTable")->horizontalHeader();
            auto* splitter = ui.window().findChild<QSplitter*>();
            const auto sizes = [&] {
                QCoreApplication::processEvents();
                return QList{ui.window().width(), header->sectionSize(0), splitter->sizes().first()};
            };
            if (const QList<int> before = sizes(); changesLayout) {
                drag(header->viewport(), {header->sectionSize(0) - 1, 8}, {40, 0});
                drag(splitter->handle(1), {20, 0}, {0, -60});
                QVERIFY(sizes()[1] > before[1] && sizes()[2] < before[2]);
            }
            seen << sizes();
            ui.window().close();
        }
        QCOMPARE(seen[1], seen[0]);
    }
};

QTEST_MAIN(LocalWindowTest)
#include "local_window_test.moc"
