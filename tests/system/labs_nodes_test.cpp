#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>
#include <numbers>

using namespace bd;
using namespace bd::test;

// Lab behavior that must also hold across cluster nodes.
class LabsNodesTest : public LocalAndSlurmFixture {
    Q_OBJECT

    [[nodiscard]] QString submitAcrossNodes(const QStringList& arguments) const
    {
        return submitAndWait(isOnSlurm() ? QStringList{"--nodes", "2"} + arguments : arguments);
    }
    static QByteArray runInOctave(const QString& example, const QString& code)
    {
        return run({"octave-cli", "--quiet", "--no-history", "--path",
                    SOURCE_DIR "/resources/examples/" + example, "--eval", code})
            .out;
    }

private Q_SLOTS:
    void examplesMatchSerialOctave()
    {
        shareRunner();
        COMPARE_STATUS(runBdeck({"fetch", submitAcrossNodes({"--example", "parfor"}), "wave"}), 0);
        QCOMPARE(runInOctave("parfor",
                             "sine_wave; disp(isequal(load('wave/task-output/variables.mat').wave, wave))"),
                 "peak = 1\n1\n");
        const QJsonArray product = getOutputs(submitAcrossNodes({"--example", "labs"}));
        QCOMPARE(
            product[0],
            QJsonDocument::fromJson(runInOctave("labs", "disp(jsonencode(magic(6) * pascal(6)))")).array());
        const double serial =
            runInOctave("spmd", "x = ((1:1e6) - 0.5) / 1e6; printf('%.17g', sum(4 ./ (1 + x .^ 2)) / 1e6)")
                .toDouble();
        QVERIFY(std::abs(getOutputs(submitAcrossNodes({"--example", "spmd"}))[0].toDouble() - serial) <
                1e-12);
    }

    void labsCommunicateAcrossNodesAndStopOnError()
    {
        shareRunner();
        QCOMPARE(getOutputs(submitAcrossNodes(
                     {"--mpi", "3", "--function", SOURCE_DIR "/tests/system/octave/messages.m"})),
                 (QJsonArray{1, 2, 3}));
        sandbox->write("home/f.m",
                       "function f()\nif labindex == 3, error('no luck'); end\nlabBarrier;\nend\n");
        VERIFY_HAS(showJob(submitAcrossNodes({"--mpi", "3", "--function", "f.m"}))["note"].toString(),
                   "Lab 3: no luck");
    }

    // The first worker then shares the coordinator's rank, so its messages use a different route.
    void labsCommunicateInGpuPool()
    {
        if (!isOnSlurm())
            QSKIP("Only the cluster has GPUs");
        shareRunner();
        const QString job = submitAndWait({"--example", "spmd", "--gpus", "1"});
        QVERIFY2(std::abs(getOutputs(job).at(0).toDouble() - std::numbers::pi) < 1e-9,
                 runBdeck({"show", job}).out);
    }

    void remoteCodeIsStaged()
    {
        shareRunner();
        const QString directory = makeWritableDirectory("code");
        sandbox->write("code/main.m",
                       "function y = main()\ny = {helper(), mfilename('fullpath')};\nspmd, n = numlabs; end\n"
                       "y{3} = n{1};\nend\n");
        sandbox->write("code/helper.m", "function y = helper()\nparfor i = 1:4, y(i) = getpid(); end\n"
                                        "y = any(y == getpid());\nend\n");
        QCOMPARE(
            getOutputs(submitAndWait({"--pool", "2", "--workdir", directory, "--function", "main.m"}))[0],
            (QJsonArray{false, directory + "/main", 2}));
    }

    void compiledProgramTrafficIsProfiledByOpenMpi()
    {
        if (qgetenv("CLUSTER_MPI") == "mpich")
            QSKIP("MPICH has no traffic monitoring");
        const QString job = submitAcrossNodes({"--example", "mpi", "--profile-code"});
        const Reply details = runBdeck({"show", job, "--profile-code"});
        COMPARE_STATUS(details, 0);
        VERIFY_HAS(details.out, QRegularExpression(R"(Rank 0 +Rank 1 +\d+ bytes)"));
    }
};

QTEST_GUILESS_MAIN(LabsNodesTest)
#include "labs_nodes_test.moc"
