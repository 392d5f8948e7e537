// The pool's coordinator, with the test in the role of two workers and a pipe in place of MPI.
#include "backend/runner/report.h"
#include "backend/runner/task_dispatcher.h"

#include <QTemporaryDir>
#include <QTest>

using namespace runner;

namespace {

struct Pool {
    explicit Pool(int taskCount)
    {
        for (const char* name : {".batchdeck", "task-output"})
            QDir(directory.path()).mkdir(name);
        work.directory = directory.path().toStdString();
        work.taskCount = taskCount;
        work.inputHeader = "range";
        startDispatcher();
    }

    void startDispatcher() { dispatcher.emplace(transport, Strings{"n1", "n2"}, work, driver); }

    void receive(int worker, Frame frame)
    {
        dispatcher->take({worker, std::move(frame)});
        dispatcher->step();
    }

    Range requestTasks(int worker)
    {
        receive(worker, {"want", 1000, 0, {}});
        const Frame chunk = toWorkers.receive().back();
        return {int(chunk.a), int(chunk.b)};
    }

    void finishTasks(int worker, Range tasks)
    {
        Report report;
        BatchResult result;
        report.addFinished(tasks, result, {}, {}, 0, 1);
        for (const Frame& frame : report.take())
            receive(worker, frame);
    }

    QTemporaryDir directory;
    ChildPipes pipes;
    Channel toWorkers = pipes.childEnd();
    MessageTransport transport{pipes.parentEnd()};
    Channel driver;
    WorkDescription work;
    std::optional<TaskDispatcher> dispatcher;
};

} // namespace

class CoordinatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void everyTaskIsAssignedOnceInShrinkingChunks()
    {
        Pool pool(100);
        QCOMPARE(pool.toWorkers.receive().size(), 2); // the description, for each worker
        int nextTask = 1;
        int previousSize = 100;
        for (int worker = 1; nextTask <= 100; worker = 3 - worker) {
            const Range tasks = pool.requestTasks(worker);
            QCOMPARE(tasks.first, nextTask);
            QVERIFY(tasks.count >= 1 && tasks.count <= std::min(previousSize, 25));
            nextTask = tasks.end();
            previousSize = tasks.count;
            pool.finishTasks(worker, tasks);
        }
        QCOMPARE(nextTask, 101);
        QCOMPARE(pool.toWorkers.receive().back().kind, "drop");
        pool.receive(1, {"dropped", 0, 0, {}});
        QVERIFY(!pool.dispatcher->hasEnded());
        pool.receive(2, {"dropped", 0, 0, {}});
        QVERIFY(pool.dispatcher->hasEnded() && !pool.dispatcher->hasFailures());
    }

    void returnedTasksAreAssignedFirst()
    {
        Pool pool(100);
        const Range tasks = pool.requestTasks(1);
        Report report;
        report.addRequeued({tasks.first + 1, tasks.count - 1});
        pool.receive(1, report.take().front());
        QCOMPARE(pool.requestTasks(2).first, tasks.first + 1);
    }

    void restartSkipsFinishedTasks()
    {
        Pool pool(100);
        const Range finished = pool.requestTasks(1);
        pool.finishTasks(1, finished);
        QCOMPARE(pool.requestTasks(2).first, finished.end());
        pool.dispatcher->cancel();
        for (const int worker : {1, 2})
            pool.receive(worker, {"dropped", 0, 0, {}});
        pool.startDispatcher();
        QCOMPARE(pool.requestTasks(1).first, finished.end());
    }

    void workerThatCannotStartEndsJob()
    {
        Pool pool(100);
        pool.receive(2, {"broken", 0, 0, {"python3 was not found"}});
        QCOMPARE(pool.dispatcher->errorMessage(), "python3 was not found\n");
        QCOMPARE(pool.toWorkers.receive().back().kind, "drop");
    }
};

QTEST_GUILESS_MAIN(CoordinatorTest)
#include "runner_coordinator_test.moc"
