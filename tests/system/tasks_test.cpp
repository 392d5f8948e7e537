#include "tests/support/local_and_slurm_fixture.h"

using namespace bd;
using namespace bd::test;

class TasksTest : public LocalAndSlurmFixture {
    Q_OBJECT

private Q_SLOTS:
    void inputIsOneLiteralArgument()
    {
        const QStringList inputs{"a b",   "$(touch hacked); `id` *", "-n", " Привет\t'\"\\n%s\\", "{} {#}",
                                 "x\x1fy"};
        sandbox->write("home/list.txt", "\xEF\xBB\xBF" + inputs.join("\r\n \r\n").toUtf8() + "\r\n");
        QJsonArray appended;
        QJsonArray substituted;
        for (const QString& input : inputs) {
            appended << '[' + input + ']';
            substituted << QString("[<%1>][%2][{other}]").arg(input, QString::number(substituted.size() + 1));
        }
        QCOMPARE(getOutputs(submitAndWait({"--each", "list.txt", "--", "printf", "[%s]"})), appended);
        QCOMPARE(getOutputs(
                     submitAndWait({"--each", "list.txt", "--", "printf", "[%s]", "<{}>", "{#}", "{other}"})),
                 substituted);
        QCOMPARE(getOutputs(submitAndWait(
                     {"--each", "list.txt", "--", "sh", "-c", R"(printf '[%s]' "$BATCHDECK_INPUT")"})),
                 appended);
        QCOMPARE(run({"find", sandbox->path(), "-name", "hacked"}).out, "");
    }

    void rangesAndGridsExpand()
    {
        QCOMPARE(
            getOutputs(submitAndWait({"--range=5000000000:-1", "--step=-2500000000", "--", "printf", "%s"})),
            (QJsonArray{"5000000000", "2500000000", "0"}));
        const QString job = submitAndWait(
            {"--param", "rate=-0.1,2", "--param", R"(mode==a,b\,c)", "--", "echo", "{mode}", "r{rate}"});
        QCOMPARE(runBdeck({"outputs", job, "--csv"}).out,
                 "task,rate,mode,state,output,error\n1,-0.1,'=a,finished,'=a "
                 "r-0.1,\n2,-0.1,\"b,c\",finished,\"b,c r-0.1\",\n"
                 "3,2,'=a,finished,'=a r2,\n4,2,\"b,c\",finished,\"b,c r2\",\n");
        QCOMPARE(runBdeck({"logs", job, "--task", "3"}).out, "=a r2\n");
        QCOMPARE(runBdeck({"logs", job}).out.count('\n'), 4);
        COMPARE_STATUS(runBdeck({"logs", job, "--task", "5"}), 2);
    }

    void failedTaskIsIsolatedAndRerunsAlone()
    {
        const QByteArray head = "#!/bin/sh\necho >>" + makeWritableDirectory("runs").toUtf8() +
                                "/$1; echo $1 | tee \"$BATCHDECK_FOLDER/made-$1\"\n";
        sandbox->write("home/work", head +
                                        "case $1 in 2) echo bad >&2; exit 7;; 4) sleep 600;; 5) [ $(wc -l <" +
                                        sandbox->path("runs/5").toUtf8() + ") = 2 ];; esac");
        const QString job =
            submitAndWait({"--range", "1:5", "--timeout", "2s", "--retries", "1", "--", "./work"});
        const QJsonObject details = showJob(job);
        QCOMPARE(details["state"], "failed");
        QCOMPARE(details["tasks"], makeTaskCounts(5, 3, 2));
        QCOMPARE(details["note"], "2 of 5 tasks failed. Task 2: Exited with code 7, on attempt 2");
        QCOMPARE(getOutputs(job), (QJsonArray{"1\n", QJsonValue(), "3\n", QJsonValue(), "5\n"}));
        QCOMPARE(runBdeck({"logs", job, "--task", "2"}).err, "bad\nbad\n");
        VERIFY_HAS(runBdeck({"outputs", job}).out,
                   QRegularExpression("4 +4 +failed +Stopped at its timeout"));

        sandbox->write("home/work", head);
        const QString rerun = QString::fromUtf8(runBdeck({"rerun", job, "--failed", "--wait"}).out).trimmed();
        QCOMPARE(showJob(rerun)["tasks"], makeTaskCounts(5, 5, 0));
        QCOMPARE(getOutputs(rerun), (QJsonArray{"1\n", "2\n", "3\n", "4\n", "5\n"}));
        QCOMPARE(std::pair(sandbox->read("runs/1").size(), sandbox->read("runs/2").size()),
                 (std::pair<qsizetype, qsizetype>(1, 3)));
        COMPARE_STATUS(runBdeck({"destroy", job, "--yes"}), 0);
        COMPARE_STATUS(runBdeck({"fetch", rerun, "out"}), 0);
        QCOMPARE(sandbox->read("home/out/made-1") + sandbox->read("home/out/task-output/3.out"), "1\n3\n");
        COMPARE_STATUS(runBdeck({"rerun", rerun, "--failed"}), 2);
        COMPARE_STATUS(runBdeck({"rerun", rerun, "--wait"}), 0);
        QCOMPARE(sandbox->read("runs/1").size(), 2);
    }

