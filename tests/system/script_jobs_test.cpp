#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

// What Batchdeck adds to a user's job script: tracking, logs, reruns and the profile's defaults. On Slurm the
// script is native, and locally its directives are translated.
class ScriptJobsTest : public LocalAndSlurmFixture {
    Q_OBJECT

    void writeScript(const QByteArray& text) const
    {
        sandbox->write("home/job.sh", "#!/bin/bash\n" + text + '\n');
    }
    [[nodiscard]] QStringList buildArguments(const QStringList& extraArguments = {}) const
    {
        return QStringList{"--script", "job.sh", "--workdir", makeWritableDirectory("work")} + extraArguments;
    }
    static QString showRecord(const QString& job)
    {
        return cluster::shell("scontrol show job " + showJob(job)["id"].toString()).combinedOutput();
    }

private Q_SLOTS:
    void arrayTasksAreAddressedByIndex()
    {
        writeScript("#SBATCH --array=0,5-9:2 -o run_%a.out\n"
                    "echo $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT/$BATCHDECK_TASK; echo >>runs\n"
                    "[ $SLURM_ARRAY_TASK_ID != 7 ] || [ -e fixed ]");
        const QString job = submitAndWait(buildArguments());
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(4, 3, 1));
        VERIFY_HAS(showJob(job)["note"].toString(), "Task 7: ");
        QCOMPARE(runBdeck({"logs", job, "--task", "0"}).out, "0/4/0\n");
        QCOMPARE(runBdeck({"logs", job, "--task", "9"}).out, "9/4/9\n");
        QCOMPARE(runBdeck({"logs", job}).out, "0/4/0\n5/4/5\n7/4/7\n9/4/9\n");
        VERIFY_HAS(runBdeck({"logs", job, "--task", "1"}).err, "has the tasks");
        VERIFY_HAS(runBdeck({"outputs", job, "--csv"}).out, "\n7,7,failed,");

