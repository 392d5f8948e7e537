#include "backend/platform/child_process.h"
#include "core/shell_words.h"
#include "tests/support/sandbox.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

// The command line's contract, on the local profile.
class BdeckTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void failedWriteToStandardOutputFailsCommand()
    {
        const Sandbox sandbox;
        const QString job = submitAndWait({"--", "echo", "text"});
        for (const QString arguments :
             {"outputs job1 --csv", "logs job1", "jobs", "jobs --watch", "--help", "submit -- true"}) {
            const Reply reply = run({"sh", "-c", "\"$0\" " + arguments + " >/dev/full", BDECK});
            COMPARE_STATUS(reply, 1);
            VERIFY_HAS(reply.err, "No space left on device");
        }
        QCOMPARE(job, "job1");
    }

    void terminalGetsNoEscapeSequences()
    {
        const Sandbox sandbox;
        submitAndWait(
            {"--name", "a\x1b]0;title\x07", "--", "printf", R"(\033[31mred\033]52;c;eA==\007\302\233)"});
        const auto runOnTerminal = [](const QString& arguments) {
            return run({"script", "-qec", BDECK " " + arguments, "/dev/null"}).out;
        };
        for (const char* arguments :
             {"jobs --csv", "outputs job1 --csv", "outputs job1 --json", "logs job1"}) {
            const QByteArray terminalOutput = runOnTerminal(arguments);
            QVERIFY2(terminalOutput.contains(']') && !terminalOutput.contains("\x1b]") &&
                         !terminalOutput.contains("\xc2\x9b"),
                     arguments);
        }
        VERIFY_HAS(runOnTerminal("logs job1"), "\x1b[31mred");
        VERIFY_HAS(runBdeck({"outputs", "job1", "--csv"}).out, "\x1b]52");
    }

    void unknownPlaceholdersAreRefused()
    {
        const Sandbox sandbox;
        sandbox.write("home/params.csv", "0.1\n");
        const auto getStatus = [](const QStringList& command) {
            return runBdeck(QStringList{"submit", "--dry-run", "--each", "params.csv", "--"} + command)
                .status;
        };
        for (const QStringList& command : QList<QStringList>{{"echo", "{rate}"},
                                                             {"echo", "{1}"},
                                                             {"cp", "{}", "{.}.bak"},
                                                             {"echo", "{/}"},
                                                             {"echo", "{learning rate}"},
                                                             {"echo", "{rate:.2f}"},
                                                             {"sh", "-c", "echo {rate}"},
                                                             {"python3", "f.py", "--rate={rate}"}})
            QVERIFY2(getStatus(command) == 2, qPrintable(command.join(' ')));
        for (const QStringList& command :
             QList<QStringList>{{"awk", "{print}"},
                                {"grep", "-E", "[0-9]{3}"},
                                {"python3", "-c", "x = 1; print(f'{x}')"},
                                {"sh", "-c", "echo ${HOME} {x} \"$BATCHDECK_INPUT\""},
                                {"train", "{}", "ckpt_{epoch}"}})
            QVERIFY2(getStatus(command) == 0, qPrintable(command.join(' ')));
    }

    void profilesAreCreatedEditedListedAndDeleted()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "new", "campus", "connection.host=login.invalid",
                                 "scheduler.type=slurm", "job.queue=a"}),
                       0);
        COMPARE_STATUS(runBdeck({"profile", "set", "campus", "job.time_limit=150",
                                 "job.queue=", "job.environment=A=1 'B=x y'"}),
                       0);
        QCOMPARE(QJsonDocument::fromJson(runBdeck({"profile", "show", "campus", "--json"}).out),
                 QJsonDocument::fromJson(
                     R"({"format": 1, "name": "campus", "connection": {"host": "login.invalid"},
                     "scheduler": {"type": "slurm"}, "job": {"time_limit": "2h30m", "environment": {"A": "1", "B": "x y"}}})"));
        COMPARE_STATUS(runBdeck({"profile", "default", "campus"}), 0);
        VERIFY_HAS(runBdeck({"profile", "list"}).out, "campus (default)");
        VERIFY_HAS(runBdeck({"submit", "--dry-run", "--", "true"}).out, "#SBATCH --time=0-02:30:00");
        COMPARE_STATUS(runBdeck({"profile", "delete", "campus"}), 2);
        COMPARE_STATUS(runBdeck({"profile", "delete", "campus", "--yes"}), 0);
        QCOMPARE(runBdeck({"profile", "default"}).out, "local\n");
    }

    void invalidInputIsRejected_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("frobnicate") << "does not accept the argument “frobnicate”";
        QTest::newRow("jobs --frob") << "no option “--frob”";
        QTest::newRow("jobs --state busy") << "The states are";
        QTest::newRow("submit") << "nothing to run";
        QTest::newRow("submit hostname") << "bdeck submit -- hostname";
        QTest::newRow("submit job.yaml") << "bdeck submit --file job.yaml";
        QTest::newRow("sumbit") << "Did you mean submit?";
        QTest::newRow("submit --tiem=1h -- true") << "Did you mean --time?";
        QTest::newRow("profile set local job.python=/$USER/python|tee") << "Shell syntax is not supported";
        QTest::newRow("submit -p nowhere -- true") << "no profile “nowhere”";
        QTest::newRow("submit -p old -- true") << "Line 2, schedular";
        QTest::newRow("submit --time 1:30 -- true") << "hours or minutes";
        QTest::newRow("submit --env 1x -- true") << "NAME=value";
        QTest::newRow("show job99") << "no job “job99”";
        QTest::newRow("cancel 1") << "specify its profile with -p";
        QTest::newRow("profile new ../x scheduler.type=direct") << "not a profile name";
        QTest::newRow("profile new x") << "needs a scheduler";
        QTest::newRow("profile new old scheduler.type=direct") << "already exists";
        QTest::newRow("profile set old job.queue=a") << "is broken";
        QTest::newRow("profile set local job.timelimit=1h") << "Did you mean job.time_limit?";
    }
    void invalidInputIsRejected()
    {
        QFETCH(const QString, cause);
        const Sandbox sandbox;
        const QByteArray broken = "name: old\nschedular: {type: slurm}\n";
        sandbox.write("config/batchdeck/profiles/old.yaml", broken);
        const Reply reply = runBdeck(QString(QTest::currentDataTag()).split(' '));
        COMPARE_STATUS(reply, 2);
        VERIFY_HAS(reply.err, cause);
        QCOMPARE(reply.out, "");
        QCOMPARE(sandbox.read("config/batchdeck/profiles/old.yaml"), broken);
        VERIFY_HAS(runBdeck({"profile", "list"}).out, "broken");
        QVERIFY(listJobs().isEmpty());
    }

    void jobOutcomeIsReportedOnlyByWait()
    {
        const Sandbox sandbox;
        const Reply submitted =
            runBdeck({"submit", "--name", "a\x1b[2J", "--", "sh", "-c", "echo out; echo err >&2; exit 3"});
        QCOMPARE(submitted.out, "job1\n");
        COMPARE_STATUS(runBdeck({"wait", "job1"}), 1);
        const Reply logs = runBdeck({"logs", "job1"});
        QCOMPARE(std::tie(logs.status, logs.out, logs.err), std::tuple(0, "out\n", "err\n"));
        QCOMPARE(QJsonDocument::fromJson(runBdeck({"logs", "job1", "--json"}).out)["stderr"], "err\n");

        QJsonObject job = showJob("job1");
        QCOMPARE(job.take("history").toArray().last().toObject()["state"], "failed");
        for (const char* key :
             {"job", "id", "profile", "name", "user", "state", "native_state", "exit_code", "note", "folder"})
            QVERIFY2(!job[key].isNull() && job.contains(key), key);
        QCOMPARE(job["exit_code"], 3);
        QCOMPARE(job["tasks"], (QJsonObject{{"total", 1}, {"finished", 0}, {"failed", 1}, {"running", 0}}));
        QCOMPARE(listJobs(), QJsonArray{job});
        QVERIFY(listJobs({"--state", "finished"}).isEmpty());
        QVERIFY(!runBdeck({"jobs"}).out.contains('\x1b'));
        QCOMPARE(QFile::permissions(job["folder"].toString()) & 0x77, 0);
        VERIFY_HAS(runBdeck({"cancel", "job1"}).err, "already ended");
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--", "true"}), 0);
    }

    void waitShowsProgressOnlyOnTerminal()
    {
        const Sandbox sandbox;
        const QString job = submit({"--range", "1:2", "--", "sh", "-c",
                                    "echo $BATCHDECK_TASK; [ $BATCHDECK_TASK = 1 ] && exit; " +
                                        sandbox.makeBarrierCommand("go") + "; exit 1"});
        Stream terminal =
            std::move(ChildProcess::start({"script", "-qefc", joinShellArguments({BDECK, "wait", job}),
                                           sandbox.path("screen")})
                          .value());
        Stream piped = startBdeck({"wait", job});
        QVERIFY(
            waitUntil([&] { return sandbox.read("screen").contains("1 running, 1 of 2 tasks finished"); }));
        sandbox.releaseBarrier("go");
        VERIFY_HAS(waitForExit(terminal).out, "bdeck rerun job1 --failed");
        const Reply quiet = waitForExit(piped);
        QCOMPARE(quiet.err + quiet.out, "job1 failed: 1 of 2 tasks failed. Task 2: Exited with code 1\n");
        QCOMPARE(runBdeck({"logs", job, "--tail", "1"}).out, "2\n");
        QCOMPARE(runBdeck({"logs", job, "--tail", "9"}).out, "1\n2\n");
    }

    void flagsApplyEquallyToDraftsAndJobFiles()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "set", "local", "job.setup=exit 3"}), 0);
        sandbox.write("home/out/here", {});
        const QString file = sandbox.write("elsewhere/job.yaml", "command: [ls]");
        const QString draft = submit({"--draft", "--file", file, "--workdir", "out", "--setup", ""});
        COMPARE_STATUS(runBdeck({"release", draft}), 0);
        COMPARE_STATUS(runBdeck({"wait", draft}), 0);
        QCOMPARE(getOutputs(draft), QJsonArray{"here\n"});
        VERIFY_HAS(runBdeck({"fetch", draft, file}).err, "is a file");
        VERIFY_HAS(
            runBdeck({"submit", "--attach", sandbox.write("out", {}), "--attach", "out", "--", "true"}).err,
            "would both be");
    }

    void argumentsAndVariablesArriveUnchanged()
    {
        const Sandbox sandbox;
        const QStringList arguments{"a b",    "'",  "\"",         "$(touch x)", "Привет", "",
                                    "--json", "--", "l1\n    l2", "[a,b]",      "%1",     "\\"};
        const QString value = "[x, y] $HOME 'z'\n\"";
        const QString job = submit(QStringList{"--wait", "--env", "V=" + value, "--", "sh", "-c",
                                               R"(printf '%s\0' "$V" "$@")", "sh"} +
                                   arguments);
        QCOMPARE(QString::fromUtf8(runBdeck({"logs", job}).out.chopped(1)).split(QChar(0)),
                 QStringList{value} + arguments);
    }

    void localJobInheritsWorkingDirectoryAndPath()
    {
        const Sandbox sandbox;
        sandbox.write("home/.bash_profile", "PATH=/usr/bin:/bin; cd /; echo banner");
        sandbox.write("home/.bash_logout", "echo goodbye");
        sandbox.write("venv/tool", "#!/bin/sh\npwd");
        sandbox.write("home/sub/x", {});
        const QStringList path{"PATH=" + sandbox.path("venv") + ":/usr/bin:/bin"};
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--", "tool"}, path), 0);
        COMPARE_STATUS(runBdeck({"submit", "--wait", "--workdir", "sub", "--", "tool"}, path), 0);
        QCOMPARE(runBdeck({"logs", "job1"}).out, sandbox.path("home\n"));
        QCOMPARE(runBdeck({"logs", "job2"}).out, sandbox.path("home/sub\n"));
        QCOMPARE(runBdeck({"logs", "job1", "--scheduler"}).out, "banner\n");
    }

    void setupFailureFailsJobBeforeCommand_data()
    {
        QTest::addColumn<QStringList>("options");
        QTest::newRow("first line") << QStringList{"--setup", "false\ntrue"};
        QTest::newRow("syntax") << QStringList{"--setup", "if ("};
        QTest::newRow("exit 0") << QStringList{"--setup", "exit 0"};
        QTest::newRow("module") << QStringList{"--module", "no/such"};
        QTest::newRow("folder") << QStringList{"--workdir", "/no/such"};
    }
    void setupFailureFailsJobBeforeCommand()
    {
        QFETCH(const QStringList, options);
        const Sandbox sandbox;
        const Reply reply = runBdeck(QStringList{"submit", "--wait"} + options +
                                     QStringList{"--", "touch", sandbox.path("ran")});
        COMPARE_STATUS(reply, 1);
        VERIFY_HAS(reply.err, "set-up failed");
        QVERIFY(!sandbox.has("ran"));
    }

    void setupMaySourceFileWithFailingLines()
    {
        const Sandbox sandbox;
        const QString file = sandbox.write("activate", "false\nf() { false; export V=set; }\n");
        const QString job = submit({"--wait", "--setup", ". " + file + "\nf", "--", "printenv", "V"});
        QCOMPARE(runBdeck({"logs", job}).out, "set\n");
    }

    void followPrintsLargeLogOnceAndExitsWithJob()
    {
        const Sandbox sandbox;
        const QString job =
            submit({"--", "sh", "-c", "echo first; " + sandbox.makeBarrierCommand("go") + "; seq 3000000"});
        Stream follower = startBdeck({"logs", "-f", job});
        QByteArray first;
        QVERIFY(waitUntil([&] { return receiveSome(follower.io, first) && first == "first\n"; }));
        sandbox.releaseBarrier("go");
        const Reply followerReply = waitForExit(follower);
        QCOMPARE(followerReply.status, 0);
        QVERIFY(followerReply.out == run({"seq", "3000000"}).out);
    }

    void storeSupportsTwentyProcesses()
    {
        const Sandbox sandbox;
        std::vector<Stream> programs;
        programs.reserve(20);
        for (int i = 0; i < 20; ++i)
            programs.push_back(startBdeck(
                {"submit", "--wait", "--", "sh", "-c", "echo $BATCHDECK_JOB >>" + sandbox.path("runs")}));
        QStringList labels;
        for (Stream& program : programs) {
            const Reply reply = waitForExit(program);
            COMPARE_STATUS(reply, 0);
            labels << QString::fromUtf8(reply.out).trimmed();
        }
        QStringList runs = QString::fromUtf8(sandbox.read("runs")).split('\n', Qt::SkipEmptyParts);
        runs.sort();
        labels.sort();
        QCOMPARE(runs, labels);
        QCOMPARE(labels.removeDuplicates(), 0);
        QCOMPARE(listJobs({"--state", "finished"}).size(), 20);
    }
};

QTEST_GUILESS_MAIN(BdeckTest)
#include "bdeck_test.moc"
