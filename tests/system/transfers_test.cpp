#include "tests/support/local_and_slurm_fixture.h"

#include <QJsonDocument>
#include <thread>

using namespace bd;
using namespace bd::test;

namespace {

QString runScript(const QString& script, const QStringList& options = {})
{
    return submitAndWait(options + QStringList{"--", "bash", "-c", script});
}

QByteArray runLocally(const QString& script)
{
    return run({"bash", "-c", script}).out;
}

bool wouldBeCleaned(const QString& job)
{
    const Reply reply = runBdeck({"clean", "--older-than", "0", "--dry-run", "--json"});
    return QJsonDocument::fromJson(reply.out)["jobs"].toArray().contains(job);
}

} // namespace

// Attachments, fetch, clean and destroy: a transfer either completes, or fails and lists the missing files.
class TransfersTest : public LocalAndSlurmFixture {
    Q_OBJECT

    // A local job runs in its own directory only if it has attachments.
    [[nodiscard]] QStringList attachAnything() const { return {"--attach", sandbox->write("input", "in")}; }

    Reply runOnCluster(const QString& script) const
    {
        return isOnSlurm() ? cluster::shell(script) : run({"bash", "-c", script});
    }

private Q_SLOTS:
    void randomTreesSurviveAttachFetchAndClean()
    {
        const QString tool = sandbox->path("random_tree.py");
        QVERIFY(QFile::copy(SOURCE_DIR "/tests/system/random_tree.py", tool));
        const auto describe = [&](const QString& directory) {
            return run({"python3", tool, "describe", directory}).out;
        };
        const int trialCount = std::max(qEnvironmentVariableIntValue("BATCHDECK_PROPERTY_TRIALS"), 3);
        for (int seed = 1; seed <= trialCount; ++seed) {
            const QString tree = QString("tree%1").arg(seed);
            COMPARE_STATUS(run({"python3", tool, "make", QString::number(seed), tree}), 0);
            const QByteArray expected = describe(tree);
            QVERIFY(expected.count('\n') > 10);
            const QString job = runScript(
                QString("python3 %1 describe %2 && python3 %1 make %3 made").arg(tool, tree).arg(seed),
                QStringList{"--attach", tree} +
                    (seed % 3 == 0 && isOnSlurm()
                         ? QStringList{"--workdir", makeWritableDirectory("work" + tree), "--setup",
                                       QString("ln -s \"$BATCHDECK_FOLDER/%1\" .").arg(tree)}
                         : QStringList()));
            QCOMPARE(runBdeck({"logs", job}).out, expected);
            QVERIFY(!wouldBeCleaned(job));
            COMPARE_STATUS(runBdeck({"fetch", job}), 0);
            QCOMPARE(describe(job + "/made"), expected);
            COMPARE_STATUS(runBdeck({"fetch", job}), 0);
            QVERIFY(wouldBeCleaned(job));
        }
    }

    void attachFollowsLinksAndRefusesCycles()
    {
        sandbox->write("home/data/v2/a", "A");
        runLocally(R"(cd data && ln -s v2 latest && ln -s /nowhere broken && printf B >$'caf\xe9')");
        QCOMPARE(getOutputs(runScript("cat data/v2/a data/latest/a data/caf*; readlink data/broken",
                                      {"--attach", "data"})),
                 QJsonArray{"AAB/nowhere\n"});
        for (const auto& [command, cause] : {std::pair("ln -s .. data/v2/bad", "cycle"),
                                             {"ln -s bad data/v2/bad", "cycle"},
                                             {"mkfifo data/v2/bad", "not a regular file"}}) {
            runLocally(QString("rm -f data/v2/bad; ") + command);
            const Reply reply = runBdeck({"submit", "--attach", "data", "--", "true"});
            COMPARE_STATUS(reply, 2);
            VERIFY_HAS(reply.err, cause);
        }
    }

    void attachmentRewrittenDuringUploadIsRefused()
    {
        const QString path = sandbox->write("home/large", QByteArray(32 << 20, 'a'));
        const std::jthread writer([&](const std::stop_token& stop) {
            QFile file(path);
            file.open(QIODevice::ReadWrite | QIODevice::Unbuffered);
            while (!stop.stop_requested() && file.seek(0) && file.write("b") == 1)
                QThread::usleep(200);
        });
        const Reply reply = runBdeck({"submit", "--attach", "large", "--", "true"});
        COMPARE_STATUS(reply, 2);
        VERIFY_HAS(reply.err, "large changed during the upload");
        QCOMPARE(runBdeck({"show", "job1"}).status, 2);
    }