        sandbox->write("work/fixed", "");
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
        QCOMPARE(getOutputs("job2"), (QJsonArray{"0/4/0\n", "5/4/5\n", "7/4/7\n", "9/4/9\n"}));
        QCOMPARE(sandbox->read("work/runs").size(), 5);
        COMPARE_STATUS(runBdeck({"fetch", "job2", "out"}), 0);
        QCOMPARE(sandbox->read("home/out/task-output/0.out"), "0/4/0\n");
    }

    void arrayIsReplaced()
    {
        writeScript("#SBATCH --array=0-99\necho $SLURM_ARRAY_TASK_ID $*");
        QCOMPARE(getOutputs(submitAndWait({"--script", "job.sh", "--array", "3,40-41%1"})),
                 (QJsonArray{"3\n", "40\n", "41\n"}));
        QCOMPARE(getOutputs(submitAndWait({"--script", "job.sh", "--range", "40:41"})),
                 (QJsonArray{"40 40\n", "41 41\n"}));
        for (const auto& [arguments, message] : QList<std::pair<QStringList, QString>>{
                 {{"--script", "job.sh", "--param", "a=1,2"}, "already defines an array"},
                 {{"--script", "job.sh", "--array", "5-1"}, "not a list of indices"},
                 {{"--script", "job.sh", "--array", "0-999999999"}, "limit of 100,000"},
                 {{"--array", "1-2", "--", "true"}, "requires a job script"}}) {
            const Reply refused = runBdeck(QStringList{"submit"} + arguments);
            COMPARE_STATUS(refused, 2);
            VERIFY_HAS(refused.err, message);
        }
    }

    void inputsArePackedBeyondArrayLimit()
    {
        sandbox->write("cluster/bin/scontrol", "#!/bin/sh\necho MaxArraySize = 3");
        writeScript("#SBATCH --time=1 -o %A_%a.out\necho \"$1\"; [ \"$1\" != d ]");
        sandbox->write("home/list", "a\nb b\nc\nd\ne\n");
        const QString job = submitAndWait({"--script", "job.sh", "--each", "list"});
        QCOMPARE(getOutputs(job), (QJsonArray{"a\n", "b b\n", "c\n", QJsonValue(), "e\n"}));
    }

    void logsAreLiveAndKeptPerJob()
    {
        writeScript("#SBATCH -o run.out\necho \"$1\"; echo warning >&2; echo end\n" +
                    sandbox->makeBarrierCommand("go").toUtf8());
        const QString first = submit(buildArguments({"--", "first"}));
        QVERIFY(waitUntil([&] { return runBdeck({"logs", first}).out == "first\nwarning\nend\n"; }));
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", first}), 0);
        submitAndWait(buildArguments({"--", "second"}));
        QCOMPARE(sandbox->read("work/run.out"), "second\nwarning\nend\n");
        QCOMPARE(runBdeck({"logs", first}).out, "first\nwarning\nend\n");
    }

    void appendedLogKeepsEarlierRuns()
    {
        writeScript("#SBATCH --output=history.log\n#SBATCH --open-mode=append\necho $BATCHDECK_JOB");
        submitAndWait(buildArguments());
        QCOMPARE(getOutputs(submitAndWait(buildArguments())), QJsonArray{"job2\n"});
        QCOMPARE(sandbox->read("work/history.log"), "job1\njob2\n");
    }

    void tasksKeepOwnOutputInSharedLog()
    {
        writeScript("#SBATCH -o all.log --open-mode=append\necho \"task $1$SLURM_ARRAY_TASK_ID\"");
        QCOMPARE(getOutputs(submitAndWait(buildArguments({"--array", "1-2%1"}))),
                 (QJsonArray{"task 1\n", "task 2\n"}));
        writeScript("#SBATCH -o all.log --open-mode=append\necho \"task $1\"");
        QCOMPARE(getOutputs(submitAndWait(buildArguments({"--param", "x=a,b"}))),
                 (QJsonArray{"task a\n", "task b\n"}));
        QCOMPARE(sandbox->read("work/all.log").count("task"), 4);
    }

    void scriptMayAlterEnvironment()
    {
        if (!isOnSlurm())
            QSKIP("These concern the supervisor");
        // It uses a reserved name, and moves its log.
        writeScript("#SBATCH -o run.log --comment \"-H is no option\"\necho first; echo own >stdout.log; "
                    "echo last; mv run.log moved");
        const QString job = submitAndWait({"--script", "job.sh"});
        QCOMPARE(runBdeck({"logs", job}).out, "first\nlast\n");
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        QCOMPARE(sandbox->read("home/out/stdout.log") + sandbox->read("home/out/moved"),
                 "own\nfirst\nlast\n");
        // It has no usable PATH, and signals its own process group.
        writeScript("#SBATCH -a 1-2 --export=PATH=/none\ntrap '' TERM; kill 0; /bin/sleep 0.5; echo $PATH");
        QCOMPARE(getOutputs(submitAndWait({"--script", "job.sh"})), (QJsonArray{"/none\n", "/none\n"}));
    }

    void directivesOverrideConflictingDefaults()
    {
        if (!isOnSlurm())
            QSKIP("The options are Slurm's");
        set({"task.memory=100M", "scheduler.submit_arguments=--mem=100M --nice=3"});
        writeScript("#SBATCH --gpus=1 --mem-per-gpu=50M\ntrue");
        VERIFY_HAS(showRecord(submitAndWait({"--script", "job.sh"})),
                   QRegularExpression("Nice=3(.|\n)*MemPerTres=\\S*50"));
    }

    void namedFilesAreUploaded()
    {
        writeScript(
            "#SBATCH -o logs/%j.out\ncd \"$SLURM_SUBMIT_DIR\"\npython3 ./train.py >result # not unused.py\n"
            "cat result; ls job.sh; [ -e .env ] || [ -d data ]");
        for (const char* name : {"train.py", "unused.py", "result", ".env", "data/x"})
            sandbox->write(QString("home/") + name, "print('trained')\n");
        const Reply sent = runBdeck({"submit", "--script", "job.sh", "--wait"});
        QCOMPARE(runBdeck({"logs", "job1"}).out, "trained\njob.sh\n");
        if (!isOnSlurm())
            return;
        VERIFY_HAS(sent.err, "because the script refers to them: train.py.");
        VERIFY_HAS(sent.err, ".env, data is on this computer but not attached");
        COMPARE_STATUS(sent, 1);
    }

    void profileSetupAppliesAndFails()
    {
        set({"job.environment=ALPHA=1", "job.setup=export BETA=2"});
        writeScript("#SBATCH --export=NIL\necho $ALPHA$BETA $BATCHDECK_JOB");
        QCOMPARE(getOutputs(submitAndWait({"--script", "job.sh"})), QJsonArray{"12 job1\n"});
        for (const QStringList& more : {QStringList(), QStringList{"--array", "4-5"}}) {
            const QString job =
                submitAndWait(QStringList{"--script", "job.sh", "--setup", "no-such-tool"} + more);
            VERIFY_HAS(showJob(job)["note"].toString(), "set-up failed");
            VERIFY_HAS(runBdeck({"logs", job}).combinedOutput(), "no-such-tool");
        }
    }

    void retriesAndTimeoutApply()
    {
        writeScript("[ -e tried ] || { touch tried; exit 1; }; sleep 600");
        const QString job = submitAndWait(buildArguments({"--retries", "1", "--timeout", "2s"}));
        VERIFY_HAS(showJob(job)["note"].toString(), "timeout of 2 seconds, on attempt 2");
    }

    void outcomeIsKnownWithoutAccounting()
    {
        cluster::hideCompletedJobs(*sandbox);
        sandbox->write("cluster/bin/sacct",
                       "#!/bin/sh\necho 'Slurm accounting storage is disabled' >&2; exit 1");
        writeScript("#SBATCH --chdir=/tmp -o /dev/null\nexit $1");
        QCOMPARE(showJob(submitAndWait(buildArguments({"--", "3"})))["exit_code"], 3);
        QCOMPARE(getState(submitAndWait(buildArguments({"--", "0"}))), "finished");
        QCOMPARE(showJob(submitAndWait(buildArguments({"--array", "0-1", "--", "1"})))["tasks"],
                 makeTaskCounts(2, 0, 2));
    }

    void scriptIsTrackedWithoutTokenInName()
    {
        if (!isOnSlurm())
            QSKIP("Only a native script lacks the token");
        writeScript("#SBATCH -J chosen --hold\ntrue");
        // The reply of sbatch is lost, so the job must be found in the queue.
        sandbox->write("cluster/bin/sbatch",
                       "#!/bin/sh\n/usr/bin/sbatch \"$@\" >/dev/null; echo 'Socket timed out' >&2; exit 1");
        const QString job = submit(buildArguments());
        QCOMPARE(getState(job), "held");
        const auto countChosen = [] {
            return std::ranges::count(listJobs({"-p", "lab"}).toVariantList(), "chosen",
                                      [](const QVariant& row) { return row.toMap()["name"].toString(); });
        };
        // Only accounting records its completion.
        cluster::hideCompletedJobs(*sandbox);
        const qsizetype rowCount = countChosen();
        COMPARE_STATUS(runBdeck({"release", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(showJob(job)["native_state"], "COMPLETED");
        QCOMPARE(countChosen(), rowCount);
        const QString id = showJob(job)["id"].toString();
        QCOMPARE(runBdeck({"jobs", "-p", "lab", "--json"}).out.count("\"id\": \"" + id.toUtf8()), 1);
    }

    void flagsAndProfileMergeWithDirectives()
    {
        if (!isOnSlurm())
            QSKIP("The record is Slurm's");
        set({"job.queue=short", "job.time_limit=9m", "task.memory=1G"});
        writeScript("#SBATCH -c 2 --mem-per-cpu=100 --comment=kept --wait --quiet\ntrue");
        const QString record =
            showRecord(submitAndWait({"--script", "job.sh", "--memory", "600M", "--name", "a name"}));
        for (const char* part : {"Partition=short", "TimeLimit=00:09:00", "MinMemoryCPU=300M", "CPUs/Task=2",
                                 "Comment=kept", "JobName=a name"})
            VERIFY_HAS(record, part);

        writeScript("#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 2\n" +
                    sandbox->makeBarrierCommand("never").toUtf8());
        VERIFY_HAS(runBdeck({"submit", "--script", "job.sh", "--cpus", "2"}).err, "heterogeneous");
        const QString job = submit({"--script", "job.sh"});
        QVERIFY(waitUntil([&] { return getState(job) == "running"; }));
        QCOMPARE(showRecord(job).count("Partition=short"), 2);
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "cancelled");

        for (const char* option :
             {"--wrap=true", "--test-only", "--clusters=other", "--help", "--usage", "--version"}) {
            writeScript(QByteArray("#SBATCH ") + option + "\ntrue");
            COMPARE_STATUS(runBdeck({"submit", "--script", "job.sh"}), 2);
        }
        writeScript("#SBATCH -o absent/log\ntrue");
        VERIFY_HAS(runBdeck({"submit", "--script", "job.sh", "--workdir", "/no/such"}).err,
                   "/no/such does not exist");
    }
};

QTEST_GUILESS_MAIN(ScriptJobsTest)
#include "script_jobs_test.moc"
