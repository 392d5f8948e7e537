#include "backend/formats/job_file.h"
#include "backend/launch/submit.h"
#include "backend/store/database.h"
#include "backend/tracking/poll/job_discovery.h"
#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

// Files written by each release, for a user whose home directory was /home/researcher.
class StoredFormatsTest : public QObject {
    Q_OBJECT

    static QString getSamplePath(const QString& name)
    {
        QFETCH_GLOBAL(const QString, release);
        return SOURCE_DIR "/tests/system/stored/" + release + '/' + name;
    }

    static Reply runSql(const QString& sql)
    {
        return run(
            {"python3", "-c",
             QString("import sqlite3, sys\ndatabase = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
                     "print(*database.execute(sys.argv[2]))"),
             Backend().jobs.path(), sql});
    }

    static void installSample(const Sandbox& sandbox)
    {
        const Backend backend;
        QDir().mkpath(backend.jobs.directory());
        COMPARE_STATUS(run({"cp", "-r", getSamplePath("folders"), sandbox.path("home/batchdeck")}), 0);
        const QString load = "import os, sqlite3, sys\nsqlite3.connect(sys.argv[2]).executescript("
                             "open(sys.argv[1]).read().replace('/home/researcher', os.environ['HOME']))";
        COMPARE_STATUS(run({"python3", "-c", load, getSamplePath("jobs.sql"), backend.jobs.path()}), 0);
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("release");
        for (const QString& release :
             QDir(SOURCE_DIR "/tests/system/stored").entryList(QDir::Dirs | QDir::NoDotAndDotDot))
            QTest::newRow(qPrintable(release)) << release;
    }

    void profileLoadsCompletely()
    {
        const Sandbox sandbox;
        const Backend backend;
        QDir().mkpath(backend.profiles.directory());
        QVERIFY(QFile::copy(getSamplePath("campus.yaml"), backend.profiles.directory() + "/campus.yaml"));
        const auto stored = backend.profiles.find("campus");
        VERIFY_OK(stored->profile);
        QCOMPARE(stored->warning(), "");
        QCOMPARE(stored->profile->connection.port, 2222);
        QCOMPARE(stored->profile->job.timeLimit, Seconds(7200));
        QCOMPARE(stored->profile->task.gpuCount(), 1);
    }

    void jobFileLoadsCompletely()
    {
        const auto request = readJobFile(getSamplePath("job.yaml"));
        VERIFY_OK(request);
        QCOMPARE(request->command.last(), "{rate}");
        QCOMPARE(request->parameters, QStringList{"rate=0.1,0.2"});
        QCOMPARE(request->fieldOverrides.size(), 4);
        QVERIFY(request->hold);
    }

    void jobDirectoryIsSelfDescribing()
    {
        const Sandbox sandbox;
        Backend backend;
        COMPARE_STATUS(run({"cp", "-r", getSamplePath("folders"), sandbox.path("home/batchdeck")}), 0);
        const Site site = Site::of(makeBuiltInProfile());
        auto jobs = readJobDirectories(backend, site, findRecentJobs(backend, site, {}).directories, {});
        VERIFY_OK(jobs);
        QCOMPARE(jobs->size(), 3U);
        const Job pool = std::ranges::max(*jobs, {}, &Job::directory);
        QCOMPARE(pool.kind, JobKind::Pool);
        QCOMPARE(pool.status.array.total, 3);
        QCOMPARE(parseStoredRequest(pool)->function, "f.py");
    }

    void jobStoreLoadsCompletely()
    {
        const Sandbox sandbox;
        installSample(sandbox);
        QCOMPARE(showJob("job1")["exit_code"], 3);
        QCOMPARE(runBdeck({"logs", "job1"}).out, "out\n");
        QCOMPARE(getOutputs("job2"), (QJsonArray{"1\n", "2\n"}));
        QCOMPARE(showJob("job3")["tasks"], makeTaskCounts(3, 3, 0));
        QCOMPARE(getOutputs("job3"), (QJsonArray{1, 4, 9}));
        COMPARE_STATUS(runBdeck({"release", "job4"}), 0);
        COMPARE_STATUS(runBdeck({"wait", "job4"}), 0);
        QCOMPARE(getOutputs("job4"), QJsonArray{"later\n"});
        QCOMPARE(submitAndWait({"--", "true"}), "job5");
        QCOMPARE(runSql("PRAGMA user_version").out, QString("(%1,)\n").arg(Transaction::getSchemaVersion()));
    }

    void killedMigrationLeavesStoreUnchanged()
    {
        const Sandbox sandbox;
        installSample(sandbox);
        // This stalls the migration after its first statements, and makes it spill pages into the file.
        COMPARE_STATUS(
            runSql("CREATE TRIGGER stall AFTER UPDATE ON jobs BEGIN "
                   "INSERT INTO events VALUES (0, 0, '', zeroblob(8000000)); SELECT count(*) FROM "
                   "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n); END"),
            0);
        const QByteArray before = runSql("SELECT * FROM jobs").out;
        Stream migration = startBdeck({"show", "job1"});
        QVERIFY(waitUntil([] { return QFileInfo(Backend().jobs.path()).size() > 4'000'000; }));
        ChildProcess::of(migration).killWithDescendants();
        waitForExit(migration);
        QCOMPARE(runSql("PRAGMA user_version").out, "(1,)\n");
        QCOMPARE(runSql("SELECT * FROM jobs").out, before);

        COMPARE_STATUS(runSql("DROP TRIGGER stall"), 0);
        QCOMPARE(getOutputs("job3"), (QJsonArray{1, 4, 9}));
    }

    void storedJobCanBeFetchedAndRerun()
    {
        const Sandbox sandbox;
        installSample(sandbox);
        COMPARE_STATUS(runBdeck({"fetch", "job1", "out"}), 0);
        QCOMPARE(QDir("out").entryList(QDir::Files | QDir::Hidden),
                 (QStringList{"stderr.log", "stdout.log"}));
        VERIFY_HAS(runBdeck({"clean", "--older-than", "0", "--dry-run"}).err, "Selected: job1 (");

        // Simulates a failure of its second task.
        const QString journal =
            "home/batchdeck/" + showJob("job2")["folder"].toString().section('/', -1) + "/.batchdeck/journal";
        sandbox.write(journal, sandbox.read(journal).replace(" 2 1 running finished", " 2 1 running failed"));
        COMPARE_STATUS(
            runSql("UPDATE jobs SET state = 'failed', array_finished = 1, array_failed = 1 WHERE number = 2"),
            0);
        const Reply rerun = runBdeck({"rerun", "job2", "--failed", "--wait"});
        COMPARE_STATUS(rerun, 0);
        VERIFY_HAS(rerun.err, "1 of 2");
        QCOMPARE(getOutputs("job5"), (QJsonArray{"1\n", "2\n"}));
    }

    void jobRunningDuringUpgradeGetsOutcome()
    {
        const Sandbox sandbox;
        installSample(sandbox);
        COMPARE_STATUS(
            runSql("UPDATE jobs SET state = 'running', exit_code = NULL, ended = 0, record_lines = 2, "
                   "missing_since = 1 WHERE number = 1"),
            0);
        COMPARE_STATUS(runBdeck({"wait", "job1"}), 1);
        QCOMPARE(showJob("job1")["exit_code"], 3);
    }
};

QTEST_GUILESS_MAIN(StoredFormatsTest)
#include "stored_formats_test.moc"