    void controlFileNamesAreNotReserved()
    {
        sandbox->write("home/project/job.sh", "mine\n");
        sandbox->write("home/project/stdout.log", "old");
        QDir::setCurrent("project");
        const Reply sent = runBdeck(
            {"submit", "--wait", "--attach", ".", "--", "bash", "-c",
             "cat job.sh; for name in record receipt job.json direct.sh .inputs; do echo 1 >$name; done"});
        COMPARE_STATUS(sent, 0);
        VERIFY_HAS(sent.err, QRegularExpression("Not attached.*stdout.log"));
        COMPARE_STATUS(runBdeck({"fetch", "job1", "../out"}), 0);
        QCOMPARE(runLocally("cd ../out && cat stdout.log record receipt job.json direct.sh .inputs"),
                 "mine\n1\n1\n1\n1\n1\n");

        // Another computer finds the job by its control files.
        QVERIFY(QDir(sandbox->path("data")).removeRecursively());
        QVERIFY(std::ranges::any_of(listJobs(), [](const QJsonValue& job) {
            return job["job"] == "job1" && job["state"] == "finished";
        }));
    }

    void fetchKeepsLinksAndModes()
    {
        const QString job =
            runScript("echo x >secret; chmod 600 secret; mkdir -m 700 private; echo y "
                      ">private/y; ln -s secret relative; "
                      "ln -s $PWD/secret private/absolute; ln -s /etc/passwd system; ln -s " +
                          makeWritableDirectory("scratch") + " linked; echo z >linked/z; ln -s " +
                          sandbox->path("scratch/z") + " file",
                      attachAnything());
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        COMPARE_STATUS(runBdeck({"destroy", job, "--yes"}), 0);
        QVERIFY(QDir(sandbox->path("scratch")).removeRecursively());
        QCOMPARE(runLocally("cd out; stat -c %a secret private; readlink relative private/absolute system; "
                            "cat linked/z file"),
                 "600\n700\nsecret\n../secret\n/etc/passwd\nz\nz\n");
    }

    void cleanRequiresCompleteFetch()
    {
        const QString job =
            runScript("mkdir a; echo 1 >a/b; echo 2 >c; touch -r input time; printf IN >input; "
                      "touch -r time input",
                      attachAnything());
        sandbox->write("home/out/a", "a file");
        const Reply blocked = runBdeck({"fetch", job, "out"});
        COMPARE_STATUS(blocked, 1);
        VERIFY_HAS(blocked.err, "a/b: a local file");
        QCOMPARE(sandbox->read("home/out/c") + sandbox->read("home/out/input"), "2\nIN");
        QVERIFY(!wouldBeCleaned(job));
        COMPARE_STATUS(runBdeck({"fetch", job, "complete"}), 0);
        QVERIFY(wouldBeCleaned(job));

        const QString enter = "cd " + showJob(job)["folder"].toString() + "; ";
        COMPARE_STATUS(
            runOnCluster(enter + "touch -r c .batchdeck/time; echo 3 >c; touch -r .batchdeck/time c"), 0);
        QVERIFY(!wouldBeCleaned(job));
        if (!isOnSlurm())
            return;
        // An unreadable directory makes clean skip only that job.
        const QString other = runScript("true");
        COMPARE_STATUS(runOnCluster(enter + "chmod 0 a"), 0);
        const Reply unreadable = runBdeck({"fetch", job, "partial"});
        COMPARE_STATUS(unreadable, 1);
        VERIFY_HAS(unreadable.err, "Permission denied");
        QVERIFY(!wouldBeCleaned(job) && wouldBeCleaned(other));
        COMPARE_STATUS(runOnCluster(enter + "chmod 700 a"), 0);
    }

