#include "tests/support/local_and_slurm_fixture.h"

#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

const QList<QStringList>& listExecutionOptions()
{
    static const QList<QStringList> options{{}, {"--pool", "2"}};
    return options;
}

qsizetype countDistinct(const QJsonArray& rows)
{
    QSet<double> values;
    for (const QJsonValue row : rows) {
        for (const QJsonValue value : row.toArray())
            values << value.toDouble();
    }
    return values.size();
}

} // namespace

// Each result matches its input: in arrays, in pools and after a rerun.
class TaskResultsTest : public LocalAndSlurmFixture {
    Q_OBJECT

private Q_SLOTS:
    void parametersBindByName()
    {
        shareRunner();
        sandbox->write("home/f.py",
                       "import functools\n"
                       "def run(lr, depth):\n    return [lr, depth]\n"
                       "def gaps(first, lr, second=0, *, depth):\n    return [first, lr, second, depth]\n"
                       "def other(a, b):\n    return [a, b]\n"
                       "def keywords(lr, **rest):\n    return [lr, rest['depth']]\n"
                       "def wrap(f):\n    return lambda *args, **kwargs: f(*args, **kwargs)\n"
                       "@wrap\ndef wrapped(lr, depth):\n    return [lr, depth]\n"
                       "def partial(lr, d):\n    return 0\n"
                       "@functools.lru_cache()\ndef decorated(lr, d):\n    return 0\n");
        sandbox->write("home/g.m",
                       "function y = g(lr, ... % the rate\n  extra, depth)\ny = [lr, extra, depth];\n");
        sandbox->write("home/h.m", "function y = h(lr, d)\ny = 0;\n");
        const QStringList grid{"--param", "depth=2", "--param", "lr=0.1", "--function"};
        for (const QStringList& execution : listExecutionOptions()) {
            QCOMPARE(getOutputs(submitAndWait(execution + grid + QStringList{"f.py:run"}))[0],
                     (QJsonArray{0.1, 2}));
            QCOMPARE(getOutputs(submitAndWait(execution + grid + QStringList{"g.m", "--args", "1, {7}"}))[0],
                     (QJsonArray{0.1, 7, 2}));
        }
        QCOMPARE(getOutputs(submitAndWait(grid + QStringList{"f.py:gaps", "--args", "[7]"}))[0],
                 (QJsonArray{7, 0.1, 0, 2}));
        QCOMPARE(getOutputs(submitAndWait(grid + QStringList{"f.py:other"}))[0], (QJsonArray{2, 0.1}));
        for (const char* function : {"f.py:keywords", "f.py:wrapped"})
            QCOMPARE(getOutputs(submitAndWait(grid + QStringList{function}))[0], (QJsonArray{0.1, 2}));
        VERIFY_HAS(showJob(submitAndWait(grid + QStringList{"f.py:decorated"}))["note"].toString(),
                   "only in part");
        for (const char* function : {"f.py:partial", "h.m"}) {
            const Reply reply = runBdeck(QStringList{"submit"} + grid + QStringList{function});
            COMPARE_STATUS(reply, 2);
            VERIFY_HAS(reply.err, "only in part");
        }
    }

    void forkedChildNeverReplies()
    {
        shareRunner();
        sandbox->write("home/f.py",
                       "import os, sys\ndef main(x):\n    if os.fork() == 0:\n"
                       "        return sys.exit(0) if x % 3 == 0 else -1 if x % 3 == 1 else 1 / 0\n"
                       "    os.wait()\n    return x\n");
        sandbox->write("home/g.m",
                       "function y = g(x)\ny = -1;\npid = fork();\nif pid > 0, waitpid(pid); y = x; end\n");
        for (const QStringList& execution : listExecutionOptions()) {
            for (const char* function : {"f.py", "g.m"})
                QCOMPARE(getOutputs(submitAndWait(execution +
                                                  QStringList{"--range", "1:4", "--function", function})),
                         (QJsonArray{1, 2, 3, 4}));
        }
    }

