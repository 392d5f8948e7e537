#include "backend/results/pool_results.h"
#include "tests/support/local_and_slurm_fixture.h"

using namespace bd;
using namespace bd::test;

class PoolFaultsTest : public LocalAndSlurmFixture {
    Q_OBJECT

    [[nodiscard]] QString getDirectory(const QString& job) const
    {
        return QDir(sandbox->path()).relativeFilePath(showJob(job)["folder"].toString());
    }

    // Returns whether each journal entry starts from the task's previous state, none starts from Finished,
    // and all `total` tasks are terminal.
    [[nodiscard]] bool hasOneResultForEachTask(const QString& job, int total) const
    {
        std::vector<State> states(size_t(total) + 1, State::Queued);
        for (const JournalEntry& entry :
             parseJournal(sandbox->read(getDirectory(job) + "/.batchdeck/journal"), total).entries) {
            for (int task = entry.first; entry.covers(task); ++task) {
                if (std::exchange(states[task], entry.now) != entry.was || entry.was == State::Finished)
                    return false;
            }
        }
        return std::count_if(states.begin(), states.end(), isTerminalState) == total;
    }

    // Six tasks on two workers. Tasks 4 and 5 block on the barrier, by which time three have results.
    QString submitWithBarrier(const QStringList& options)
    {
        shareRunner();
        sandbox->write(
            "home/f.py",
            "import os, time\ndef f(x, runs, gate):\n"
            "    with open(runs + '/' + str(x), 'a') as file:\n        print(os.getppid(), file=file)\n"
            "    while x > 3 and not os.path.exists(gate):\n        time.sleep(0.02)\n    return x * 10\n");
        return submit(
            QStringList{"--pool", "2", "--range", "1:6", "--function", "f.py", "--args",
                        QString(R"(["%1", "%2"])").arg(makeWritableDirectory("runs"), sandbox->path("go"))} +
            options);
    }
    [[nodiscard]] bool waitForBarrier(const QString& job) const
    {
        return waitUntil([&] {
            const QJsonValue tasks = showJob(job)["tasks"];
            return tasks["finished"] == 3 && tasks["running"] == 2 && sandbox->read("runs/4").endsWith('\n');
        });
    }
    void verifyCompleteResults(const QString& job)
    {
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
        QCOMPARE(getOutputs(job), (QJsonArray{10, 20, 30, 40, 50, 60}));
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(6, 6, 0));
        QVERIFY(hasOneResultForEachTask(job, 6));
        for (const char* good : {"runs/1", "runs/2", "runs/3"})
            QCOMPARE(sandbox->read(good).count('\n'), 1);
        COMPARE_STATUS(runBdeck({"fetch", job, "got"}), 0);
        QCOMPARE(run({"env", "PYTHONPATH=got/task-output", "python3", "-c",
                      "import pool_values; print(pool_values.load())"})
                     .combinedOutput(),
                 "[10, 20, 30, 40, 50, 60]");
    }
    void verifyRerun(const QString& job)
    {
        QCOMPARE(getOutputs(job), (QJsonArray{10, 20, 30, QJsonValue(), QJsonValue(), QJsonValue()}));
        sandbox->releaseBarrier("go");
        verifyCompleteResults(QString::fromUtf8(runBdeck({"rerun", job, "--failed"}).out).trimmed());
    }

