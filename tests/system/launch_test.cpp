#include "backend/launch/examples.h"
#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

// Scripts, functions, parallel jobs, and the order in which jobs start.
class LaunchTest : public LocalAndSlurmFixture {
    Q_OBJECT

private Q_SLOTS:
    void allExamplesRun()
    {
        const QMap<QString, QString> expected{{"command", "100000 darts"},
                                              {"script", "Wrote disk.txt"},
                                              {"octave", "[34, [[16, 2, 3, 13], "},
                                              {"tasks", "1000000007: 1000000007"},
                                              {"python", "[0.6, 0.6, 0.6, 0.6]"},
                                              {"mpi", "Rank 0 of 4 heard from rank 3"},
                                              {"pvm", "3 squared is 9"},
                                              {"pool", "837799  finished  524"},
                                              {"driver", "3.14"},
                                              {"labs", "[[111, 398, "},
                                              {"parfor", "\"peak\": 1"},
                                              {"spmd", "3.14159265"}};
        shareRunner();
        QStringList jobs;
        for (const QString& name : listExampleNames())
            jobs << submit({"--example", name});
        COMPARE_STATUS(runBdeck(QStringList{"wait"} + jobs), 0);
        for (const QString& name : listExampleNames())
            VERIFY_HAS(runBdeck({"outputs", jobs.takeFirst()}).out, expected.value(name, "(none)"));
    }

    void flagsOverrideDirectivesWhichOverrideProfile()
    {
        set({"job.time_limit=1h", "task.cpus=1", "task.memory=3G", "job.queue=main"});
        const QByteArray script =
            "\xEF\xBB\xBF#!/bin/bash\r\n#SBATCH -J mine -p short --mem-per-cpu=200 # a remark\r\n#SBATCH "
            "--time=7 -c 2\r\n"
            "#SBATCH --comment='a b'\r\ncd \"$SLURM_SUBMIT_DIR\"\r\necho \"$1\"\r\n#SBATCH --hold\r\n";
        sandbox->write("home/job.sh", script);
        const QString job = submitAndWait({"--script", "job.sh", "--cpus", "3", "--", "an argument"});
        QCOMPARE(getOutputs(job), QJsonArray{"an argument\n"});
        QCOMPARE(sandbox->read("home/job.sh"), script);
        VERIFY_HAS(runBdeck({"show", job}).out,
                   QRegularExpression("Name +mine\n(.*\n)*CPUs +3\n(.*\n)*Time limit +7 minutes"));
        if (isOnSlurm())
            QCOMPARE(cluster::shell("squeue -h -t all -o '%P %m %k' -j " + showJob(job)["id"].toString()).out,
                     "short 200M a b\n");
    }

    void scriptInWorkingDirectoryKeepsArrayAndLogs()
    {
        sandbox->write("project/run.sh", "#!/bin/sh\n#SBATCH --array=2-6:2%2 -o logs/%x-%2a.out\necho "
                                         "$SLURM_ARRAY_TASK_ID; echo warn >&2\n");
        QFile::setPermissions(sandbox->path("project"), QFile::Permissions(0x7777));
        std::ignore = makeWritableDirectory("project/logs");
        const QString job = submitAndWait({"--workdir", sandbox->path("project"), "--script", "run.sh"});
        QCOMPARE(getOutputs(job), (QJsonArray{"2\nwarn\n", "4\nwarn\n", "6\nwarn\n"}));
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        COMPARE_STATUS(runBdeck({"destroy", job, "--yes"}), 0);
        QCOMPARE(sandbox->read("project/logs/run.sh-04.out"), "4\nwarn\n");
        QCOMPARE(sandbox->read("home/out/task-output/4.out"), "4\nwarn\n");
        QCOMPARE(sandbox->has("home/out/logs/run.sh-04.out"), isOnSlurm());
        COMPARE_STATUS(runBdeck({"submit", "--workdir", sandbox->path("project"), "--script", "none.sh"}), 2);
    }