    void rerunUsesChangedInputsAndSurvivesFileRemoval()
    {
        sandbox->write("home/list", "data/a\ndata/typo\n");
        sandbox->write("home/data/a", "A");
        sandbox->write("home/data/b", "B");
        const QString job = submitAndWait({"--each", "list", "--attach", "data", "--", "cat"});
        sandbox->write("home/list", "data/a\ndata/b\n");
        QDir(sandbox->path("home/data")).removeRecursively();
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
        QCOMPARE(getOutputs("job2"), (QJsonArray{"A", "B"}));
        sandbox->remove("home/list");
        COMPARE_STATUS(runBdeck({"rerun", "job2", "--wait"}), 0);
        QCOMPARE(getOutputs("job3"), (QJsonArray{"A", "B"}));

        // A shorter list leaves no stale output, and an input that a task has changed is a result.
        sandbox->write("home/list", "a\nbad\nb\n");
        sandbox->write("home/a", "raw ");
        submitAndWait(
            {"--each", "list", "--attach", "a", "--", "sh", "-c", "[ $0 != bad ] && echo done | tee -a $0"});
        sandbox->write("home/list", "a\nb\n");
        COMPARE_STATUS(runBdeck({"rerun", "job4", "--failed", "--wait"}), 0);
        COMPARE_STATUS(runBdeck({"fetch", "job5", "out"}), 0);
        QCOMPARE(sandbox->read("home/out/a"), "raw done\n");
        QCOMPARE(QDir(sandbox->path("home/out/task-output")).entryList(QDir::Files),
                 (QStringList{"1.out", "2.out"}));
    }