    void fetchReportsFileModifiedDuringTransfer()
    {
        const QString job = submit(attachAnything() +
                                   QStringList{"--", "python3", "-c",
                                               "import os, time\nfile = open('state', 'wb', "
                                               "0)\nfile.write(bytes(64 << 20))\nprint('ready')\n"
                                               "while os.path.isdir('" +
                                                   sandbox->path("run") +
                                                   "'): file.seek(0), file.write(b'x'), time.sleep(0.001)"});
        QVERIFY(waitUntil([&] { return runBdeck({"logs", job}).out == "ready\n"; }));
        const Reply reply = runBdeck({"fetch", job});
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "state: it changed during the transfer");
    }

    void fetchReportsFullDisk()
    {
        if (!isOnSlurm() || cluster::getProperty("user") != "labuser")
            QSKIP("It needs root, and runs once");
        const QString job = runScript("head -c 1000000 /dev/zero >large");
        const Reply reply =
            run({"unshare", "-m", "sh", "-c",
                 R"(mkdir small && mount -t tmpfs -o size=64k small small && "$0" fetch "$1" small)", BDECK,
                 job});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "No space left on device");
    }

    void fetchFindsAllOfWorkingDirectory()
    {
        if (!isOnSlurm())
            QSKIP("A working directory on this computer is not copied");
        const QString work = makeWritableDirectory("work");
        COMPARE_STATUS(
            cluster::shell(QString("cd %1; echo old >old; ln -s %2 results; echo old >results/old; "
                                   "echo moved >../moved; touch -d 2001-01-01 ../moved; mkdir "
                                   "../tree; echo old >../tree/leaf; sleep 3")
                               .arg(work, makeWritableDirectory("scratch"))),
            0);
        // Not polled before the fetch, and requeued once.
        const QString job = submit(
            {"--workdir", work, "--", "bash", "-c",
             QString("[ -e first ] || { echo 1 >first; sleep 600; }; echo r >.RData; mv ../moved ../tree .; "
                     "echo s >results/sum; mkdir -p 1/2/3/4/5; echo d >1/2/3/4/5/deep; touch ../done")});
        QVERIFY(waitUntil([&] { return sandbox->has("work/first"); }));
        COMPARE_STATUS(cluster::shell("id=$(squeue -h -o %i); scontrol requeuehold $id; sleep 4; "
                                      "scontrol update JobId=$id StartTime=now; scontrol release $id"),
                       0);
        QVERIFY(waitUntil([&] { return sandbox->has("done"); }));
        COMPARE_STATUS(runBdeck({"fetch", job, "out"}), 0);
        QCOMPARE(runLocally("cd out; find . ! -type d ! -name stderr.log | LC_ALL=C sort"),
                 "./.RData\n./1/2/3/4/5/deep\n./first\n./moved\n./results/sum\n./tree/leaf\n");
    }

    void fetchCoversEarlierRunsAndReportsConcurrentJobs()
    {
        if (!isOnSlurm())
            QSKIP("A working directory on this computer is not copied");
        const QString work = makeWritableDirectory("work");
        const QString script = "[ $0 = 1 -o -e ../fixed ] && echo $0 >out$0";
        const QString first =
            submitAndWait({"--workdir", work, "--range", "1:2", "--", "bash", "-c", script});
        QTest::qSleep(3000); // longer than the margin of an interval
        sandbox->write("fixed", {});
        COMPARE_STATUS(runBdeck({"rerun", first, "--failed", "--wait"}), 0);
        const Reply alone = runBdeck({"fetch", "job2", "out"});
        COMPARE_STATUS(alone, 0);
        QCOMPARE(sandbox->read("home/out/out1") + sandbox->read("home/out/out2"), "1\n2\n");
        QCOMPARE(alone.err, "");

        QVERIFY(QFile::link(work, sandbox->path("alias")));
        const QString waiting = submit(
            {"--workdir", work, "--", "bash", "-c", "touch own; " + sandbox->makeBarrierCommand("go")});
        QVERIFY(waitUntil([&] { return sandbox->has("work/own"); }));
        const QString other = runScript("touch foreign", {"--workdir", sandbox->path("alias")});
        sandbox->releaseBarrier("go");
        COMPARE_STATUS(runBdeck({"wait", waiting}), 0);
        VERIFY_HAS(runBdeck({"fetch", waiting}).err,
                   QRegularExpression("Another job \\(.*" + other + ".*written: .*foreign"));
    }

    void fetchReportsFilesModifiedAfterJob()
    {
        if (!isOnSlurm())
            QSKIP("A working directory on this computer is not copied");
        const QString work = makeWritableDirectory("work");
        const QString job = runScript("echo 1 >kept; echo 1 >result", {"--workdir", work});
        COMPARE_STATUS(cluster::shell("cd " + work + "; sleep 3; echo 2 >notes"), 0);
        const Reply unrelated = runBdeck({"fetch", job, "first"});
        COMPARE_STATUS(unrelated, 0);
        VERIFY_HAS(unrelated.err, "modified after the job ended: notes.");

        COMPARE_STATUS(cluster::shell("cd " + work + "; echo 2 >result"), 0);
        const Reply overwritten = runBdeck({"fetch", job, "second"});
        COMPARE_STATUS(overwritten, cluster::shell("stat -c %W " + work + "/result").out == "0\n" ? 0 : 1);
        VERIFY_HAS(overwritten.err, "result");
        QVERIFY(sandbox->has("home/second/kept") && !sandbox->has("home/second/result"));
    }

    void destroyRefusesDirectoryInUseThroughLink()
    {
        const QString first = runScript("echo x >data", attachAnything());
        const QString directory = showJob(first)["folder"].toString();
        QVERIFY(QFile::link(directory, sandbox->path("latest")));
        QVERIFY(QFile::link(directory + "/data", makeWritableDirectory("work") + "/input"));
        for (const QString& workdir : {sandbox->path("latest"), sandbox->path("work")}) {
            const QString user =
                submit({"--workdir", workdir, "--", "sh", "-c", sandbox->makeBarrierCommand("never")});
            const Reply reply = runBdeck({"destroy", first, "--yes"});
            COMPARE_STATUS(reply, 1);
            VERIFY_HAS(reply.err, user + " uses its directory");
            COMPARE_STATUS(runBdeck({"destroy", user, "--yes"}), 0);
        }
        const QString user =
            submit({"--", "sh", "-c", "cd " + directory + " && " + sandbox->makeBarrierCommand("never")});
        COMPARE_STATUS(runBdeck({"destroy", first, "--yes"}), 1);
        COMPARE_STATUS(runBdeck({"destroy", first, user, "--yes"}), 0);
    }
};

QTEST_GUILESS_MAIN(TransfersTest)
#include "transfers_test.moc"
