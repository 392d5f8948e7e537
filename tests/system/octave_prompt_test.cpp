#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

class OctavePromptTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void octavePackageSubmitsWaitsAndFetches()
    {
        const Sandbox sandbox;
        sandbox.write("home/square.m", "function y = square(x)\ny = x ^ 2;\nend\n");
        sandbox.write("home/squares.m", "function [y, workers] = squares(x, text)\ndisp(text);\n"
                                        "parfor i = 1:numel(x), y(i) = square(x(i)); end\n"
                                        "if nargout > 1, workers = gcp().NumWorkers; end\nend\n");
        sandbox.write("home/sweep.m",
                      "parfor i = 1:3\n    results(i) = square(rates(i));\nend\ndisp swept\n");
        const Reply reply = run({"octave-cli", "--quiet", "--no-history", "--path",
                                 QFileInfo(BDECK).path() + "/../share/batchdeck/octave", "--path",
                                 QString(SOURCE_DIR) + "/tests/system/octave", "--eval", "at_the_prompt"});
        COMPARE_STATUS(reply, 0);
        QCOMPARE(reply.out, "swept\n");
    }
};

QTEST_GUILESS_MAIN(OctavePromptTest)
#include "octave_prompt_test.moc"
