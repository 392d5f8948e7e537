// Captures the screenshots in docs/images from the real window, using the test cluster.
#include "tests/support/cluster.h"
#include "tests/support/window_driver.h"

#include <QApplication>

using namespace bd;
using namespace bd::test;

namespace {

bool saveScreenshot(WindowDriver& ui, const QString& name)
{
    QTest::qWait(1500); // lets the timers and progress bars update
    return ui.window().grab().save(SOURCE_DIR "/docs/images/" + name + ".png");
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const Sandbox sandbox;
    cluster::makeProfile(sandbox);
    runBdeck({"profile", "rename", "lab", "campus"});
    sandbox.write("home/sweep.py", "def ratio(n):\n    return 60 // (n - 4)\n");
    sandbox.write("home/solve", "#!/bin/sh\necho \"Reading mesh $1\"\n[ $1 -le 48 ] || sleep 600\n"
                                "[ $1 != 12 ] || { echo 'the surface is not closed' >&2; exit 1; }\n");
    submitAndWait({"--example", "parfor"});
    submitAndWait({"--example", "mpi"});
    submitAndWait({"--name", "calibrate", "--", "sh", "-c", "exit 3"});
    const QString sweep =
        submit({"--name", "wing-sweep", "--time", "10m", "--range", "1:60", "--", "./solve"});
    submit({"--name", "report", "--after", sweep, "--", "true"});

    WindowDriver ui;
    ui.window().resize(1180, 720);
    const bool done = ui.selectJob("wing-sweep") && ui.choose("detailTabs", "Tasks") &&
                      ui.waitForText("taskCounts", "47 finished") && saveScreenshot(ui, "jobs") &&
                      ui.click("newJob") && ui.click("kind.tasks") && ui.click("jobMode2") &&
                      ui.type("jobFile", "sweep.py:ratio") && ui.choose("jobSource", "Number") &&
                      ui.type("jobRange", "1:6") && ui.waitForText("launcherStatus", "Ready") &&
                      saveScreenshot(ui, "new-job");
    cluster::clearQueue();
    return done ? 0 : 1;
}