    void processesNeverShareRandomStream()
    {
        shareRunner();
        set({"job.python=/usr/bin/python3"});
        sandbox->write(
            "home/f.py",
            "import random, time, numpy\nrandom.seed(1)\nnumpy.random.seed(1)\n"
            "def main(x):\n    time.sleep(0.2)\n    return [random.random(), numpy.random.rand()]\n"
            "def own(x):\n    random.seed(1)\n    return [random.random()]\n");
        sandbox->write("home/g.m", "function y = g(x)\npause(0.3);\ny = [rand(), randn(), rande()];\n");
        sandbox->write(isOnSlurm() ? "cluster/.octaverc" : "home/.octaverc",
                       "rand('seed', 1); randn('state', 1); rande('state', 1);");
        for (const QStringList& execution : listExecutionOptions()) {
            const QStringList options = execution + QStringList{"--range", "1:4", "--function"};
            QCOMPARE(countDistinct(getOutputs(submitAndWait(options + QStringList{"f.py"}))), 8);
            QCOMPARE(countDistinct(getOutputs(submitAndWait(options + QStringList{"g.m"}))), 12);
            QCOMPARE(countDistinct(getOutputs(submitAndWait(options + QStringList{"f.py:own"}))), 1);
        }
        QCOMPARE(
            countDistinct(getOutputs(submitAndWait({"--mpi", "2", "--function", "f.py", "--args", "[0]"}))),
            4);
    }

    void processesNeverShareGeneratorObject()
    {
        shareRunner();
        set({"job.python=/usr/bin/python3"});
        sandbox->write("home/model.py", "import numpy\nrng = numpy.random.default_rng(1)\n");
        sandbox->write("home/f.py", R"(import random, time, numpy, model
plain, legacy, config = random.Random(1), numpy.random.RandomState(1), {"rng": random.Random(2)}
indexed = [random.Random(seed) for seed in range(5)]
class Simulation:
    def __init__(self): self.rng = numpy.random.Generator(numpy.random.Philox(1))
simulation = Simulation()
def main(x, default=random.Random(3)):
    time.sleep(0.2)
    return [each.random() for each in (model.rng, plain, legacy, config["rng"], simulation.rng, default)]
def select(x):
    return indexed[x].random() == random.Random(x).random()
)");
        const QStringList tasks{"--attach", "model.py", "--range", "1:4", "--function"};
        for (const QStringList& execution : listExecutionOptions()) {
            QCOMPARE(countDistinct(getOutputs(submitAndWait(execution + tasks + QStringList{"f.py"}))), 24);
            QCOMPARE(getOutputs(submitAndWait(execution + tasks + QStringList{"f.py:select"})),
                     (QJsonArray{true, true, true, true}));
        }
        QCOMPARE(getOutputs(submitAndWait(tasks + QStringList{"f.py"})), getOutputs("job1"));
    }

    void paddedRangeKeepsZerosInCommands()
    {
        shareRunner();
        sandbox->write("home/f.py", "def main(x):\n    return x\n");
        for (const QStringList& execution : listExecutionOptions())
            QCOMPARE(getOutputs(submitAndWait(execution +
                                              QStringList{"--range", "009:011", "--", "printf", "f{}.dat"})),
                     (QJsonArray{"f009.dat", "f010.dat", "f011.dat"}));
        VERIFY_HAS(runBdeck({"outputs", "job1", "--csv"}).out, "1,009,finished");
        QCOMPARE(getOutputs(submitAndWait({"--range", "09:10", "--function", "f.py"})), (QJsonArray{9, 10}));
    }

