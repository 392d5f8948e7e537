#include "backend/remote/connections.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

#include <QScopeGuard>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

using namespace bd;
using namespace bd::test;

// Every authentication method, on each SSH transport, against real servers.
class LoginTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Sandbox> m_sandbox;
    std::unique_ptr<Connections> m_connections;
    std::unique_ptr<cluster::ScriptedUser> m_user;
    ConnectionSettings m_settings;

    // Uses `options` followed by the test cluster's SSH configuration, without the test cluster's key unless
    // `withLabKey`.
    void configure(const QString& host, const QString& options = {}, bool withLabKey = true)
    {
        m_settings.host = host;
        m_settings.sshConfig = cluster::writeSshConfig(*m_sandbox, options);
        if (!withLabKey)
            m_sandbox->write("ssh_config",
                             m_sandbox->read("ssh_config")
                                 .replace(cluster::path("key").toUtf8(), m_sandbox->path("absent").toUtf8()));
    }
    Result<> logIn(bool isInteractive = true)
    {
        return m_connections->run(m_settings, {{{"true"}}}, {isInteractive ? m_user.get() : nullptr})
            .transform([](const auto&) {});
    }
    QString writeKnownHosts(const QByteArray& lines)
    {
        return "UserKnownHostsFile " + m_sandbox->write("known_hosts", lines) + '\n';
    }
    static QByteArray readPublicKey(const QString& path)
    {
        return run({"cut", "-d ", "-f1,2", path + ".pub"}).out;
    }
    static QByteArray formatKnownHostsPrefix(const QString& host)
    {
        return "[127.0.0.1]:" + cluster::getProperty("port." + host).toUtf8() + ' ';
    }
    Stream startAgent(const QStringList& keys)
    {
        Stream agent =
            std::move(ChildProcess::start({"ssh-agent", "-D", "-a", m_sandbox->path("agent")}).value());
        qputenv("SSH_AUTH_SOCK", m_sandbox->path("agent").toUtf8());
        waitOrFail([] { return run({"ssh-add", "-l"}).status == 1; });
        run(QStringList{"ssh-add"} + keys, cluster::installAskpassScript(*m_sandbox)
                                               << "SSH_ASKPASS_REQUIRE=force");
        return agent;
    }
    // Returns whether the login used the system's ssh.
    [[nodiscard]] bool isShared() const
    {
        return !QDir(m_sandbox->path("run/batchdeck")).entryList(QDir::System).isEmpty();
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("transport");
        QTest::newRow("automatic") << "";
        QTest::newRow("ssh") << "ssh";
        QTest::newRow("openssh") << "openssh";
    }
    void init()
    {
        QFETCH_GLOBAL(const QString, transport);
        m_sandbox = std::make_unique<Sandbox>();
        m_connections = std::make_unique<Connections>();
        m_user = std::make_unique<cluster::ScriptedUser>();
        m_settings = {.transport = transport};
    }
    void cleanup()
    {
        m_connections.reset();
        m_sandbox.reset();
    }

    void loginWithKeyFile_data()
    {
        QTest::addColumn<QString>("type");
        for (const char* type : {"ed25519", "ecdsa", "rsa"})
            QTest::newRow(type) << type;
    }
    void loginWithKeyFile()
    {
        QFETCH(const QString, type);
        configure("lab", {}, false);
        m_settings.identityFile = cluster::makeKey(*m_sandbox, "my key", "", {}, type);
        VERIFY_OK(logIn(false));
        QCOMPARE(isShared(), m_settings.transport == "openssh");
    }

    void loginWithEncryptedKey()
    {
        configure("lab", {}, false);
        m_settings.identityFile = cluster::makeKey(*m_sandbox, "key", "", "sesame");
        QCOMPARE(logIn(false).error().kind, Error::NeedsLogin);
        m_user->passphrase = "wrong";
        VERIFY_HAS(errorText(logIn()), "Incorrect passphrase for " + m_settings.identityFile);
        m_user->passphrase = "sesame";
        VERIFY_OK(logIn());
        QCOMPARE(m_user->prompts.size(), 2U);
    }

    void loginWithAgent()
    {
        const Stream agent = startAgent({cluster::makeKey(*m_sandbox, "key", "")});
        configure("lab", "IdentitiesOnly no", false);
        VERIFY_OK(logIn(false));
        QCOMPARE(isShared(), m_settings.transport == "openssh");
    }

    void loginWithEncryptedKeyAmongManyAgentKeys_data()
    {
        QTest::addColumn<QString>("only");
        QTest::newRow("IdentitiesOnly") << "yes";
        QTest::newRow("without") << "no";
    }
    void loginWithEncryptedKeyAmongManyAgentKeys()
    {
        QFETCH(const QString, only);
        QStringList keys;
        while (keys.size() < 8)
            keys << cluster::makeKey(*m_sandbox, QString("unrelated%1").arg(keys.size()), {});
        const Stream agent = startAgent(keys << cluster::makeKey(*m_sandbox, "key", "", "sesame"));
        configure("lab", "IdentityFile " + keys.last() + "\nIdentitiesOnly " + only, false);
        VERIFY_OK(logIn(false));
    }

    void loginWithUserCertificate()
    {
        const QString key = cluster::makeKey(*m_sandbox, "key", {});
        COMPARE_STATUS(run({"ssh-keygen", "-q", "-s", cluster::path("etc/authority"), "-I", "test", "-n",
                            cluster::getProperty("user"), key + ".pub"}),
                       0);
        QFile::rename(key + "-cert.pub", m_sandbox->path("elsewhere.pub"));
        configure("lab", "IdentityFile " + key + "\nCertificateFile " + m_sandbox->path("elsewhere.pub"),
                  false);
        VERIFY_OK(logIn(false));
    }

    void loginWithKerberos()
    {
#ifdef __SANITIZE_ADDRESS__
        const __lsan::ScopedDisabler leaks; // libssh 0.10 never frees a session's GSSAPI context
#endif
        const auto restore = qScopeGuard([] { qunsetenv("KRB5_CONFIG"), qunsetenv("KRB5CCNAME"); });
        qputenv("KRB5_CONFIG", cluster::path("etc/krb5.conf").toUtf8());
        qputenv("KRB5CCNAME", "FILE:" + m_sandbox->path("tickets").toUtf8());
        configure("kerberos", "GSSAPIAuthentication yes", false);
        VERIFY_HAS(errorText(logIn()), "kinit");
        COMPARE_STATUS(run({"kinit", "-k", "-t", cluster::path("user.keytab"), cluster::getProperty("user")}),
                       0);
        VERIFY_OK(logIn());
    }

    void loginWithInteractivePrompts_data()
    {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("jump");
        QTest::addColumn<int>("count");
        QTest::newRow("password") << "password"
                                  << "" << 1;
        QTest::newRow("password and code") << "otp"
                                           << "" << 2;
        QTest::newRow("key and code") << "key-and-code"
                                      << "" << 1;
        QTest::newRow("menu") << "push"
                              << "" << 2;
        QTest::newRow("gateway with a code") << "lab"
                                             << "otp-gateway" << 2;
        QTest::newRow("codes at two of three hops") << "otp"
                                                    << "gateway,otp-gateway" << 4;
    }
    void loginWithInteractivePrompts()
    {
        QFETCH(const QString, host);
        QFETCH(const QString, jump);
        configure(host);
        m_settings.jump = jump;
        const int attemptsBefore = cluster::countPasswordAttempts();
        VERIFY_HAS(errorText(logIn(false)),
                   jump.isEmpty() ? "to " + host + " needs a password" : "the jump host otp-gateway needs");
        QCOMPARE(cluster::countPasswordAttempts(), attemptsBefore);

        VERIFY_OK(logIn());
        VERIFY_OK(logIn(false));
        QTEST(int(m_user->prompts.size()), "count");
        QCOMPARE(isShared(), m_settings.transport != "ssh");
        if (host == "push")
            VERIFY_HAS(m_user->prompts.back().text, "1. Push to your phone");
    }

    void wrongPasswordIsSentOnceAndCancelSendsNone_data()
    {
        QTest::addColumn<QString>("host");
        QTest::newRow("password") << "password";
        QTest::newRow("questions") << "otp";
    }
    void wrongPasswordIsSentOnceAndCancelSendsNone()
    {
        QFETCH(const QString, host);
        configure(host);
        const int attemptsBefore = cluster::countPasswordAttempts();
        m_user->password = "wrong";
        VERIFY_HAS(errorText(logIn()), "was refused");
        const int connectionsBefore = cluster::countInLog("sshd-" + host + ".log", "Connection from");
        VERIFY_HAS(errorText(logIn(false)), "was refused");
        QCOMPARE(cluster::countInLog("sshd-" + host + ".log", "Connection from"), connectionsBefore);

        m_user->cancels = true;
        VERIFY_HAS(errorText(logIn()), "cancelled");
        m_user->cancels = false;
        m_user->password = cluster::getProperty("password");
        VERIFY_OK(logIn());
        QCOMPARE(cluster::countPasswordAttempts() - attemptsBefore, 2);
    }

    void configParsingMatchesOpenSsh()
    {
        m_sandbox->write("first", "");
        m_sandbox->write("second",
                         "Match originalhost deep\n Port " + cluster::getProperty("port.lab").toUtf8() +
                             "\n ProxyJump middle\nHost middle\n Port " +
                             cluster::getProperty("port.gateway").toUtf8() + "\n ProxyJump gateway\n");
        configure("deep", "Include " + m_sandbox->path("first") + ' ' + m_sandbox->path("second") +
                              "\nRemoteCommand false\nRequestTTY force");
        const int before = cluster::countLogins("gateway");
        VERIFY_OK(logIn(false));
        QCOMPARE(cluster::countLogins("gateway") - before, 2);
    }

    void cipherListFollowsConfig()
    {
        configure("lab", "Ciphers aes128-cbc");
        VERIFY_HAS(logIn().error_or(Error()).raw, "no matching cipher");
    }

    void loginWithProxyCommand()
    {
        configure("lab",
                  "Host lab\n ProxyCommand ssh -F " + cluster::path("ssh_config") + " -W %h:%p gateway");
        const int before = cluster::countLogins("gateway");
        VERIFY_OK(logIn(false));
        QCOMPARE(cluster::countLogins("gateway") - before, 1);
    }

    void proxyCommandPromptsUnderOwnName()
    {
        configure("lab",
                  "Host lab\n ProxyCommand ssh -F " + cluster::path("ssh_config") + " -W %h:%p otp-gateway");
        const int attemptsBefore = cluster::countPasswordAttempts();
        QCOMPARE(logIn(false).error().kind, Error::NeedsLogin);
        VERIFY_OK(logIn());
        QCOMPARE(cluster::countPasswordAttempts() - attemptsBefore, 1);
        QCOMPARE(m_user->prompts.front().kind, Prompt::Secret);
        VERIFY_HAS(m_user->prompts.front().text, cluster::getProperty("user") + '@');
    }

    void keyPathExpandsVariables()
    {
        cluster::makeKey(*m_sandbox, "home/key", "");
        configure("lab", "IdentityFile ${HOME}/key", false);
        VERIFY_OK(logIn(false));
    }

    void loginErrorsReportHopAndCause()
    {
        Relay closed(1);
        configure("lab", closed.sshOptions("dead") + "Host unlisted\n Port 1");
        m_settings.jump = "dead";
        VERIFY_HAS(errorText(logIn()), "Cannot reach the jump host dead");
        m_settings.jump = "gateway";
        m_settings.host = "unlisted";
        VERIFY_HAS(errorText(logIn()), "Cannot reach unlisted");
        m_settings.jump.clear();
        VERIFY_HAS(errorText(logIn()), "Connection refused");

        configure("lab", {}, false);
        m_settings.identityFile = m_sandbox->path("missing");
        VERIFY_HAS(errorText(logIn()), "missing does not exist");
        m_settings.identityFile = cluster::makeKey(*m_sandbox, "stranger", {});
        VERIFY_HAS(errorText(logIn()), "None of your keys was accepted by lab");
        configure("lab", "NoSuchOption 1");
        VERIFY_HAS(errorText(logIn()), "nosuchoption");
    }

    void unknownHostKeyIsShownAndSaved()
    {
        configure("lab", writeKnownHosts(m_settings.transport == "openssh" ? "" : "# no line break") +
                             "HashKnownHosts yes");
        VERIFY_HAS(errorText(logIn(false)), "not known yet");
        m_user->acceptsHostKeys = false;
        VERIFY_HAS(errorText(logIn()), "cancelled");
        QVERIFY(!m_sandbox->read("known_hosts").contains("ssh-"));

        m_user->acceptsHostKeys = true;
        VERIFY_OK(logIn());
        VERIFY_HAS(m_user->prompts.back().text,
                   run({"ssh-keygen", "-lf", cluster::path("etc/host_key.pub")}).out.split(' ').at(1));
        COMPARE_STATUS(run({"ssh", "-F", m_settings.sshConfig, "-o", "BatchMode=yes", "lab", "true"}), 0);
        QVERIFY(!m_sandbox->read("known_hosts").contains("127.0.0.1"));
    }

    void changedOrRevokedHostKeyGetsNoCredentials()
    {
        const QByteArray real =
            formatKnownHostsPrefix("password") + readPublicKey(cluster::path("etc/host_key"));
        const int attemptsBefore = cluster::countPasswordAttempts();
        configure("password", writeKnownHosts(formatKnownHostsPrefix("password") +
                                              readPublicKey(cluster::makeKey(*m_sandbox, "other", {}))) +
                                  "StrictHostKeyChecking no");
        VERIFY_HAS(errorText(logIn()), "has changed");
        VERIFY_HAS(errorText(logIn()), "ssh-keygen -R");
        configure("password",
                  writeKnownHosts(real + "@revoked * " + readPublicKey(cluster::path("etc/host_key"))));
        VERIFY_HAS(errorText(logIn()), "revoked");
        QVERIFY(m_user->prompts.empty());
        QCOMPARE(cluster::countPasswordAttempts(), attemptsBefore);
    }

    void hostIsKnownByOtherKeyTypeOrAuthority_data()
    {
        QTest::addColumn<QByteArray>("line");
        QTest::newRow("ecdsa") << formatKnownHostsPrefix("lab") +
                                      readPublicKey(cluster::path("etc/host_key_ecdsa"));
        QTest::newRow("authority") << "@cert-authority * " + readPublicKey(cluster::path("etc/authority"));
    }
    void hostIsKnownByOtherKeyTypeOrAuthority()
    {
        QFETCH(const QByteArray, line);
        configure("lab", writeKnownHosts(line));
        VERIFY_OK(logIn(false));
    }

    void existingSharedConnectionIsReused()
    {
        if (m_settings.transport == "ssh")
            QSKIP("libssh was asked for");
        configure("otp", "ControlMaster auto\nControlPath " + m_sandbox->path("run/batchdeck/%%own-%p"));
        QDir().mkdir(m_sandbox->path("run/batchdeck"),
                     QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        COMPARE_STATUS(run({"ssh", "-F", m_settings.sshConfig, "-o", "ControlPersist=600", "otp", "true"},
                           cluster::installAskpassScript(*m_sandbox) << "SSH_ASKPASS_REQUIRE=force"),
                       0);
        VERIFY_OK(logIn(false));
    }

    void stopAbortsLoginToUnresponsiveHost()
    {
        Relay stalledRelay(cluster::getProperty("port.lab").toInt());
        stalledRelay.setRoundTripTime(Seconds(1000));
        configure("lab", stalledRelay.sshOptions("lab") + " ConnectTimeout 1000");
        const std::jthread login([this](const std::stop_token& stop) {
            QCOMPARE(m_connections->shell(m_settings, {nullptr, stop}).error().kind, Error::Stopped);
        });
        QVERIFY(waitUntil([&] { return stalledRelay.connections() == 1; }));
    }
};

QTEST_GUILESS_MAIN(LoginTest)
#include "login_test.moc"
