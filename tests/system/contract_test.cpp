#include "tests/support/scheduler_fixture.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

namespace {

QJsonObject findRowByName(const QString& name, const QStringList& arguments = {})
{
    QJsonObject last;
    for (const auto& row : listJobs(QStringList{"-p", "lab"} + arguments)) {
        if (row[u"name"] == name && (last.isEmpty() || row[u"state"] == "running"))
            last = row.toObject();
    }
    return last;
}

bool waitForState(const QString& job, const QString& state)
{
    return waitUntil([&] { return getState(job) == state; });
}

} // namespace

// Features that every scheduler must support or reject with a message. BATCHDECK_SCHEDULER selects the
// scheduler under test.
class ContractTest : public QObject {
    Q_OBJECT

    const QString m_type = qEnvironmentVariable("BATCHDECK_SCHEDULER");
    const bool m_isWindows = m_type == "hpcpack";
    std::optional<SchedulerFixture> m_site;

    // Occupies every CPU until the barrier "go" is released.
    [[nodiscard]] QString occupyAllCpus() const
    {
        QString job = submit(m_site->fullClusterOptions +
                             QStringList{"--", "sh", "-c", "echo on; " + m_site->makeBarrierCommand("go")});
        waitOrFail([&] { return runBdeck({"logs", job}).out.contains("on"); });
        return job;
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (m_type == "htcondor" && !qEnvironmentVariableIsSet("BATCHDECK_HTCONDOR"))
            QSKIP("Its pool is a large download; set BATCHDECK_HTCONDOR=1 for it");
        const Reply prepared = SchedulerFixture::prepare(m_type);
        if (prepared.status == 77)
            QSKIP(qPrintable(prepared.combinedOutput()));
        COMPARE_STATUS(prepared, 0);
        if (m_type == "generic")
            cluster::clearQueue();
    }
    void init() { m_site.emplace(m_type); }
    void cleanup() { m_site.reset(); }

    void schedulerIsDetected()
    {
        if (m_type == "generic")
            QSKIP("Only its profile knows it");
        if (!m_isWindows)
            COMPARE_STATUS(runBdeck({"profile", "set", "lab", "scheduler.type=direct"}), 0);
        const Reply reply = runBdeck({"profile", "detect", "lab", "--json"});
        COMPARE_STATUS(reply, 0);
        QCOMPARE(QJsonDocument::fromJson(reply.out)["scheduler"], m_type);
    }

    void validationPassesAndListsUnavailableNodes()
    {
        const Reply reply = runBdeck({"profile", "validate", "lab", "--json"});
        COMPARE_STATUS(reply, 0);
        QHash<QString, QString> stages;
        for (const auto& stage : QJsonDocument::fromJson(reply.out).array())
            stages[stage[u"stage"].toString()] =
                stage[u"status"].toString() + ' ' + stage[u"detail"].toString();
        VERIFY_HAS(stages["batch"], "passed");
        VERIFY_HAS(stages["mpi"], "passed");
        VERIFY_HAS(stages["pool"], m_isWindows || m_type == "suppz" ? "does not support pools" : "passed");
        const bool listsNodes = m_type != "generic" && m_type != "suppz";
        VERIFY_HAS(stages["nodes"], QRegularExpression(!listsNodes        ? "skipped"
                                                       : m_site->isFake() ? "warning.*[nN]2"
                                                                          : "passed"));
        if (listsNodes)
            VERIFY_HAS(runBdeck({"nodes", "-p", "lab"}).out, QRegularExpression("idle|mixed"));
    }

    void batchJobPreservesTextFilesAndOutcome()
    {
        const QString name = "7 a/b: \"naïve\" $(x) [1-2]";
        const QString specialArgument = "it’s '$HOME' \"%J\" \\ `x` *\n#$ -h\n#PBS -h\n#BSUB -H";
        m_site->write("home/data/in put.txt", "payload");
        const QString job =
            submit({"--name", name, "--time", "5m", "--attach", "data", "--env", "GREETING=a,b c", "--", "sh",
                    "-c", R"(printf '%s|' "$1" "$GREETING"; cp data/* result; echo trouble >&2; exit 3)",
                    "sh", specialArgument});
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        const QJsonObject details = showJob(job);
        QCOMPARE(details["state"], "failed");
        QCOMPARE(details["exit_code"], 3);
        QCOMPARE(details["name"], name);
        QCOMPARE(getOutputs(submitAndWait({"--", "echo", "well"})), QJsonArray{"well\n"});
        QCOMPARE(getState("job2"), "finished");
        VERIFY_HAS(runBdeck({"logs", job}).combinedOutput(), specialArgument + "|a,b c|");

        COMPARE_STATUS(runBdeck({"fetch", job, "got"}), 0);
        QCOMPARE(m_site->read("home/got/result"), "payload");
        QCOMPARE(m_site->read("home/got/stderr.log"), "trouble\n");
        COMPARE_STATUS(runBdeck({"destroy", job, "--yes"}), 0);
        QVERIFY(!QFile::exists(details["folder"].toString()));
    }