    void pythonFunctionReturnsValuesAndErrorLines()
    {
        sandbox->write("home/my model.py", "def main(*given):\n    print('said')\n    return given, 1e-20, "
                                           "float('nan'), -1e999, {'k': {3}}, 2**70\n"
                                           "def fails(x):\n    return 1 / x\n");
        const QString job = submitAndWait({"--function", "my model.py", "--args", "[1, \"$(Ж)'\", null]"});
        VERIFY_HAS(runBdeck({"outputs", job, "--json"}).out,
                   "[[1, \"$(\\u0416)'\", null], 1e-20, \"NaN\", \"-Inf\", {\"k\": {\"type\": \"set\", "
                   "\"text\": \"{3}\"}}, 1180591620717411303424]");
        QCOMPARE(runBdeck({"logs", job}).out, "said\n");
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        QCOMPARE(run({"python3", "-c",
                      "import pickle; print(pickle.load(open('out/task-output/1.pickle', 'rb'))[4])"})
                     .out,
                 "{'k': {3}}\n");

        const QString failed = submitAndWait({"--function", "my model.py:fails", "--args", "[0]"});
        QCOMPARE(showJob(failed)["note"], "ZeroDivisionError: division by zero (my model.py, line 5)");
        QCOMPARE(getOutputs(failed), QJsonArray{QJsonValue()});
        sandbox->write("home/quits.py", "import os\ndef main():\n    os._exit(0)\n");
        QCOMPARE(showJob(submitAndWait({"--function", "quits.py"}))["note"],
                 "It exited without returning a result");
        QCOMPARE(getOutputs(submitAndWait({"--function", "my model.py:fails", "--range", "0:2"})),
                 (QJsonArray{QJsonValue(), 1, 0.5}));
        QCOMPARE(getOutputs(submitAndWait({"--function", "my model.py", "--param", "a=1e3", "--param",
                                           "b=007", "--args", "[true]"}))[0][0],
                 (QJsonArray{1000, "007", true}));
    }

    void octaveFunctionReturnsValuesAndErrorLines()
    {
        sandbox->write(
            "home/f.m",
            "% A comment\r\nfunction [a, b, c] = f(x, s)\r\nif x < 0, error('too low: %d', x); end\r\n"
            "a = [x 1e-20; NaN -Inf]; b = struct('s', s, 'c', {{true, int8(3), 1/3}}); c = 2i;\r\n");
        const QString job = submitAndWait({"--function", "f.m", "--args", "3, {0.1, 'it''s \"Ж\"'}"});
        const QJsonArray expected{QJsonArray{QJsonArray{0.1, 1e-20}, QJsonArray{"NaN", "-Inf"}},
                                  QJsonObject{{"s", "it's \"Ж\""}, {"c", QJsonArray{true, 3, 1.0 / 3}}},
                                  QJsonObject{{"type", "double"}, {"text", "0 + 2i"}}};
        QCOMPARE(getOutputs(job)[0], expected);
        QCOMPARE(runBdeck({"logs", job}).err, "");
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        VERIFY_HAS(run({"octave-cli", "--eval", "load out/task-output/1.mat; disp(imag(outputs{3}))"}).out,
                   "2");

        const QString sweep = submitAndWait({"--function", "f.m", "--range=-1:0", "--args", "1, {''}"});
        QCOMPARE(showJob(sweep)["note"], "1 of 2 tasks failed. Task 1: too low: -1 (f.m, line 3)");
        QCOMPARE(getOutputs(sweep)[1][0][0], 0);
    }

    void ranksGetSeparateOutputAndJobEnvironment()
    {
        const QString job = submitAndWait({"--mpi", "3", "--nodes", "2", "--env", "WORD=hi", "--", "sh", "-c",
                                           "echo $WORD $BATCHDECK_TASK; echo $SLURMD_NODENAME >&2"});
        QCOMPARE(getOutputs(job), (QJsonArray{"hi 1\n", "hi 2\n", "hi 3\n"}));
        QCOMPARE(runBdeck({"logs", job}).out, "hi 1\nhi 2\nhi 3\n");
        if (isOnSlurm())
            QVERIFY(runBdeck({"logs", job, "--task", "1"}).err != runBdeck({"logs", job, "--task", "3"}).err);
        QCOMPARE(showJob(submitAndWait(
                     {"--mpi", "2", "--", "sh", "-c", "[ $BATCHDECK_TASK = 1 ] && sleep 600"}))["note"],
                 "Rank 1 exited with code 1");
    }

