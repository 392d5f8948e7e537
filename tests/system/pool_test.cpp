#include "core/random_token.h"
#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

class PoolTest : public LocalAndSlurmFixture {
    Q_OBJECT

    // On the lab, the pool spans nodes.
    [[nodiscard]] QString submitPoolJob(const QStringList& arguments) const
    {
        return submitAndWait(QStringList{"--pool", "3"} +
                             (isOnSlurm() ? QStringList{"--nodes", "3"} : QStringList()) + arguments);
    }

private Q_SLOTS:
    void runnerIsBuiltOnceAndCommandsGetLiteralInputs()
    {
        const QStringList inputs{
            "a b", "$(touch hacked); `id` *", "-n", " Привет\t'\"\\n%s\\", "{} {#}", "x\x1fy", ":"};
        sandbox->write("home/list.txt", inputs.join("\r\n").toUtf8());
        QJsonArray appended;
        QJsonArray substituted;
        for (const QString& input : inputs) {
            appended << '[' + input + ']';
            substituted
                << QString("[<%1>][%2][{other}][:]").arg(input, QString::number(substituted.size() + 1));
        }
        QCOMPARE(getOutputs(submitPoolJob({"--each", "list.txt", "--", "printf", "[%s]"})), appended);
        const QStringList findRunner{
            "find", sandbox->path(storage + "/.runner"), "-name", "runner-*", "-printf", "%i %T@\n"};
        const QByteArray built = run(findRunner).out;
        QCOMPARE(built.count('\n'), 1);
        QCOMPARE(getOutputs(submitPoolJob(
                     {"--each", "list.txt", "--", "printf", "[%s]", "<{}>", "{#}", "{other}", ":"})),
                 substituted);
        const QString grid = submitPoolJob(
            {"--param", "a=1,2", "--param", "b=x,y", "--", "sh", "-c",
             R"(echo "$BATCHDECK_PARAM_a$1 $BATCHDECK_WORKERS $OMPI_COMM_WORLD_RANK$PMIX_RANK"; echo "e$1" >&2)",
             "sh", "{b}"});
        QCOMPARE(getOutputs(grid), (QJsonArray{"1x 3 \n", "1y 3 \n", "2x 3 \n", "2y 3 \n"}));
        QCOMPARE(runBdeck({"logs", grid}).err, "ex\ney\nex\ney\n");
        QCOMPARE(runBdeck({"logs", grid, "--task", "3"}).out, "2x 3 \n");
        QCOMPARE(runBdeck({"logs", grid, "--tail", "2"}).out, "2x 3 \n2y 3 \n");
        QCOMPARE(showJob(grid)["kind"], "pool");
        QCOMPARE(run(findRunner).out, built);
        QCOMPARE(run({"find", sandbox->path(), "-name", "hacked"}).out, "");
    }

