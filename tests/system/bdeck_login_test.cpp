#include "core/shell_words.h"
#include "tests/support/cluster.h"

#include <QScopeGuard>

using namespace bd;
using namespace bd::test;

// How and how often bdeck prompts for credentials.
class BdeckLoginTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void concurrentCommandsShareOneLogin()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.host=otp"}});
        const Reply unattended = runBdeck({"jobs"});
        COMPARE_STATUS(unattended, 3);
        VERIFY_HAS(unattended.err, "SSH_ASKPASS");

        // More concurrent commands than the server's session limit per connection.
        const QStringList askpass = cluster::installAskpassScript(sandbox);
        const int loginsBefore = cluster::countLogins("otp");
        std::vector<Stream> programs;
        programs.reserve(14);
        for (int i = 0; i < 14; ++i)
            programs.push_back(startBdeck({"submit", "--", "true"}, askpass));
        for (Stream& program : programs)
            COMPARE_STATUS(waitForExit(program), 0);
        COMPARE_STATUS(runBdeck({"wait", "job1", "job14"}), 0);
        QCOMPARE(sandbox.read("asked").count('\n'), 2);
        QCOMPARE(cluster::countLogins("otp") - loginsBefore, 1);
        COMPARE_STATUS(run({"grep", "-rqa", cluster::getProperty("password"), sandbox.path("config"),
                            sandbox.path("data"), sandbox.path("home")}),
                       1);
    }

    void terminalPromptDoesNotEchoPassword()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.sshOptions = "UserKnownHostsFile " + sandbox.path("known_hosts"),
                                       .assignments = {"connection.host=password"}});
        Stream terminal = std::move(
            ChildProcess::start({"script", "-qec", joinShellArguments({BDECK, "jobs"}), "/dev/null"},
                                {"SHELL=/bin/sh"})
                .value());
        QByteArray screen;
        for (const auto& [question, answer] : {std::pair("Type yes", QString("yes")),
                                               std::pair("password:", cluster::getProperty("password"))}) {
            const char* awaited = question;
            QVERIFY2(waitUntil([&] { return !receiveSome(terminal.io, screen) || screen.contains(awaited); }),
                     screen);
            QByteArray line = answer.toUtf8() + '\n';
            sendSome(terminal.io, line);
        }
        const Reply reply = waitForExit(terminal);
        COMPARE_STATUS(reply, 0);
        VERIFY_HAS(screen, "SHA256:");
        QVERIFY(!(screen + reply.out).contains(cluster::getProperty("password").toUtf8()));
    }

    void killAtPromptSendsNoPassword()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox,
                             {.assignments = {"connection.host=password", "connection.transport=openssh"}});
        const QString askpass =
            sandbox.write("askpass", "#!/bin/sh\ntouch " + sandbox.path("asked").toUtf8() + '\n' +
                                         sandbox.makeBarrierCommand("never").toUtf8());
        const int attemptsBefore = cluster::countPasswordAttempts();
        const int endsBefore = cluster::countInLog("sshd-password.log", "Connection closed");
        {
            const Stream program = startBdeck({"jobs"}, {"SSH_ASKPASS=" + askpass});
            QVERIFY(waitUntil([&] { return sandbox.has("asked"); }));
        }
        QVERIFY(waitUntil(
            [&] { return cluster::countInLog("sshd-password.log", "Connection closed") > endsBefore; }));
        QCOMPARE(cluster::countPasswordAttempts(), attemptsBefore);
        COMPARE_STATUS(runBdeck({"jobs"}, cluster::installAskpassScript(sandbox)), 0);
    }

    void loginRejectionIsSharedBetweenProfiles()
    {
        const Sandbox sandbox;
        for (const char* name : {"a", "b", "c"}) {
            COMPARE_STATUS(
                runBdeck({"profile", "new", name, "scheduler.type=slurm", "connection.host=password",
                          "connection.ssh_config=" + cluster::path("ssh_config"),
                          QString("connection.setup=: ") + name}),
                0);
        }
        const int attemptsBefore = cluster::countPasswordAttempts();
        COMPARE_STATUS(
            runBdeck({"jobs"}, {"SSH_ASKPASS=" + sandbox.write("askpass", "#!/bin/sh\necho wrong")}), 3);
        QCOMPARE(cluster::countPasswordAttempts() - attemptsBefore, 1);
    }

    void pushApprovalMayTakeOneMinute()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.host=push"}});
        COMPARE_STATUS(
            runBdeck({"profile", "new", "libssh", "scheduler.type=slurm", "connection.host=push",
                      "connection.transport=ssh", "connection.ssh_config=" + sandbox.path("ssh_config")}),
            0);
        QFile::copy(sandbox.write("seconds", "61"), cluster::path("push-seconds"));
        const auto restore = qScopeGuard([] { QFile::remove(cluster::path("push-seconds")); });
        const QStringList askpass = cluster::installAskpassScript(sandbox);
        Stream other = startBdeck({"jobs", "-p", "libssh"}, askpass);
        COMPARE_STATUS(runBdeck({"jobs", "-p", "lab"}, askpass), 0);
        COMPARE_STATUS(waitForExit(other), 0);
        QCOMPARE(sandbox.read("asked").count("1. Push to your phone"), 2);
    }
};

QTEST_GUILESS_MAIN(BdeckLoginTest)
#include "bdeck_login_test.moc"
