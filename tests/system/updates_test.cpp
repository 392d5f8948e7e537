#include "tests/support/cluster.h"

using namespace bd;
using namespace bd::test;

namespace {

QString querySlurm(const QString& job, const QString& format)
{
    return cluster::shell(QString("squeue -r -h -j %1 -O '%2' | sort")
                              .arg(job.startsWith("job") ? showJob(job)["id"].toString() : job, format))
        .combinedOutput();
}

} // namespace

// bdeck update, and actions on single tasks.
class UpdatesTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_sandbox;

private Q_SLOTS:
    void init()
    {
        cluster::clearQueue();
        cluster::makeProfile(m_sandbox.emplace());
    }

    void updateChangesWaitingJobAndItsRerun()
    {
        const QString job = submit({"--hold", "--cpus", "2", "--", "sh", "-c",
                                    "echo $OMP_NUM_THREADS $SLURM_MEM_PER_NODE $CUDA_VISIBLE_DEVICES"});
        COMPARE_STATUS(runBdeck({"update", job, "--time", "90s", "--memory", "1G", "--cpus", "3", "--gpus",
                                 "1", "--queue", "short", "--name", "a|b $(c)"}),
                       0);
        QCOMPARE(querySlurm(job, "TimeLimit:|,NumCPUs:|,Partition:|,Name:|"), "2:00|3|short|a|b $(c)|");
        QCOMPARE(showJob(job)["name"], "a|b $(c)");
        COMPARE_STATUS(runBdeck({"release", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(runBdeck({"logs", job}).out, "3 1024 0\n");
        COMPARE_STATUS(runBdeck({"rerun", job, "--wait"}), 0);
        QCOMPARE(runBdeck({"logs", "job2"}).out, "3 1024 0\n");
    }

    void updateCoversRanksAndExternalJobs()
    {
        const QString ranks = submit({"--hold", "--mpi", "3", "--", "true"});
        const QString external = cluster::submitWithSbatch("--hold --array 1-2 --wrap true");
        COMPARE_STATUS(runBdeck({"update", "-p", "lab", ranks, external, "--cpus", "2", "--memory", "1G"}),
                       0);
        QCOMPARE(querySlurm(ranks, "NumCPUs:|,MinMemory:|"), "6|512M|");
        QCOMPARE(querySlurm(external, "NumCPUs:|,MinMemory:|"), "2|1G|\n2|1G|");
        COMPARE_STATUS(runBdeck({"update", ranks, "--cpus", "1"}), 0);
        QCOMPARE(querySlurm(ranks, "NumCPUs:|,MinMemory:|"), "3|1G|");
        VERIFY_HAS(runBdeck({"update", ranks, "--gpus", "1"}).err, "Only GPUs");
        VERIFY_HAS(runBdeck({"update", "-p", "lab", cluster::submitWithSbatch("--hold --gpus 2 --wrap true"),
                             "--gpus", "1"})
                       .err,
                   "Only GPUs");
    }

    void updatedCpusSetThreadCountOfTasks()
    {
        const QString job = submit({"--hold", "--range", "1:2", "--", "sh", "-c", "echo $OMP_NUM_THREADS"});
        COMPARE_STATUS(runBdeck({"update", job, "--cpus", "3"}), 0);
        COMPARE_STATUS(runBdeck({"release", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(getOutputs(job), (QJsonArray{"3\n", "3\n"}));
    }

    void refusedUpdateNamesCause()
    {
        const QString job = submit({"--hold", "--", "true"});
        const Reply refused = runBdeck({"update", job, "--queue", "missing"});
        COMPARE_STATUS(refused, 1);
        VERIFY_HAS(refused.err, "not updated. Slurm refused: Invalid partition");
        COMPARE_STATUS(runBdeck({"update", job}), 2);
        COMPARE_STATUS(runBdeck({"update", job, "--memory", "much"}), 2);
        const QString local = submit({"-p", "local", "--hold", "--", "true"});
        COMPARE_STATUS(runBdeck({"update", local, "--time", "5m"}), 1);
        COMPARE_STATUS(runBdeck({"cancel", local}), 0);
    }

    void runningJobAcceptsOnlyConfirmedLowerTimeLimit()
    {
        const QString job = submit({"--time", "1h", "--", "sleep", "600"});
        // The store still has the job as queued.
        QVERIFY(waitUntil([] { return cluster::shell("squeue -h --me -o %T").out == "RUNNING\n"; }));
        VERIFY_HAS(runBdeck({"update", job, "--time", "30m"}).err, "cannot be undone");
        VERIFY_HAS(runBdeck({"update", job, "--cpus", "2"}).err, "only its name and time limit");
        VERIFY_HAS(runBdeck({"update", job, "--time", "2h"}).err, "Only an administrator");
        COMPARE_STATUS(runBdeck({"update", job, "--time", "30m"}), 2);
        QCOMPARE(querySlurm(job, "TimeLimit:|"), "1:00:00|");
        COMPARE_STATUS(runBdeck({"update", job, "--time", "30m", "--yes"}), 0);
        QCOMPARE(querySlurm(job, "TimeLimit:|"), "30:00|");
    }

    void taskActionsAffectOnlyChosenTasks()
    {
        const QString job = submit({"--hold", "--range", "11:16", "--", "echo"});
        COMPARE_STATUS(runBdeck({"cancel", job, "--task", "2,4,6"}), 0);
        COMPARE_STATUS(runBdeck({"release", job, "--task", "1"}), 0);
        QVERIFY(waitUntil([&] { return showJob(job)["tasks"].toObject()["finished"] == 1; }));
        QCOMPARE(querySlurm(job, "ArrayTaskID:|,State:|").count("PENDING"), 2);
        VERIFY_HAS(runBdeck({"hold", job, "--task", "1,3"}).err, "Task 1 is not waiting");
        VERIFY_HAS(runBdeck({"cancel", job, "--task", "7"}).err, "no task 7");
        COMPARE_STATUS(runBdeck({"cancel", job, "--task", ""}), 2);
        COMPARE_STATUS(runBdeck({"release", job, "--task", "3,5"}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getOutputs(job),
                 (QJsonArray{"11\n", QJsonValue(), "13\n", QJsonValue(), "15\n", QJsonValue()}));
    }

    // The rerun's first element runs task 2, and its second task 3.
    void taskNumbersOfRerunMapToElements()
    {
        const QString script = "[ $0 = 1 ] || { [ -e " + m_sandbox->path("fixed") + " ] && " +
                               m_sandbox->makeBarrierCommand("go") + "; }";
        const QString first =
            submitAndWait({"--range", "1:3", "--", "sh", "-c", "( " + script + " ) && echo $0"});
        m_sandbox->write("fixed", {});
        COMPARE_STATUS(runBdeck({"rerun", first, "--failed"}), 0);
        QVERIFY(waitUntil([&] { return showJob("job2")["tasks"].toObject()["running"] == 2; }));
        COMPARE_STATUS(runBdeck({"cancel", "job2", "--task", "2"}), 0);
        QVERIFY(waitUntil([&] { return showJob("job2")["tasks"].toObject()["running"] == 1; }));
        m_sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "job2"}), 1);
        QCOMPARE(getOutputs("job2")[2], "3\n");
        QVERIFY(getOutputs("job2")[1] != "2\n");
    }

    void externalArrayUsesSchedulerIndices()
    {
        const QString id = cluster::submitWithSbatch("--begin now+1hour --array 0-3 --wrap true");
        COMPARE_STATUS(runBdeck({"hold", "-p", "lab", id, "--task", "0,3"}), 0);
        COMPARE_STATUS(runBdeck({"cancel", "-p", "lab", id, "--task", "1"}), 0);
        QCOMPARE(querySlurm(id, "ArrayTaskID:|,Reason:|"), "0|JobHeldUser|\n2|BeginTime|\n3|JobHeldUser|");
    }
};

QTEST_GUILESS_MAIN(UpdatesTest)
#include "updates_test.moc"
