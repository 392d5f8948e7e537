#include "tests/support/local_and_slurm_fixture.h"

#include <QDir>
#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

QByteArray runAndGetOutput(const QStringList& arguments)
{
    const QString job = submit(QStringList{"--wait"} + arguments);
    const Reply logs = runBdeck({"logs", job});
    return logs.out + logs.err;
}

} // namespace

// The effects of a profile's job and task settings, locally and on Slurm.
class JobSettingsTest : public LocalAndSlurmFixture {
    Q_OBJECT

private Q_SLOTS:
    void attachedFilesKeepModes()
    {
        QByteArray large(3 << 20, Qt::Uninitialized);
        QRandomGenerator(1).fillRange(reinterpret_cast<quint32*>(large.data()), large.size() / 4);
        sandbox->write("home/solver/run", "#!/bin/sh\ncat meshes/* -- '-x Ж' solver/.deep/note; cmp large " +
                                              sandbox->path("large").toUtf8() + " && ls meshes");
        sandbox->write("home/solver/.deep/note", "deep ");
        sandbox->write("home/meshes/a.msh", "a ");
        sandbox->write("home/meshes/b.txt", "b ");
        sandbox->write("home/-x Ж", "odd ");
        set({"job.attached_files=solver/ meshes/*.msh"});
        QCOMPARE(runAndGetOutput(
                     {"--attach", "./-x Ж", "--attach", sandbox->write("large", large), "--", "solver/run"}),
                 "a odd deep a.msh\n");
        QCOMPARE(QDir(sandbox->path(storage)).entryList({".sending*"}, QDir::Dirs | QDir::Hidden),
                 QStringList());
    }

    void programInCurrentDirectoryIsAttached()
    {
        sandbox->write("home/hello", "#!/bin/sh\necho hello");
        QCOMPARE(runAndGetOutput({"--", "./hello"}), "hello\n");
    }

    void invalidAttachmentsAreRejectedBeforeUpload()
    {
        sandbox->write("home/stdout.log", {});
        sandbox->write("a/same", {});
        sandbox->write("b/same", {});
        for (const char* path : {"nothing*", "stdout.log", "../[ab]/same", "/dev/zero"})
            COMPARE_STATUS(runBdeck({"submit", "--attach", path, "--", "true"}), 2);
        QVERIFY(!sandbox->has(storage));
    }

    void unreadArchiveIsNeverExecuted()
    {
        set({"scheduler.storage=/proc/none"});
        sandbox->write("home/data", ("\ntouch " + sandbox->path("ran").toUtf8() + '\n').repeated(100000));
        const Reply reply = runBdeck({"submit", "--attach", "data", "--", "true"});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "cannot be written to /proc/none");
        QVERIFY(!sandbox->has("ran"));
    }

    void searchPathsApplyAndOutputIsDiscarded()
    {
        sandbox->write("my tools/greet", "#!/bin/sh\necho out; echo $PYTHONPATH >&2");
        set({"job.paths='" + sandbox->path("my tools") + "'", "task.capture_output=false"});
        QCOMPARE(runAndGetOutput({"--", "greet"}), sandbox->path("my tools").toUtf8() + '\n');
    }

    void condaEnvironmentActivatesWithoutConda()
    {
        sandbox->write("envs/lab/conda-meta/history", {});
        sandbox->write("envs/lab/bin/tool", "#!/bin/sh\necho $CONDA_PREFIX $HOOKED");
        sandbox->write("envs/lab/etc/conda/activate.d/hook.sh", "export HOOKED=yes");
        QCOMPARE(runAndGetOutput({"--conda", sandbox->path("envs/lab"), "--", "tool"}),
                 sandbox->path("envs/lab").toUtf8() + " yes\n");
        VERIFY_HAS(showJob(submitAndWait({"--conda", "nowhere", "--", "true"}))["note"].toString(),
                   "set-up failed");
    }

    void retriesAndTimeoutsApply()
    {
        const QString count = "echo >>$BATCHDECK_FOLDER/tries; [ $(wc -l <$BATCHDECK_FOLDER/tries) = 3 ]";
        QCOMPARE(showJob(submitAndWait({"--retries=2", "--", "sh", "-c", count}))["note"],
                 "Succeeded, on attempt 3");
        QCOMPARE(showJob(submitAndWait({"--retries=1", "--", "sh", "-c", count}))["note"],
                 "Exited with code 1, on attempt 2");
        QCOMPARE(getOutputs(submitAndWait({"--retries=1", "--setup=echo set-up", "--", "sh", "-c",
                                           "ls | grep tried || { echo first; touch tried; false; }"})),
                 QJsonArray{"tried\n"});
        const QJsonObject slow =
            showJob(submitAndWait({"--timeout=1s", "--", "sh", "-c", "trap 'exit 0' TERM; sleep 600"}));
        QCOMPARE(slow["state"], "failed");
        QCOMPARE(slow["note"], "Stopped at its timeout of 1 second");

        const QString job =
            submit({"--retries=5", "--", "sh", "-c", "echo >>" + sandbox->path("starts") + "; sleep 600"});
        QVERIFY(waitUntil([&] { return sandbox->has("starts"); }));
        runBdeck({"cancel", job});
        VERIFY_HAS(runBdeck({"wait", job}).out, "cancelled");
        QCOMPARE(sandbox->read("starts"), "\n");
    }

    void parallelJobsGetRequestedRanks()
    {
        sandbox->write("home/sum.c", R"(#include <mpi.h>
#include <stdio.h>
int main(void) {
    int rank, one = 1, all;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&one, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%d ranks\n", all);
    return MPI_Finalize();
})");
        COMPARE_STATUS(run({"mpicc", "sum.c", "-o", "sum"}), 0);
        COMPARE_STATUS(runBdeck({"submit", "--mpi=auto", "--", "./sum"}), 2);
        set({"job.min_workers=2", "job.max_workers=3", "scheduler.max_workers=16"});
        VERIFY_HAS(runAndGetOutput({"--mpi=auto", "--", "./sum"}), "3 ranks");
        VERIFY_HAS(runAndGetOutput({"--mpi=4", "--cpus=4", "--", "./sum"}), "4 ranks");
        VERIFY_HAS(runBdeck({"submit", "--mpi=17", "--", "./sum"}).err, "allows 16 workers");
        set({"scheduler.mpi_launcher=echo 'on {N}'"});
        VERIFY_HAS(runAndGetOutput({"--mpi=5", "--", "hostname"}),
                   QRegularExpression("^on 5 bash .* hostname\n"));
    }

    void limitsAreFlaggedAndInterpretersChecked()
    {
        if (isOnSlurm()) {
            VERIFY_HAS(runBdeck({"submit", "--queue=short", "--time=1h", "--", "true"}).err,
                       "allows at most 10 minutes");
            cluster::clearQueue();
            COMPARE_STATUS(runBdeck({"profile", "new", "found", "--detect", "connection.host=lab",
                                     "connection.ssh_config=" + cluster::path("ssh_config")}),
                           0);
            VERIFY_HAS(runBdeck({"profile", "show", "found"}).out, "slurm");
        }
        set({"job.python=~/no/python"});
        VERIFY_HAS(runBdeck({"profile", "validate", profile}).out, "~/no/python was not found on the nodes");
    }
};

QTEST_GUILESS_MAIN(JobSettingsTest)
#include "job_settings_test.moc"