    void virtualMachineHaltsOnAnyJobOutcome()
    {
        const QString note = "echo $PVM_TMP >>" + sandbox->path("places") + "; pvm <<<conf; ";
        QCOMPARE(showJob(submitAndWait({"--pvm", "2", "--", "bash", "-c", note + "exit 3"}))["exit_code"], 3);
        VERIFY_HAS(runBdeck({"logs", "job1"}).out, "1 host");
        const QString job =
            submit({"--pvm", "2", "--", "bash", "-c", note + sandbox->makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return sandbox->read("places").count('\n') == 2; }));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        for (const QByteArray& location : sandbox->read("places").trimmed().split('\n'))
            QVERIFY(waitUntil([&] {
                return run({"pgrep", "-f", location}).status == 1 && !QFile::exists(location);
            }));
    }

    void dependentJobStartsAfterDependency()
    {
        const QString succeedingJob =
            submit({"--range", "1:2", "--", "sh", "-c",
                    sandbox->makeBarrierCommand("go") + "; touch " + sandbox->path("done")});
        const QString failingJob = submit({"--", "sh", "-c", sandbox->makeBarrierCommand("go") + "; false"});
        const QString next =
            submit({"--after", succeedingJob, "--after-any", failingJob, "--", "ls", sandbox->path("done")});
        const QString dependentOfFailed = submit({"--after", failingJob, "--", "true"});
        const QString chained = submit({"--after", dependentOfFailed, "--", "true"});
        QVERIFY(waitUntil([&] { return showJob(next)["note"] == "Waiting for another job"; }));
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", next}), 0);
        for (const QString& job : {dependentOfFailed, chained, submit({"--after", failingJob, "--", "true"})})
            VERIFY_HAS(runBdeck({"wait", job}).out, QRegularExpression("cancelled: .*did not succeed"));
        QCOMPARE(getState(submitAndWait({"--after", succeedingJob, "--", "true"})), "finished");
        COMPARE_STATUS(runBdeck({"submit", "--after", "job99", "--", "true"}), 2);
    }

    void heldJobsAndDraftsWaitForRelease()
    {
        const QString held = submit({"--hold", "--range", "1:2", "--", "true"});
        const QString draft =
            submit({"--draft", "--attach", sandbox->write("note", "old"), "--", "cat", "note"});
        const QString discardedDraft = submit({"--draft", "--", "true"});
        QCOMPARE(getState(held) + getState(draft), "helddraft");
        QCOMPARE(QDir(sandbox->path(storage)).entryList({"job*"}).size(), 1);
        sandbox->write("note", "new");
        COMPARE_STATUS(runBdeck({"release", held, draft}), 0);
        COMPARE_STATUS(runBdeck({"wait", held, draft}), 0);
        QCOMPARE(getOutputs(draft), QJsonArray{"new"});
        COMPARE_STATUS(runBdeck({"destroy", discardedDraft, "--yes"}), 0);
    }

    void invalidRequestsAreRejectedBeforeUpload()
    {
        sandbox->write("home/empty", "\r\n \n");
        sandbox->write("home/f.py", {});
        sandbox->write("home/f.m", {});
        sandbox->write("home/typo.yaml", "command: [true]\nmemroy: 1G");
        set({"scheduler.max_workers=4"});
        const QList<std::pair<QStringList, QString>> cases{
            {{"--each", "empty", "--", "true"}, "no tasks"},
            {{"--each", "none", "--", "true"}, "Cannot read"},
            {{"--range", "3:1", "--", "true"}, "is empty"},
            {{"--range", "1:999999999999", "--", "true"}, "limit of 100"},
            {{"--param", "a=", "--", "true"}, "not a parameter"},
            {{"--range", "1:2", "--", "env", "bash", "-lc", "echo {}"}, "$BATCHDECK_INPUT"},
            {{"--range", "1:2", "--", "bash", "-c", "-o", "pipefail", "echo {}"}, "$BATCHDECK_INPUT"},
            {{"--range", "1:2", "--", "sh", "-c"}, "each input as a command"},
            {{"--param", "rate=1", "--", "echo", "{rat}"}, "Did you mean {rate}?"},
            {{"--range", "1:2", "--mpi", "2", "--", "true"}, "not both"},
            {{"--mpi", "5", "--", "true"}, "allows 4 workers"},
            {{"--function", "f.py", "--args", "{\"a\": 1}"}, "not a JSON list"},
            {{"--function", "f.m", "--args", "1, {'a}"}, "cell array"},
            {{"--function", "g.py"}, "no file"},
            {{"--function", "f.py", "--", "true"}, "only one"},
            {{"--script", "empty"}, "empty"},
            {{"--file", "typo.yaml"}, "Line 2, memroy: There is no such key.\n  Did you mean memory?"}};
        for (const auto& [arguments, cause] : cases) {
            const Reply reply = runBdeck(QStringList{"submit"} + arguments);
            COMPARE_STATUS(reply, 2);
            VERIFY_HAS(reply.err, cause);
        }
        QVERIFY(!sandbox->has(storage));
        VERIFY_HAS(runBdeck({"submit", "--dry-run", "--attach", "f.m", "--", "cat", "f.py", "f.m"}).err,
                   "f.py is on this computer but not attached");
    }
};

QTEST_GUILESS_MAIN(LaunchTest)
#include "launch_test.moc"