    void cancelledTaskWithZeroExitCodeIsNotFinished()
    {
        set({"scheduler.max_workers=2"});
        const QString job = submit({"--range", "1:6", "--", "sh", "-c",
                                    "trap 'exit 0' TERM; [ $BATCHDECK_TASK = 1 ] || { " +
                                        sandbox->makeBarrierCommand("go") + "; }"});
        const QJsonObject partialCounts{{"total", 6}, {"finished", 1}, {"failed", 0}, {"running", 2}};
        QVERIFY(waitUntil([&] { return showJob(job)["tasks"] == partialCounts; }));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "cancelled");
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(6, 1, 2));
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
    }

    void setupFailureFailsAllTasksWithReason()
    {
        const QJsonObject details =
            showJob(submitAndWait({"--range", "1:3", "--setup", "no-such-tool", "--", "true"}));
        QCOMPARE(details["tasks"], makeTaskCounts(3, 0, 3));
        VERIFY_HAS(details["note"].toString(), "set-up failed");
        VERIFY_HAS(runBdeck({"logs", "job1"}).err, "no-such-tool");
    }

    void tasksBeyondArrayLimitArePacked()
    {
        sandbox->write("cluster/bin/scontrol",
                       "#!/bin/sh\n/usr/bin/scontrol \"$@\" | sed 's/^MaxArraySize .*/MaxArraySize = 8/'");
        const Reply sent =
            runBdeck({"submit", "--wait", "--range", "1:300", "--time", "1m", "--", "printf", "%s"});
        COMPARE_STATUS(sent, 0);
        const QJsonArray values = getOutputs("job1");
        for (int task = 1; task <= 300; ++task)
            QCOMPARE(values.at(task - 1), QString::number(task));
        if (isOnSlurm())
            VERIFY_HAS(runBdeck({"show", "job1", "--script"}).out,
                       "--time=0-00:43:00\n#SBATCH --array=1-7\n");
    }

    void requeuedElementRunsOnlyRemainingTasks()
    {
        if (!isOnSlurm())
            QSKIP("Only Slurm requeues");
        sandbox->write("cluster/bin/scontrol", "#!/bin/sh\necho MaxArraySize = 1");
        const QString job = submit({"--range", "1:3", "--", "sh", "-c",
                                    "echo $BATCHDECK_TASK >>runs; [ $BATCHDECK_TASK != 2 ] || { " +
                                        sandbox->makeBarrierCommand("go") + "; }"});
        const QString runs =
            QDir(sandbox->path()).relativeFilePath(showJob(job)["folder"].toString() + "/runs");
        QVERIFY(waitUntil([&] { return sandbox->read(runs) == "1\n2\n"; }));
        const QString id = showJob(job)["id"].toString();
        COMPARE_STATUS(cluster::shell("scontrol requeuehold " + id), 0);
        QVERIFY(waitUntil([&] { return getState(job) == "held"; }));
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(
            cluster::shell(
                QString("sleep 3; scontrol update JobId=%1 StartTime=now; scontrol release %1").arg(id)),
            0);
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(sandbox->read(runs), "1\n2\n2\n3\n");
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(3, 3, 0));
    }

    void callbacksRunForEachTask()
    {
        const QString note =
            "echo $BATCHDECK_TASK $BATCHDECK_JOB_STATE$BATCHDECK_EXIT_CODE >>" + sandbox->path("events");
        set({"callbacks.task_running=" + note, "callbacks.task_finished=" + note,
             "callbacks.job_finished=" + note});
        submitAndWait({"--range", "1:3", "--", "test", "2", "!="});
        QVERIFY(waitUntil([&] { return sandbox->read("events").endsWith("\nfailed1\n"); }));
        QByteArrayList events = sandbox->read("events").trimmed().split('\n');
        QVERIFY(events.indexOf("2 running") < events.indexOf("2 failed1"));
        std::ranges::sort(events);
        QCOMPARE(events.join(','), "1 finished0,1 running,2 failed1,2 running,3 finished0,3 running,failed1");
    }

    void jobFileListsDistinctTasks()
    {
        sandbox->write("home/project/f.py", "def twice(x):\n    return 2 * x\n");
        sandbox->write("home/project/g.m", "function y = g(x)\ny = x + 1;\n");
        sandbox->write("home/project/tool", "#!/bin/sh\nprintf %s \"$1\"");
        sandbox->write(
            "home/project/job.yaml",
            "\xEF\xBB\xBFName: mixed\r\nTasks:\r\n  - command: [./tool, \"a\\nb\"]\r\n  - printf %s "
            "$((6*7))\r\n"
            "  - {function: \"f.py:twice\", args: '[4]'}\r\n  - {function: g.m, args: '1, {1}'}\r\n");
        const QString job = submitAndWait({"--file", "project/job.yaml", "--name", "flag wins"});
        QCOMPARE(getOutputs(job), (QJsonArray{"a\nb", "42", 8, 2}));
        QCOMPARE(showJob(job)["name"], "flag wins");
    }
};

QTEST_GUILESS_MAIN(TasksTest)
#include "tasks_test.moc"
