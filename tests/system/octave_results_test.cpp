#include "tests/support/local_and_slurm_fixture.h"

using namespace bd;
using namespace bd::test;

// A .m driver of a pool loses no work, and its results are reproducible if it is seeded.
class OctaveResultsTest : public LocalAndSlurmFixture {
    Q_OBJECT

    QString runDriver(const QByteArray& code) const
    {
        sandbox->write("work/main.m", code);
        return submitAndWait({"--pool", "2", "--workdir", sandbox->path("work"), "--function", "main.m"});
    }

private Q_SLOTS:
    void parenthesizedParforRunsInEveryKindOfJob()
    {
        shareRunner();
        const QString directory = makeWritableDirectory("work");
        for (const char* prefix : {"work/", "home/"}) {
            sandbox->write(
                QString(prefix) + "helper.m",
                "function total = helper()\ntotal = 0;\nparfor (i = 1:4)\n  total = total + i;\nend\nend\n");
            sandbox->write(QString(prefix) + "caller.m",
                           "function total = caller()\nparfor (i = 1:1), end\ntotal = helper();\nend\n");
        }
        for (const QStringList& location :
             {QStringList{"--workdir", directory}, QStringList{"--attach", "helper.m"}}) {
            for (const QStringList& kind :
                 {QStringList(), QStringList{"--mpi", "1"}, QStringList{"--pool", "1"}})
                QCOMPARE(getOutputs(submitAndWait(location + kind + QStringList{"--function", "caller.m"})),
                         QJsonArray{10});
        }
    }

    void seededDriverIsReproducible()
    {
        shareRunner();
        const QByteArray code = R"(
rng(42); expected = rand(); rng(42);
parfor i = 1:4, unused(i) = i; end
assert(rand() == expected);
rng(42); parfor i = 1:20, a(i) = rand(); n(i) = randn(); end
parfor i = 1:20, b(i) = rand(); end
spmd, first = rand(); end
parfor i = 1:20, c(i) = rand(); end
spmd, second = rand(); end
rng(42); parfor i = 1:20, again(i) = rand(); end
assert(isequal(a, again));
rand('seed', 1); parfor i = 1:20, legacy(i) = rand(); end
values = [a, n, b, c, legacy, first{:}, second{:}];
assert(numel(unique(values)) == 104);
printf('%.17g ', values);
)";
        const QString job = runDriver(code);
        QCOMPARE(showJob(job)["note"], "");
        QCOMPARE(runBdeck({"logs", runDriver(code)}).out, runBdeck({"logs", job}).out);

        const QString unseeded =
            runDriver("for k = 1:2, parfor i = 1:2, x(k, i) = rand(); end, end; disp(mat2str(x))");
        runBdeck({"rerun", unseeded, "--wait"});
        QVERIFY(runBdeck({"logs", unseeded}).out != runBdeck({"logs", "job4"}).out);
    }

    void spmdRunsOnAllLabsOrFails()
    {
        shareRunner();
        sandbox->write("work/each_lab.m",
                       "function each_lab(x)\nspmd\n  printf('%d of %d\\n', labindex, numlabs);\nend\nend\n");
        sandbox->write("work/silent.m", "function silent()\nspmd\n  disp(1);\nend\nend\n");
        sandbox->write(
            "work/lib/per_lab.m",
            "function per_lab()\nx = 'end'; % end\nspmd\n  if x(end), y = labindex; end\nend\nend\n");
        sandbox->write("work/lib/no_lab_call.m", "function no_lab_call()\nspmd\n  disp(rand());\nend\nend\n");
        sandbox->write(
            "work/lib/outside.m",
            "function n = outside()\nif false\n  spmd, x = labindex; end\nend\nn = numlabs; % spmd\nend\n");
        sandbox->write("work/lib/in_script.m", "spmd, disp(rand()); end\n");
        for (const auto& [code, location] :
             {std::pair("cellfun(@each_lab, {1});", "line 2 of each_lab.m"),
              {"silent(); f = @silent; f();", "line 2 of silent.m"},
              {"addpath lib; in_script", "line 1 of in_script.m"},
              {"addpath lib; no_lab_call(); clear all; parfor i = 1:2, end", "line 2 of no_lab_call.m"},
              {"eval('spmd, x = labindex; end')", "line 1 of main.m"},
              {"addpath lib; try, per_lab(); end", "line 3 of per_lab.m"},
              {"addpath lib; no_lab_call(); exit", "line 2 of no_lab_call.m"}}) {
            const QJsonObject details = showJob(runDriver(code));
            QCOMPARE(details["state"], "failed");
            VERIFY_HAS(details["note"].toString(), location);
        }
        const QString direct = runDriver("addpath lib; outside(); silent(); each_lab(1);");
        QCOMPARE(getState(direct), "finished");
        VERIFY_HAS(runBdeck({"logs", direct}).out, "2 of 2");
    }

    void splitArrayReturnsCorrectValueOrError()
    {
        if (isOnSlurm())
            QSKIP("It does not depend on the scheduler");
        shareRunner();
        sandbox->write("home/quiet/print_usage.m",
                       "function print_usage()\nerror('usage');\n"); // the real one is slow
        const QString job =
            submitAndWait({"--pool", "2", "--env", "OCTAVE_PATH=" + sandbox->path("home/quiet"), "--function",
                           QString(SOURCE_DIR) + "/tests/system/octave/distributed_functions.m"});
        QCOMPARE(showJob(job)["note"], "");
        QCOMPARE(getOutputs(job), QJsonArray{""});
    }

    void failedScriptKeepsVariables()
    {
        shareRunner();
        const QString job = runDriver("parfor i = 1:4\n  y(i) = i;\nend\nerror('last line')\n");
        QCOMPARE(showJob(job)["note"], "last line (main.m, line 4)");
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        QCOMPARE(run({"octave-cli", "--eval", "load out/task-output/variables.mat; disp(sum(y))"}).out,
                 "10\n");
    }
};

QTEST_GUILESS_MAIN(OctaveResultsTest)
#include "octave_results_test.moc"
