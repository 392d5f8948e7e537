#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

namespace {

// Makes each callback of the profile "local" append a line to the file "events".
void traceCallbacks(const Sandbox& sandbox)
{
    QStringList command{"profile", "set", "local"};
    for (const char* name :
         {"job_queued", "job_running", "task_running", "task_finished", "job_failed", "job_finished"})
        command
            << QString(
                   R"(callbacks.%1=echo "$BATCHDECK_JOB %1 $BATCHDECK_JOB_STATE$BATCHDECK_EXIT_CODE" >>%2)")
                   .arg(name, sandbox.path("events"));
    runBdeck(command);
}

QString readEvents(const Sandbox& sandbox, const QString& job)
{
    return QString::fromUtf8(sandbox.read("events"))
        .split('\n')
        .filter(job + ' ')
        .replaceInStrings(job + ' ', "")
        .join(", ");
}

} // namespace

class CallbacksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void callbacksRunOnceInOrderWithManyWatchers()
    {
        const Sandbox sandbox;
        traceCallbacks(sandbox);
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go") + "; exit 3"});
        std::vector<Stream> watchers;
        watchers.reserve(7);
        for (int i = 0; i < 6; ++i)
            watchers.push_back(startBdeck({"wait", job}));
        const Stream list = startBdeck({"jobs", "--watch"});
        QVERIFY(waitUntil([&] { return readEvents(sandbox, job).contains("task_running"); }));
        sandbox.releaseBarrier("go");
        for (Stream& watcher : watchers)
            COMPARE_STATUS(waitForExit(watcher), 1);
        QVERIFY(waitUntil([&] {
            return readEvents(sandbox, job).contains("job_finished") &&
                   !sandbox.has("data/batchdeck/callbacks.lock");
        }));
        QCOMPARE(readEvents(sandbox, job), "job_queued queued, job_running running, task_running running, "
                                           "task_finished failed3, job_failed failed3, job_finished failed3");
    }

    void callbacksRunForMissedEvents()
    {
        const Sandbox sandbox;
        traceCallbacks(sandbox);
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "scheduler.max_workers=1"}), 0);
        submit({"--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        const QString cancelled = submit({"--", "true"});
        const QString unwatched = submit({"--", "true"});
        submit({"--", "touch", sandbox.path("over")});
        COMPARE_STATUS(runBdeck({"cancel", cancelled}), 0);
        sandbox.releaseBarrier("go");
        QVERIFY(waitUntil(
            [&] { return sandbox.has("over") && readEvents(sandbox, unwatched) == "job_queued queued"; }));

        COMPARE_STATUS(runBdeck({"jobs"}), 0);
        QVERIFY(waitUntil([&] { return readEvents(sandbox, unwatched).contains("job_finished"); }));
        QCOMPARE(readEvents(sandbox, unwatched),
                 "job_queued queued, job_running running, task_running running, "
                 "task_finished finished0, job_finished finished0");
        QCOMPARE(readEvents(sandbox, cancelled), "job_queued queued, job_finished cancelled");
    }

    void callbackFailureOrHangIsLoggedAndNonBlocking()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(
            runBdeck({"profile", "set", "local", "callbacks.job_queued=echo no mail server >&2; exit 7",
                      "callbacks.job_running=" + sandbox.makeBarrierCommand("never"),
                      R"(callbacks.job_finished=printf %s "$BATCHDECK_JOB_NAME" >name)"}),
            0);
        const QString name = "$(touch hacked) 'Ж\"";
        const QString job = submit({"--wait", "--name", name, "--", "true"});
        QCOMPARE(getState(job), "finished");
        QVERIFY(waitUntil([&] { return sandbox.read("home/name") == name.toUtf8(); }));
        QVERIFY(!sandbox.has("home/hacked"));
        const QString details = runBdeck({"show", job}).out;
        VERIFY_HAS(details, "job_queued failed with status 7: no mail server");
        VERIFY_HAS(details, "job_running is still running after 10 seconds");
    }
};

QTEST_GUILESS_MAIN(CallbacksTest)
#include "callbacks_test.moc"