    void pythonResultsAreOrderedAndUseFewFiles()
    {
        shareRunner();
        sandbox->write("home/f.py",
                       "import os\nbuffer = []\ndef mixed(x, add):\n"
                       "    if x % 1000 == 1:\n        buffer[:] = [x]\n        return buffer\n"
                       "    return {2: 1e-20, 3: float('nan'), 4: 'é\\n', 5: None, 6: 2 ** 70, 7: "
                       "True}.get(x % 50000, x + add)\n");
        const QString job = submitPoolJob({"--range", "1:300000", "--function", "f.py", "--args", "[5]"});
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(300000, 300000, 0));
        const QJsonArray values = getOutputs(job);
        QCOMPARE(values.size(), 300000);
        const QJsonArray special{1e-20, "NaN", "é\n", QJsonValue(), std::ldexp(1.0, 70), true};
        for (int x = 1; x <= values.size(); ++x)
            QCOMPARE(values[x - 1], x % 1000 == 1                      ? QJsonArray{x}
                                    : x % 50000 >= 2 && x % 50000 <= 7 ? special[x % 50000 - 2]
                                                                       : QJsonValue(x + 5));
        COMPARE_STATUS(runBdeck({"fetch", job, "got"}), 0);
        QCOMPARE(QDir("got/task-output").entryList(QDir::Files),
                 (QStringList{"pool_values.py", "results", "values"}));
        sandbox->write(
            "home/got/task-output/use.py",
            "import pool_values\nv = pool_values.load()\nprint(len(v), v[1000], v[5] == 2 ** 70, v[-1])");
        QCOMPARE(run({"python3", "got/task-output/use.py"}).combinedOutput(), "300000 [1001] True 300005");
    }

    void functionsGetLinesAndGridsAndKeepSeparateLogs()
    {
        shareRunner();
        sandbox->write("home/list.txt", "a\\nb\\\nПривет \x1f\n007\n");
        const QJsonArray lines{"a\\nb\\", "Привет \x1f", "007"};
        sandbox->write("home/f.py",
                       "import os\ndef same(x):\n    print('py', x); os.system('echo sh >&2')\n    return x\n"
                       "def pair(a, b):\n    return [a, b]\n");
        sandbox->write("home/same.m", "function x = same(x)\n  disp(['m ' x]); fclose('all');\nend\n");
        sandbox->write("home/pair.m", "function [a, b] = pair(a, b, c)\n  a = a * c;\nend\n");
        for (const auto& [function, said] : {std::pair("f.py:same", "py 007\n"), {"same.m", "m 007\n"}}) {
            const QString job = submitPoolJob({"--each", "list.txt", "--function", function});
            QCOMPARE(getOutputs(job), lines);
            QCOMPARE(runBdeck({"logs", job, "--task", "3"}).out, said);
        }
        const QJsonArray pairs =
            QJsonDocument::fromJson(R"([[0.5, "x"], [0.5, 3], [2, "x"], [2, 3]])").array();
        const QStringList grid{"--param", "a=0.5,2", "--param", "b=x,3", "--function"};
        QCOMPARE(getOutputs(submitPoolJob(grid + QStringList{"f.py:pair"})), pairs);
        QCOMPARE(getOutputs(submitPoolJob(grid + QStringList{"pair.m", "--args", "2, {1}"})), pairs);
    }

    void octaveResultsAreOrdered()
    {
        shareRunner();
        sandbox->write("home/half.m",
                       "function y = half(x)\n  y = x / 2;\n  if x == 15000, y = 'text'; end\nend\n");
        const QString job = submitPoolJob({"--range", "20000:1", "--step=-1", "--function", "half.m"});
        const QJsonArray values = getOutputs(job);
        QCOMPARE(values.size(), 20000);
        for (int x = 20000; x >= 1; --x)
            QCOMPARE(values[20000 - x], x == 15000 ? QJsonValue("text") : x / 2.0);
        COMPARE_STATUS(runBdeck({"fetch", job, "got"}), 0);
        QCOMPARE(
            run({"octave-cli", "--eval",
                 "addpath got/task-output; v = pool_values(); printf('%d %s %g', numel(v), v{5001}, v{end})"})
                .out,
            "20000 text 0.5");
    }

    // Each slow task waits for the other two, so they must run on three workers.
    void slowTasksAreBalancedAcrossWorkers()
    {
        shareRunner();
        sandbox->write("home/f.py",
                       "import os, time\ndef f(x, place):\n    if x in (100000, 100200, 100400):\n"
                       "        open(place + '/' + str(x), 'w').close()\n"
                       "        while len(os.listdir(place)) < 3:\n            time.sleep(0.01)\n");
        const QString job = submitPoolJob({"--range", "1:200000", "--timeout", "60s", "--function", "f.py",
                                           "--args", "[\"" + makeWritableDirectory("met") + "\"]"});
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(200000, 200000, 0));
    }

    void longOutputIsCompleteAndCanBeFollowed()
    {
        shareRunner();
        const QString job = submit({"--pool", "2", "--range", "1:2", "--", "sh", "-c",
                                    "echo early; " + sandbox->makeBarrierCommand("go") +
                                        "; [ $1 = 1 ] || head -c 3000000 /dev/zero | tr '\\0' x",
                                    "sh"});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job, "--task", "1"}).out == "early\n"; }));
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(getOutputs(job), (QJsonArray{"early\n", "early\n" + QString(3000000, 'x')}));
        QCOMPARE(runBdeck({"logs", job, "--task", "1"}).out, "early\n");
        QCOMPARE(runBdeck({"logs", job}).out.size(), 3000012);
    }

    void driverGetsExecutor()
    {
        shareRunner();
        sandbox->write("home/driver.py",
                       "import concurrent.futures as cf, os, time\n"
                       "class Mine(Exception):\n    pass\n"
                       "def square(x, fail=False):\n    if fail:\n        raise Mine(x)\n    return x * x\n"
                       "def main(pool, count):\n"
                       "    assert isinstance(pool, cf.Executor)\n"
                       "    total = sum(pool.map(square, range(count)))\n"
                       "    bad = [pool.submit(square, 3, fail=True), pool.submit(os._exit, 7), "
                       "pool.submit(time.sleep, 600),\n"
                       "           pool.submit(lambda: 1)]\n"
                       "    names = [type(future.exception()).__name__ for future in bad[:3]] + "
                       "[bool(bad[3].exception())]\n"
                       "    pool.submit(print, 'from a worker').result()\n"
                       "    with pool:\n"
                       "        late = [pool.submit(time.sleep, 0.3) for _ in range(40)]\n"
                       "        cancelled = sum(future.cancel() for future in late)\n"
                       "    return [total, names, cancelled > 0, all(future.done() for future in late)]\n"
                       "def careless(pool):\n    return pool.submit(square, 4, True).result()\n");
        const QString job =
            submitPoolJob({"--timeout", "2s", "--function", "driver.py:main", "--args", "[20000]"});
        QCOMPARE(getOutputs(job),
                 QJsonDocument::fromJson(
                     R"([[2666466670000, ["Mine", "RuntimeError", "TimeoutError", true], true, true]])")
                     .array());
        QCOMPARE(runBdeck({"logs", job}).out, "from a worker\n");
        const QString failed = submitPoolJob({"--function", "driver.py:careless"});
        VERIFY_HAS(showJob(failed)["note"].toString(), "Mine: 4 (driver.py");
        VERIFY_HAS(runBdeck({"logs", failed}).err, "raise Mine(x)");
    }

    void workersSeeOnlyAssignedGpus()
    {
        if (!isOnSlurm())
            QSKIP("Only the lab has GPUs");
        shareRunner();
        sandbox->write("home/gpus.py",
                       "import os, time\ndef seen(place):\n    open(place + '/' + "
                       "os.environ['BATCHDECK_WORKER'], 'w').close()\n"
                       "    while len(os.listdir(place)) < 2:\n        time.sleep(0.01)\n    "
                       "return os.environ['CUDA_VISIBLE_DEVICES']\n"
                       "def main(pool, place):\n    return [os.environ['CUDA_VISIBLE_DEVICES']] "
                       "+ sorted(pool.map(seen, [place] * 2))\n");
        // srun gives each rank its own GPUs, and mpirun exposes all of them.
        QStringList launchers{qgetenv("CLUSTER_MPI") == "mpich" ? "mpirun" : "mpirun --oversubscribe"};
        if (qgetenv("CLUSTER_MPI") != "openmpi") // Open MPI 5 needs PMIx, which the current Slurm lacks
            launchers.prepend("");
        for (const QString& launcher : launchers) {
            set({"scheduler.mpi_launcher=" + launcher});
            const QString job =
                submitAndWait({"--pool", "2", "--gpus", "1", "--function", "gpus.py:main", "--args",
                               "[\"" + makeWritableDirectory(generateToken()) + "\"]"});
            QCOMPARE(getOutputs(job).first(), (QJsonArray{"", "0", "1"}));
        }
    }

    void poolRejectsUnsupportedJobs()
    {
        sandbox->write("home/f.m", "function f\nend\n");
        sandbox->write("home/job.sh", "#!/bin/sh\n");
        const QList<std::pair<QStringList, QString>> cases{
            {{"--pool", "2", "--", "true"}, "only one task"},
            {{"--pool", "0", "--range", "1:2", "--", "true"}, "not a number of workers"},
            {{"--pool", "2", "--mpi", "2", "--", "true"}, "only one of"},
            {{"--pool", "2", "--range", "1:10000001", "--", "true"}, "limit of 10,000,000"},
            {{"--range", "1:100001", "--", "true"}, "--pool"},
            {{"--pool", "2", "--range", "1:2", "--script", "job.sh"}, "as a command"},
            {{"--pool", "2", "--range", "1:2", "--", "sh", "-c", "echo {}"}, "BATCHDECK_INPUT"},
            {{"--pool", "2", "--script", "f.m"}, "with --function"},
            {{"--pool", "2", "--range", "1:2", "--profile-code", "--", "true"}, "can be profiled"},
            {{"--on", "job9", "--", "true"}, "no job"},
            {{"--on", "job9", "--cpus", "2", "--", "true"}, "--cpus cannot be used with --on"}};
        for (const auto& [arguments, why] : cases) {
            const Reply reply = runBdeck(QStringList{"submit"} + arguments);
            COMPARE_STATUS(reply, 2);
            VERIFY_HAS(reply.err, why);
        }
        COMPARE_STATUS(runBdeck({"show", "job1"}), 2);
    }
};

QTEST_GUILESS_MAIN(PoolTest)
#include "pool_test.moc"