    void defaultsUnbufferPythonAndLimitThreads()
    {
        shareRunner();
        qunsetenv("PYTHONUNBUFFERED");
        sandbox->write("home/train.py", "import time\nprint('epoch 1')\ntime.sleep(600)\n");
        const QString job = submit({"--attach", "train.py", "--", "python3", "train.py"});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job}).out == "epoch 1\n"; }));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);

        const QStringList print{"--", "sh", "-c",
                                "echo $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS $MKL_NUM_THREADS"};
        QCOMPARE(
            getOutputs(submitAndWait(QStringList{"--pool", "2", "--range", "1:1", "--cpus", "1"} + print))[0],
            "1 1 1\n");
        QCOMPARE(getOutputs(submitAndWait(QStringList{"--cpus", "2"} + print))[0], "2 2 2\n");
        QCOMPARE(
            getOutputs(submitAndWait(QStringList{"--range", "1:1", "--env", "OMP_NUM_THREADS=3"} + print))[0],
            "3 3 3\n");
    }

    void lostJournalLinesAreRecovered()
    {
        // Task 3 waits for the others, and then deletes one line of each.
        const QString script = R"(journal=$BATCHDECK_FOLDER/.batchdeck/journal
            [ $1 = 3 ] || { echo $1; exit $(($1 == 2 ? $0 : 0)); }
            until [ $(grep -c ' running f' $journal) = 2 ]; do sleep 0.1; done
            sed -i '/ 1 1 running f/d; / 2 1 queued/d' $journal)";
        for (const int exitCode : {0, 7}) {
            const QString job =
                submit({"--range", "1:3", "--", "bash", "-c", script, QString::number(exitCode)});
            cluster::waitForEmptyQueue();
            QVERIFY(waitUntil([&] {
                return run({"pgrep", "-f", sandbox->path(storage) + "/job"}).status == 1;
            }));
            COMPARE_STATUS(runBdeck({"wait", job}), exitCode == 0 ? 0 : 1);
            QCOMPARE(showJob(job)["tasks"],
                     exitCode == 0 ? makeTaskCounts(3, 3, 0) : makeTaskCounts(3, 2, 1));
            QCOMPARE(getOutputs(job)[0], "1\n");
        }
    }

    void schedulerOutcomePropagatesToTasks()
    {
        const QString cancelled = submit(
            {"--range", "1:1", "--", "sh", "-c", "echo ready; " + sandbox->makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", cancelled}).out == "ready\n"; }));
        COMPARE_STATUS(runBdeck({"cancel", cancelled}), 0);
        runBdeck({"wait", cancelled});
        VERIFY_HAS(runBdeck({"outputs", cancelled}).out, QRegularExpression("failed +Cancelled"));
        if (!isOnSlurm())
            return;
        // The lab has no cgroups, under which an element outlives the kill of one of its processes.
        for (const QByteArray program : {"squeue", "sacct"})
            sandbox->write("cluster/bin/" + program,
                           "#!/bin/sh\n/usr/bin/" + program +
                               " \"$@\" | sed '/^[0-9]*_2|/s/COMPLETED/OUT_OF_MEMORY/'");
        const QString job = submitAndWait({"--range", "1:3", "--", "echo"});
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(3, 2, 1));
        VERIFY_HAS(showJob(job)["note"].toString(), QRegularExpression("^1 of 3 tasks failed.*memory"));
        VERIFY_HAS(runBdeck({"outputs", job}).out, QRegularExpression("\n2 +2 +failed .*memory"));
        const Reply rerun = runBdeck({"rerun", job, "--failed", "--wait"});
        COMPARE_STATUS(rerun, 0);
        VERIFY_HAS(rerun.err, "2 of 3");
    }

    void rerunDetectsChangedInputs()
    {
        // Attached, and then in a working directory.
        for (const QString directory : {"home/data", "shared/data"}) {
            for (const QByteArray name : {"a", "b", "common"})
                sandbox->write(directory + '/' + name + ".txt", name);
            sandbox->write("home/list", "a\nb\nc\n");
            const bool isAttached = directory.startsWith("home");
            const QString job = submitAndWait({isAttached ? "--attach" : "--workdir",
                                               isAttached ? "data" : sandbox->path("shared"), "--each",
                                               "list", "--", "cat", "data/{}.txt", "data/common.txt"});
            sandbox->write(directory + "/a.txt", "A");
            sandbox->write(directory + "/b.txt", "b");
            sandbox->write(directory + "/c.txt", "c");
            sandbox->write(directory + "/common.txt", "COMMON");
            const Reply rerun = runBdeck({"rerun", job, "--failed", "--wait"});
            COMPARE_STATUS(rerun, 0);
            QCOMPARE(getOutputs(QString::fromUtf8(rerun.out).trimmed()),
                     (QJsonArray{"ACOMMON", isAttached ? "bcommon" : "bCOMMON", "cCOMMON"}));
            if (isAttached)
                VERIFY_HAS(rerun.err,
                           QRegularExpression("kept from job1: 1 of 3(.|\n)*versions: data/common.txt"));
        }
    }

    void rerunDetectsReplacedInputDirectory()
    {
        sandbox->write("home/list", "data/a\ndata/b\n");
        for (const char* name : {"v1/a", "v2/a", "v2/b"})
            sandbox->write(QString("work/") + name, name);
        QVERIFY(QFile::link("v1", sandbox->path("work/data")));
        const QString job =
            submitAndWait({"--workdir", sandbox->path("work"), "--each", "list", "--", "cat"});
        COMPARE_STATUS(run({"ln", "-sfn", "v2", sandbox->path("work/data")}), 0);
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
        QCOMPARE(getOutputs("job2"), (QJsonArray{"v2/a", "v2/b"}));
    }

    void rerunUsesCurrentCodeAndSubmittedInputs()
    {
        sandbox->write("home/project/code.sh", "echo old; echo $1 >out$1; [ $1 = 1 ]");
        sandbox->write("home/project/obsolete", "");
        const QString input = sandbox->write("input", "input\n");
        const QString log = sandbox->write("log", "");
        QDir::setCurrent("project");
        const QString job = submitAndWait(
            {"--attach", ".", "--attach", input, "--attach", log, "--range", "1:2", "--", "sh", "code.sh"});
        COMPARE_STATUS(runBdeck({"fetch", job, "."}), 0);
        sandbox->write("home/project/code.sh", "echo new; cat input; echo >>log; [ ! -e obsolete ]");
        sandbox->remove("home/project/obsolete");
        sandbox->remove("input");
        const Reply rerun = runBdeck({"rerun", job, "--wait"});
        COMPARE_STATUS(rerun, 0);
        VERIFY_HAS(rerun.err, "input no longer exists");
        QCOMPARE(getOutputs("job2")[0], "new\ninput\n");

        // A reused result is fetched, although it is now attached too.
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
        COMPARE_STATUS(runBdeck({"fetch", "job3", "../out"}), 0);
        QCOMPARE(sandbox->read("home/out/out1"), "1\n");

        sandbox->remove("log");
        const Reply refused = runBdeck({"rerun", "job2"});
        COMPARE_STATUS(refused, 2);
        VERIFY_HAS(refused.err, "changed or deleted its copy: log");
    }

    void ambiguousScriptIsRefused()
    {
        std::ignore = makeWritableDirectory("work"); // for the script's log
        for (const auto& [option, name] : {std::pair("--script", "stale.sh"), {"--function", "stale.py"}}) {
            sandbox->write(QString("work/") + name, "# old\n");
            const QString local = sandbox->write(QString("home/") + name, "# new\n");
            const Reply reply = runBdeck({"submit", option, name, "--workdir", sandbox->path("work")});
            COMPARE_STATUS(reply, 2);
            VERIFY_HAS(reply.err, local + " or " + sandbox->path("work/") + name);
        }
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--script", sandbox->path("home/stale.sh"), "--workdir",
                                 sandbox->path("work")}),
                       0);
        COMPARE_STATUS(runBdeck({"submit", "--attach", "stale.py", "--workdir", sandbox->path("work"), "--",
                                 "python3", "stale.py"}),
                       2);
        VERIFY_HAS(runBdeck({"submit", "--workdir", sandbox->path("work"), "--", "python3", "stale.py"}).err,
                   "work/stale.py, which differs from stale.py on this computer");
        sandbox->write("home/stale.sh", "# old\r\n");
        COMPARE_STATUS(
            runBdeck({"submit", "--wait", "--script", "stale.sh", "--workdir", sandbox->path("work")}), 0);
    }

    // Each round injects random task failures and edits some inputs. The last must equal a serial run.
    void randomFailuresAndRerunsMatchSerialRun()
    {
        shareRunner();
        sandbox->write("home/f.py", R"(import os, signal, sys
def main(path):
    fault = open("faults").read().split()[int(os.path.basename(path))]
    if fault == "raise": raise ValueError(path)
    if fault == "kill": os.kill(os.getpid(), signal.SIGKILL)
    if fault == "exit": os._exit(0)
    if fault == "fork" and os.fork() == 0: sys.exit(0)
    return path + open(path).read()
)");
        const int trialCount = std::max(qEnvironmentVariableIntValue("BATCHDECK_PROPERTY_TRIALS"), 2);
        for (int seed = 1; seed <= trialCount; ++seed) {
            QRandomGenerator generator(seed);
            const int taskCount = seed % 2 == 0 ? 6 : 60;
            QByteArray list;
            QJsonArray expected;
            QString job;
            for (int round = 0; round < 3; ++round) {
                QByteArrayList faults;
                for (int index = 0; index < taskCount; ++index) {
                    const QByteArray path = "data/" + QByteArray::number(index);
                    if (round == 0) {
                        list += path + '\n';
                        expected << QJsonValue();
                    }
                    if (round == 0 || generator.bounded(5) == 0) {
                        sandbox->write("home/" + path, QByteArray::number(round));
                        expected[index] = QString(path + QByteArray::number(round));
                    }
                    faults << (round == 2 ? "none"
                                          : std::array{"raise", "kill", "exit", "fork", "none", "none"}.at(
                                                index == 0 ? 0 : generator.bounded(6)));
                }
                sandbox->write("home/faults", faults.join(' '));
                sandbox->write("home/list", list);
                job = round == 0
                          ? submitAndWait(listExecutionOptions().at(seed % 2) +
                                          QStringList{"--each", "list", "--attach", "data", "--attach",
                                                      "faults", "--function", "f.py"})
                          : QString::fromUtf8(runBdeck({"rerun", job, "--failed", "--wait"}).out).trimmed();
                const QJsonArray actual = getOutputs(job);
                QCOMPARE(actual.size(), taskCount);
                for (int index = 0; index < taskCount; ++index) {
                    if (round == 2 || !actual[index].isNull())
                        QCOMPARE(actual[index], expected[index]);
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(TaskResultsTest)
#include "task_results_test.moc"
