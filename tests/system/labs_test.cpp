#include "tests/support/sandbox.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

// Labs, spmd, the console and the profiler, on the local machine.
class LabsTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    static QString program(const QString& name) { return SOURCE_DIR "/tests/system/octave/" + name; }
    static QString getStatusReason(const QString& job) { return showJob(job)["note"].toString(); }
    static QJsonObject getCodeProfile(const QString& job)
    {
        return QJsonDocument::fromJson(runBdeck({"show", job, "--profile-code", "--json"}).out).object();
    }
    static QJsonObject findFunctionRow(const QJsonObject& profile, int lab, const QString& function)
    {
        for (const QJsonValue row : profile["functions"].toArray()) {
            if (row["lab"] == lab && row["function"].toString().startsWith(function))
                return row.toObject();
        }
        return {};
    }
    [[nodiscard]] Reply runPoolShell(const QString& pool, const QByteArray& lines) const
    {
        return run(
            {"sh", "-c", R"("$0" pool shell "$1" <"$2")", BDECK, pool, m_sandbox.write("lines", lines)});
    }

private Q_SLOTS:
    void labsCommunicateAndKeepSeparateOutputsAndDiaries()
    {
        const QString job = submitAndWait({"--mpi", "4", "--function", program("messages.m")});
        QCOMPARE(getStatusReason(job), "");
        QCOMPARE(getOutputs(job), (QJsonArray{1, 2, 3, 4}));
        QCOMPARE(runBdeck({"logs", job, "--task", "3"}).out, "lab 3 of 4\n");
    }

    void labErrorOrDeadlockFailsJob_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("note");
        QTest::newRow("error")
            << QByteArray(
                   "if labindex == 3, error('no luck'); end\nif labindex == 1, pause(600); end, labBarrier;")
            << "Lab 3: no luck (f.m, line 2)";
        QTest::newRow("ended") << QByteArray("if labindex == 2, labReceive(3); end")
                               << "Lab 2: It waits for lab 3, which has ended (f.m, line 2)";
        QTest::newRow("ring") << QByteArray("labReceive(mod(labindex, 3) + 1);") << "in a deadlock";
        QTest::newRow("different collectives")
            << QByteArray("if labindex == 1, gplus(1); else, labBarrier; end") << "in a deadlock";
        QTest::newRow("no such lab") << QByteArray("if labindex == 1, labSend(1, 9); end") << "from 1 to 3";
    }
    void labErrorOrDeadlockFailsJob()
    {
        QFETCH(const QByteArray, body);
        QFETCH(const QString, note);
        m_sandbox.write("home/f.m", "function f()\n" + body + "\nend\n");
        const QString job = submitAndWait({"--mpi", "3", "--function", "f.m"});
        QCOMPARE(getState(job), "failed");
        VERIFY_HAS(getStatusReason(job), note);
    }

    void spmdKeepsVariablesOnLabs()
    {
        const QString job = submitAndWait({"--pool", "3", "--function", program("blocks.m")});
        QCOMPARE(getStatusReason(job), "");
        QCOMPARE(runBdeck({"logs", job}).out, "Lab 1:\n  here\nLab 2:\n  here\nLab 3:\n  here\n");
        QVERIFY(!runBdeck({"logs", job}).err.contains("warning"));
        QCOMPARE(getOutputs(job).at(0)["x"], (QJsonArray{101, 13, 14}));
        COMPARE_STATUS(runBdeck({"fetch", job, "fetched"}), 0);
        QVERIFY(m_sandbox.has("home/fetched/task-output/variables.mat"));
    }

    void loopErrorReportsOriginalLine()
    {
        m_sandbox.write("home/f.m",
                        "function f()\nparfor i = 1:9\n\n    y(i) = g(i);\nend\nend\nfunction y = g(i)\n"
                        "y = 1:8;\ny = y(i);\nend\n");
        const QString job = submitAndWait({"--pool", "2", "--function", "f.m"});
        VERIFY_HAS(getStatusReason(job), "(f.m, line 9)");
        VERIFY_HAS(runBdeck({"logs", job}).err, "f>g at line 9\n    f>parfor:2 at line 4\n    f at line 2\n");
        m_sandbox.write("home/f.m", "parfor i = 1:9\n    kill(getpid(), 9);\nend\n");
        VERIFY_HAS(getStatusReason(submitAndWait({"--pool", "2", "--function", "f.m"})),
                   "ended with code 137");
    }

    void stagedFileKeepsPrivateFunctions()
    {
        m_sandbox.write("home/own/scaled.m",
                        "function y = scaled()\nparfor i = 1:2, y(i) = g(i); end\nend\n");
        m_sandbox.write("home/own/private/g.m", "function y = g(x)\ny = 100 * x;\nend\n");
        m_sandbox.write("home/own/my-script.m", "parfor i = 1:2, y{i} = scaled(); end\n");
        QCOMPARE(getOutputs(submitAndWait({"--pool", "2", "--function", "own/scaled.m"})).at(0),
                 (QJsonArray{100, 200}));
        QCOMPARE(getOutputs(submitAndWait({"--pool", "2", "--function", "own/my-script.m"})).at(0)["y"][1],
                 (QJsonArray{100, 200}));
    }

    void mlrunAndMlprunUseExpectedProcessCounts()
    {
        m_sandbox.write("home/sizes.m",
                        "function y = sizes(a, b)\ny = [a + b, numlabs, matlabpool('size')];\nend\n");
        const auto submitted = [](const char* command) {
            return QString::fromUtf8(
                       runBdeck({command, "-np", "3", "-maxtime", "20", "sizes", "1, {4, 5}", "--wait"}).out)
                .trimmed();
        };
        const QString parallel = submitted("mlrun");
        QCOMPARE(getOutputs(parallel)[2], (QJsonArray{9, 3, 0}));
        VERIFY_HAS(runBdeck({"show", parallel}).out, "20");
        QCOMPARE(getOutputs(submitted("mlprun"))[0], (QJsonArray{9, 1, 2}));
        COMPARE_STATUS(runBdeck({"mlprun", "-np", "1", "sizes"}), 2);
    }

    void poolShellRunsEachLineOnEveryLab()
    {
        const QString pool = QString::fromUtf8(runBdeck({"pool", "open", "2"}).out).trimmed();
        const Reply first = runPoolShell(pool, "x = labindex * 10;\r\n\ny = gplus(x) + x\n");
        COMPARE_STATUS(first, 0);
        QCOMPARE(first.out, "Lab 1  | Lab 2\ny = 40 | y = 50\n");
        const Reply second =
            runPoolShell(pool, "x\nif labindex == 2, error('no'); end, labBarrier\ndisp(numlabs)\nexit\nx\n");
        COMPARE_STATUS(second, 1);
        VERIFY_HAS(second.out,
                   QRegularExpression(R"(undefined[^$]*Lab 2 has failed \| error: no\n.*\n2 +\| 2\n$)"));
        COMPARE_STATUS(runBdeck({"pool", "close", pool}), 0);
        QCOMPARE(getState(pool), "finished");
    }

    void profilerReportsWorkWaitAndTrafficPerLab()
    {
        const QJsonObject labs =
            getCodeProfile(submitAndWait({"--mpi", "2", "--profile-code", "--function", program("talk.m")}));
        const QJsonObject work = findFunctionRow(labs, 1, "talk>work");
        QCOMPARE(work["calls"], 3);
        QVERIFY(work["total_seconds"].toDouble() >= 0.59 && work["self_seconds"].toDouble() < 0.5);
        QCOMPARE(findFunctionRow(labs, 1, "talk")["bytes_sent"], 8000);
        QVERIFY(findFunctionRow(labs, 2, "talk>listen")["waiting_seconds"].toDouble() > 0);
        QCOMPARE(labs["traffic"],
                 (QJsonArray{QJsonObject{{"from", 1}, {"to", 2}, {"bytes", 8000}, {"messages", 1}}}));

        m_sandbox.write("home/f.m", "mpiprofile on\nparfor i = 1:20\n    y(i) = nnz(primes(i));\nend\n");
        const QJsonObject loop = getCodeProfile(submitAndWait({"--pool", "2", "--function", "f.m"}));
        QCOMPARE(findFunctionRow(loop, 1, "nnz")["calls"].toInt() +
                     findFunctionRow(loop, 2, "nnz")["calls"].toInt(),
                 20);
        QCOMPARE(findFunctionRow(loop, 0, "parfor")["calls"], 1);

        m_sandbox.write("home/f.py", "def f(x):\n    return x\n");
        m_sandbox.write("home/g.m", "function x = g(x)\nend\n");
        for (const auto& [file, function] : {std::pair("f.py", "f (f.py:1)"), {"g.m", "g"}}) {
            const QString job =
                submitAndWait({"--pool", "1", "--range", "1:5", "--profile-code", "--function", file});
            QCOMPARE(findFunctionRow(getCodeProfile(job), 1, function)["calls"], 5);
        }
        VERIFY_HAS(runBdeck({"show", submitAndWait({"--mpi", "1", "--", "true"}), "--profile-code"}).err,
                   "not profiled");
    }
};

QTEST_GUILESS_MAIN(LabsTest)
#include "labs_test.moc"