private Q_SLOTS:
    void launcherCrashAfterCompletionKeepsOutcome()
    {
        shareRunner();
        const QString launcher =
            sandbox->write("crashing", "#!/bin/sh\nexport OMPI_MCA_rmaps_base_oversubscribe=1 "
                                       "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe\n"
                                       "mpirun \"$@\"\nexit 139");
        set({"scheduler.mpi_launcher=" + launcher + " -n {N}"});
        const QStringList pool{"--pool", "2", "--range", "1:3", "--", "test", "{}", "-le"};
        QCOMPARE(getState(submitAndWait(pool + QStringList{"3"})), "finished");
        const QJsonObject failed = showJob(submitAndWait(pool + QStringList{"2"}));
        QCOMPARE(failed["tasks"], makeTaskCounts(3, 2, 1));
        QVERIFY(!failed["note"].toString().contains("139"));
    }

    void taskFailureIsIsolated_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QByteArray>("code");
        QTest::addColumn<QString>("error");
        QTest::newRow("python")
            << "f.py"
            << QByteArray("import os, time\ndef f(x):\n    if x == 900: raise ValueError('no')\n"
                          "    if x == 2000: os.kill(os.getpid(), 11)\n    if x == 3000: time.sleep(600)\n "
                          "   return x\n")
            << "ValueError: no (f.py, line 3)";
        QTest::newRow("octave")
            << "f.m"
            << QByteArray("function x = f(x)\n  if x == 900, error('no'); end\n"
                          "  if x == 2000, kill(getpid(), 9); end\n  if x == 3000, pause(600); end\nend\n")
            << "no (f.m, line 2)";
    }
    void taskFailureIsIsolated()
    {
        QFETCH(const QString, file);
        QFETCH(const QByteArray, code);
        QFETCH(const QString, error);
        shareRunner();
        sandbox->write("home/" + file, code);
        const QString job =
            submitAndWait({"--pool", "2", "--range", "1:4000", "--timeout", "2s", "--function", file});
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(4000, 3997, 3));
        QVERIFY(hasOneResultForEachTask(job, 4000));
        const QJsonArray values = getOutputs(job);
        for (int x = 1; x <= 4000; ++x)
            QCOMPARE(values[x - 1], x == 900 || x == 2000 || x == 3000 ? QJsonValue() : x);
        const QStringList failed =
            QString::fromUtf8(runBdeck({"outputs", job}).out).split('\n').filter("failed");
        VERIFY_HAS(failed.value(0), error);
        VERIFY_HAS(failed.value(1), "Its interpreter exited");
        VERIFY_HAS(failed.value(2), "Stopped at its timeout");
    }

    void commandsFailTimeOutAndRetry()
    {
        shareRunner();
        const QByteArray runs = makeWritableDirectory("runs").toUtf8();
        sandbox->write(
            "home/work",
            "#!/bin/sh\necho >>" + runs +
                "/$1; echo $1\ncase $1 in 2) echo bad >&2; exit 7;; 4) sleep 600;; 5) [ $(wc -l <" + runs +
                "/5) = 2 ];; esac");
        const QString job = submitAndWait(
            {"--pool", "2", "--range", "1:5", "--timeout", "1s", "--retries", "1", "--", "./work"});
        QCOMPARE(showJob(job)["note"], "2 of 5 tasks failed. Task 2: Exited with code 7, on attempt 2");
        QCOMPARE(getOutputs(job), (QJsonArray{"1\n", QJsonValue(), "3\n", QJsonValue(), "5\n"}));
        QCOMPARE(runBdeck({"logs", job, "--task", "2"}).err, "bad\nbad\n");
        sandbox->write("home/work", "#!/bin/sh\necho mended");
        QCOMPARE(getOutputs(QString::fromUtf8(runBdeck({"rerun", job, "--failed", "--wait"}).out).trimmed()),
                 (QJsonArray{"1\n", "mended\n", "3\n", "mended\n", "5\n"}));
    }

    void retrySucceedsAfterSlowCrashedAttempt()
    {
        shareRunner();
        sandbox->write(
            "home/f.m",
            "function x = f(x, runs)\n  mark = sprintf('%s/%d', runs, x);\n"
            "  if ~exist(mark, 'file'), fclose(fopen(mark, 'w')); pause(0.3); kill(getpid(), 9); end\nend\n");
        QCOMPARE(getOutputs(submitAndWait({"--pool", "2", "--range", "1:4", "--retries", "1", "--function",
                                           "f.m", "--args", "1, {'" + makeWritableDirectory("runs") + "'}"})),
                 (QJsonArray{1, 2, 3, 4}));
    }

    void interpreterStartFailureFailsJobWithCause()
    {
        shareRunner();
        sandbox->write("home/f.py", "import no_such_module\n");
        sandbox->write("home/f.m", "function f(x)\nend\n");
        set({"job.matlab=" +
             sandbox->write(
                 "matlab",
                 "#!/bin/sh\necho >>" + makeWritableDirectory("runs").toUtf8() +
                     "/starts\necho License checkout failed.; echo Ask your administrator.; exit 1")});
        for (const auto& [file, why] : {std::pair("f.py", "No module named 'no_such_module'"),
                                        {"f.m", "cannot start: License checkout failed"}}) {
            const QJsonObject details =
                showJob(submitAndWait({"--pool", "2", "--range", "1:1000", "--function", file}));
            QCOMPARE(details["state"], "failed");
            QCOMPARE(details["tasks"], makeTaskCounts(1000, 0, 0));
            VERIFY_HAS(details["note"].toString(), why);
        }
        QVERIFY(sandbox->read("runs/starts").size() <= 2);
        VERIFY_HAS(showJob(submitAndWait(
                       {"--pool", "2", "--range", "1:9", "--setup", "false", "--", "true"}))["note"]
                       .toString(),
                   "set-up failed");
    }

    void rerunAfterCancelAndTornRecordSkipsFinishedTasks()
    {
        const QString job = submitWithBarrier({});
        QVERIFY(waitForBarrier(job));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getState(job), "cancelled");
        for (const auto& [name, torn] :
             {std::pair("/.batchdeck/journal", "1800000000 6 1 running finished n1,1,0,2"),
              {"/task-output/results", "6 1 0 0 3\n9"},
              {"/task-output/values", "6 1 20\n\x80"}})
            sandbox->write(getDirectory(job) + name, sandbox->read(getDirectory(job) + name) + torn);
        verifyRerun(job);
    }

    void stoppedTaskWithZeroExitCodeHasNoResult()
    {
        shareRunner();
        const QString job = submit({"--pool", "2", "--range", "1:2", "--", "sh", "-c",
                                    "trap 'exit 0' TERM; touch " + makeWritableDirectory("runs") + "/$1; " +
                                        sandbox->makeBarrierCommand("never"),
                                    "sh"});
        QVERIFY(waitUntil([&] { return sandbox->has("runs/1") && sandbox->has("runs/2"); }));
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getOutputs(job), (QJsonArray{QJsonValue(), QJsonValue()}));
    }

    void rerunAfterKilledRankSkipsFinishedTasks()
    {
        const QString job = submitWithBarrier({});
        QVERIFY(waitForBarrier(job));
        COMPARE_STATUS(run({"kill", "-KILL", sandbox->read("runs/4").trimmed()}), 0);
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getState(job), "failed");
        VERIFY_HAS(showJob(job)["note"].toString(), "was killed");
        verifyRerun(job);
    }

    void rerunAfterTimeLimitSkipsFinishedTasks()
    {
        if (isOnSlurm())
            QSKIP("Slurm counts its limits in minutes, and stops a job as a cancel does");
        const QString job = submitWithBarrier({"--time", "6s"});
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        VERIFY_HAS(showJob(job)["note"].toString(), "time limit");
        verifyRerun(job);
        // Every task has started, so the journal alone would appear complete.
        const QString all = submitAndWait({"--pool", "2", "--time", "3s", "--range", "1:2", "--", "sh", "-c",
                                           sandbox->makeBarrierCommand("never")});
        VERIFY_HAS(showJob(all)["note"].toString(), "time limit of 3 seconds");
        sandbox->releaseBarrier("never");
        const QString rerun =
            QString::fromUtf8(runBdeck({"rerun", all, "--failed", "--time", "1h", "--wait"}).out).trimmed();
        VERIFY_HAS(runBdeck({"show", rerun}).out,
                   QRegularExpression("State +finished.*Time limit +1 hour",
                                      QRegularExpression::DotMatchesEverythingOption));
    }

    void requeuedPoolResumesRemainingTasks()
    {
        if (!isOnSlurm())
            QSKIP("Only Slurm requeues");
        const QString job = submitWithBarrier({});
        QVERIFY(waitForBarrier(job));
        const QString id = showJob(job)["id"].toString();
        COMPARE_STATUS(cluster::runAsAdmin({"scontrol", "requeue", id}), 0);
        QVERIFY(waitUntil([&] { return getState(job) == "queued"; }));
        sandbox->releaseBarrier("go");
        // Slurm would wait until the first run's credential has expired. A node needs a second or two to
        // clean up.
        QTest::qWait(3000);
        QVERIFY(waitUntil([&] {
            return cluster::runAsAdmin({"scontrol", "update", "JobId=" + id, "StartTime=now"}).status == 0;
        }));
        verifyCompleteResults(job);
    }

    void missingCompilerErrorSuggestsModule()
    {
        if (!isOnSlurm())
            QSKIP("It needs a login file");
        sandbox->write("cluster/.bash_profile", "export MPICXX=hidden\nmodule() { case $1 in load) unset "
                                                "MPICXX;; *) echo openmpi/4.1 >&2;; esac; }");
        shareRunner();
        const Reply reply = runBdeck({"submit", "--pool", "2", "--range", "1:2", "--", "echo"});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "Load it with --module openmpi/4.1; or leave out --pool");
        QCOMPARE(getOutputs(submitAndWait(
                     {"--pool", "2", "--module", "openmpi/4.1", "--range", "1:2", "--", "echo"})),
                 (QJsonArray{"1\n", "2\n"}));
        // A setup command might provide a compiler, so the error is detected only in the job.
        VERIFY_HAS(
            showJob(submitAndWait({"--pool", "2", "--setup", "true", "--range", "1:2", "--", "echo"}))["note"]
                .toString(),
            "need MPI’s compiler");
    }
};

QTEST_GUILESS_MAIN(PoolFaultsTest)
#include "pool_faults_test.moc"