    void tasksAreCountedAndFailedTasksRerun()
    {
        const QString job =
            submitAndWait({"--range", "1:3", "--", "sh", "-c",
                           "[ $1 != 2 ] || [ -e " + m_site->path("mended") + " ] && echo $1", "sh"});
        QCOMPARE(getState(job), "failed");
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(3, 2, 1));
        m_site->releaseBarrier("mended");
        const QString rerun = QString::fromUtf8(runBdeck({"rerun", job, "--failed"}).out).trimmed();
        COMPARE_STATUS(runBdeck({"wait", rerun}), 0);
        QCOMPARE(getOutputs(rerun), (QJsonArray{"1\n", "2\n", "3\n"}));
    }

    void tasksBeyondArrayLimitFormOneJob()
    {
        if (m_isWindows || m_type == "generic")
            QSKIP("It has no known limit");
        const QString job = submitAndWait({"--range", "1:21", "--", "echo"});
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(21, 21, 0));
        QCOMPARE(getOutputs(job).last(), "21\n");
    }

    void ranksRunTogether()
    {
        const QString job =
            submitAndWait({"--mpi", "2", "--", "sh", "-c", "echo $BATCHDECK_TASK/$BATCHDECK_WORKERS"});
        QCOMPARE(getState(job), "finished");
        QCOMPARE(getOutputs(job), (QJsonArray{"1/2\n", "2/2\n"}));
        QCOMPARE(getState(submitAndWait({"--mpi", "2", "--", "sh", "-c", "[ $BATCHDECK_TASK = 1 ]"})),
                 "failed");
    }

    void scriptAndFunctionJobsRun()
    {
        m_site->write("home/twice.py", "def twice(x):\n    return 2 * x\n");
        m_site->write(
            "home/run.sh",
            "#!/bin/sh\r\n#$ -N from-script\r\n#$ -t 4-6:2\r\necho $SGE_TASK_ID+$SGE_TASK_STEPSIZE\r\n");
        if (m_isWindows) {
            VERIFY_HAS(runBdeck({"submit", "--function", "twice.py"}).err, "On Windows nodes");
            return;
        }
        const QString function = submit({"--function", "twice.py", "--args", "[21]"});
        const QString script = submitAndWait({"--script", "run.sh"});
        QCOMPARE(getOutputs(script), (QJsonArray{"4+2\n", "6+2\n"}));
        QCOMPARE(showJob(script)["name"], "from-script");
        COMPARE_STATUS(runBdeck({"wait", function}), 0);
        QCOMPARE(getOutputs(function), QJsonArray{42});
    }

    void nativeScriptKeepsIndicesAndLogs()
    {
        const QHash<QString, QByteArray> headers{
            {"gridengine", "#$ -cwd -t 2-6 -j y -o log.$TASK_ID\nindex=$SGE_TASK_ID"},
            {"pbs", "#PBS -J 2-6 -j oe -o log.^array_index^\ncd $PBS_O_WORKDIR; index=$PBS_ARRAY_INDEX"},
            {"torque", "#PBS -t 2-6 -j oe -o log.^array_index^\ncd $PBS_O_WORKDIR; index=$PBS_ARRAYID"},
            {"lsf", "#BSUB -J sweep[2-6] -oo log.%I\nindex=$LSB_JOBINDEX"}};
        if (!headers.contains(m_type))
            QSKIP("It reads no directives");
        m_site->write("work/run.sh", "#!/bin/sh\n" + headers[m_type] + "\necho ran $index; echo >>runs\n" +
                                         m_site->makeBarrierCommand("go").toUtf8() +
                                         "\n[ -e fixed ] || [ $index = 4 ] || [ $index = 6 ]\n");
        QFile::setPermissions(m_site->path("work"), QFile::Permissions(0x7777));
        const QString job = submit({"--workdir", m_site->path("work"), "--script", "run.sh"});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job, "--task", "2"}).out == "ran 2\n"; }));
        m_site->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(showJob(job)["tasks"], makeTaskCounts(5, 2, 3));

        // The indices 2, 3 and 5 are not one range, so some schedulers start 4 too, which must then do
        // nothing.
        m_site->write("work/fixed", "");
        COMPARE_STATUS(runBdeck({"rerun", job, "--failed", "--wait"}), 0);
        QCOMPARE(getOutputs("job2"), (QJsonArray{"ran 2\n", "ran 3\n", "ran 4\n", "ran 5\n", "ran 6\n"}));
        QCOMPARE(m_site->read("work/runs").size(), 8);
        QCOMPARE(m_site->read("work/log.4"), "ran 4\n");
        QCOMPARE(std::ranges::count(listJobs({"-p", "lab"}).toVariantList(), showJob(job)["id"].toString(),
                                    [](const QVariant& row) { return row.toMap()["id"].toString(); }),
                 1);
    }

    void jobIsHeldReleasedAndCancelled()
    {
        const QString runs =
            submit(m_site->fullClusterOptions +
                   QStringList{"--timeout", "5m", "--", "sh", "-c",
                               "trap 'exit 0' TERM INT; echo on; " + m_site->makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", runs}).out.contains("on"); }));
        QVERIFY(waitForState(runs, "running"));
        const QString queuedJob = submit(m_site->fullClusterOptions + QStringList{"--", "true"});
        const QString tasks = submit({"--range", "1:2", "--", "true"});
        QCOMPARE(getState(queuedJob), "queued");
        if (m_site->getCapabilities().supportsAction(Action::Hold)) {
            COMPARE_STATUS(runBdeck({"hold", queuedJob, tasks}), 0);
            QCOMPARE(getState(queuedJob), "held");
            QCOMPARE(getState(tasks), "held");
            VERIFY_HAS(showJob(queuedJob)["note"].toString(), "Held by you");
            COMPARE_STATUS(runBdeck({"release", queuedJob, tasks}), 0);
            QCOMPARE(getState(queuedJob), "queued");
            QCOMPARE(getState(submit({"--hold", "--", "true"})), "held");
            COMPARE_STATUS(runBdeck({"cancel", "job4"}), 0);
        } else {
            VERIFY_HAS(runBdeck({"hold", queuedJob}).err, "does not support this action for users");
            VERIFY_HAS(runBdeck({"submit", "--hold", "--", "true"}).err, "cannot be submitted on hold");
        }
        COMPARE_STATUS(runBdeck({"cancel", queuedJob, tasks}), 0);
        COMPARE_STATUS(runBdeck({"cancel", runs}), 0);
        for (const QString& job : {queuedJob, tasks, runs}) {
            COMPARE_STATUS(runBdeck({"wait", job}), 1);
            QCOMPARE(getState(job), "cancelled");
        }
    }

    void jobsStartInUserDefinedOrder()
    {
        if (!m_site->getCapabilities().supportsAction(Action::Demote))
            QSKIP("It cannot reorder jobs");
        m_site->write("order", {});
        QFile::setPermissions(m_site->path("order"), QFile::Permissions(0x6666));
        QCOMPARE(occupyAllCpus(), "job1");
        for (int i = 0; i < 3; ++i)
            submit(m_site->fullClusterOptions +
                   QStringList{"--", "sh", "-c", "echo $BATCHDECK_JOB >>" + m_site->path("order")});
        COMPARE_STATUS(runBdeck({"demote", "job2"}), 0);
        const bool promotes = m_site->getCapabilities().supportsAction(Action::Promote);
        COMPARE_STATUS(runBdeck({"promote", "job4"}), promotes ? 0 : 1);
        m_site->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "job2", "job3", "job4"}), 0);
        QCOMPARE(m_site->read("order"), promotes ? "job4\njob3\njob2\n" : "job3\njob4\njob2\n");
    }

    void dependencyRequiresSuccessByDefault()
    {
        const QString failingJob = submit({"--", "sh", "-c", m_site->makeBarrierCommand("go") + "; false"});
        if (m_site->getCapabilities().dependencySupport == Capabilities::Never) {
            VERIFY_HAS(runBdeck({"submit", "--after", failingJob, "--", "true"}).err,
                       "dependencies are not supported");
            return;
        }
        const QString succeedingJob =
            submit({"--range", "1:2", "--", "sh", "-c", m_site->makeBarrierCommand("go")});
        const QString dependencyFailed = submit({"--after", failingJob, "--", "echo", "ran"});
        const QString afterAnyJob = submit({"--after-any", failingJob, "--", "true"});
        const QString afterSuccessJob = submit({"--after", succeedingJob, "--", "true"});
        QCOMPARE(getState(afterSuccessJob), "queued");
        VERIFY_HAS(showJob(afterSuccessJob)["note"].toString(), "another job");
        m_site->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", afterAnyJob, afterSuccessJob}), 0);
        COMPARE_STATUS(runBdeck({"wait", dependencyFailed}), 1);
        QCOMPARE(getState(dependencyFailed), "cancelled");
        QCOMPARE(runBdeck({"logs", dependencyFailed}).out, "");
    }

    void timeLimitIsReportedAsCause()
    {
        if (m_type == "generic" || m_type == "suppz")
            QSKIP("Its listing gives no causes");
        const QString job =
            submit({"--time", m_site->isFake() ? "5m" : "2s", "--", "sh", "-c",
                    "trap 'exit 0' TERM INT; echo on; " + m_site->makeBarrierCommand("never")});
        if (m_site->isFake()) {
            QVERIFY(waitUntil([&] { return runBdeck({"logs", job}).out.contains("on"); }));
            m_site->injectCondition("time-is-up");
        }
        COMPARE_STATUS(runBdeck({"wait", job}), 1);
        QCOMPARE(getState(job), "failed");
        VERIFY_HAS(showJob(job)["note"].toString(), "time limit");
    }

    void rejectionQuotesSchedulerMessage()
    {
        const QString argument =
            QHash<QString, QString>{{"hpcpack", "/nonsense:1"}, {"htcondor", "rank=(("}}.value(m_type,
                                                                                               "-nonsense");
        const Reply reply = runBdeck({"submit", "--scheduler-arg=" + argument, "--", "true"});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "rejected the job: ");
    }

    void lostSubmitReplyIsRecoveredWithoutResubmit()
    {
        m_site->wrap(m_site->submitProgram, R"(case $1 in new | add | list | view) real "$@"; exit ;; esac
echo >>"$HOME/sent"; real "$@" >/dev/null; echo 'Connection timed out' >&2; exit 124)");
        runBdeck({"submit", "--", "sh", "-c", m_site->makeBarrierCommand("go")});
        QVERIFY(waitForState("job1", "running"));
        QVERIFY(waitUntil([] { return !showJob("job1")["id"].toString().isEmpty(); }));
        m_site->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", "job1"}), 0);
        QCOMPARE(m_site->read("cluster/sent"), "\n");
    }

    void failedOrUnparsableListingEndsNoJob()
    {
        const QString job = submit({"--", "sh", "-c", m_site->makeBarrierCommand("go")});
        QVERIFY(waitForState(job, "running"));
        const QByteArrayList faults{"echo 'cannot connect to the server' >&2; exit 1",
                                    "echo 'error: cannot connect to the server' >&2",
                                    R"(real "$@" | tr 'a-zA-Z<{[|' 'n-za-mN-ZA-M????')"};
        for (const QByteArray& fault : faults) {
            m_site->wrap(m_site->listProgram, fault);
            const Reply reply = runBdeck({"jobs", "-p", "lab"});
            VERIFY_HAS(reply.err, "lab: ");
            VERIFY_HAS(reply.out, QRegularExpression(job + ".* running"));
        }
        m_site->unwrap(m_site->listProgram);
        m_site->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", job}), 0);
    }

    void jobsAreDiscoveredFromAnotherComputer()
    {
        const QString ended = submitAndWait({"--name", "over", "--", "sh", "-c", "exit 4"});
        QVERIFY(waitForState(
            submit({"--name", "goes on", "--", "sh", "-c", m_site->makeBarrierCommand("go")}), "running"));
        qputenv("XDG_DATA_HOME", m_site->path("other-data").toUtf8());
        QCOMPARE(findRowByName("goes on")["state"], "running");
        QVERIFY(waitUntil([] { return findRowByName("over")["state"] == "failed"; }));
        QCOMPARE(findRowByName("over")["exit_code"], 4);
    }

    void unmanagedJobIsListedAndCancelled()
    {
        m_site->write("cluster/by-hand.sh",
                      "#!/bin/sh\n" + m_site->makeBarrierCommand("never").toUtf8() + '\n');
        COMPARE_STATUS(m_site->shell("cd; " + m_site->submitByHand), 0);
        QVERIFY(waitUntil([] { return findRowByName("by-hand")["state"] == "running"; }));
        const QJsonObject row = findRowByName("by-hand", {"--all-users"});
        QVERIFY(row["job"].isNull());
        QCOMPARE(row["user"], cluster::getProperty("user"));
        COMPARE_STATUS(runBdeck({"cancel", "-p", "lab", row["id"].toString()}), 0);
        QVERIFY(waitUntil([&] { return showJob(row["id"].toString(), "lab")["state"] == "cancelled"; }));
    }

    void jobRecordDeterminesStateWithoutHistory()
    {
        if (m_site->isFake())
            m_site->injectCondition("no-history");
        m_site->wrap("qacct", "echo 'accounting: No such file or directory' >&2; exit 1");
        m_site->wrap("condor_history", "echo 'Error: No history file is defined' >&2; exit 1");
        const QString succeedingJob = submit({"--", "true"});
        QCOMPARE(showJob(submitAndWait({"--", "sh", "-c", "exit 99"}))["exit_code"], 99);
        COMPARE_STATUS(runBdeck({"wait", succeedingJob}), 0);
    }
};

QTEST_GUILESS_MAIN(ContractTest)
#include "contract_test.moc"
