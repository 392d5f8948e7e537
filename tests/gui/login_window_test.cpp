#include "core/random_token.h"
#include "tests/support/cluster.h"
#include "tests/support/window_driver.h"

#include <QDBusConnection>
#include <QDBusConnectionInterface>

using namespace bd;
using namespace bd::test;

class LoginWindowTest : public QObject {
    Q_OBJECT

    static bool answerPrompt(WindowDriver& ui, const QString& question, const QString& text)
    {
        return ui.waitForText("loginQuestion", question) && ui.type("loginAnswer", text) &&
               ui.click("loginAccept");
    }
    static QByteArray listStoredPasswords()
    {
        return run({"secret-tool", "search", "--all", "server", "Batchdeck"}).out;
    }

    // The keychain library caches its connection, so all tests share one keyring.
    QTemporaryDir m_keyringHome;
    Stream m_keyring;

private Q_SLOTS:
    void initTestCase()
    {
        m_keyring = std::move(
            ChildProcess::start(
                {"sh", "-c",
                 "printf test | exec gnome-keyring-daemon --foreground --unlock --components=secrets"},
                {"HOME=" + m_keyringHome.path(), "XDG_DATA_HOME=" + m_keyringHome.path(),
                 "XDG_RUNTIME_DIR=" + m_keyringHome.path()})
                .value());
        QVERIFY(waitUntil([] {
            return QDBusConnection::sessionBus()
                .interface()
                ->isServiceRegistered("org.freedesktop.secrets")
                .value();
        }));
    }
    void cleanupTestCase() { ChildProcess::of(m_keyring).killWithDescendants(); }

    void windowAndTenCommandsShareOneLogin()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.host=otp"}});
        const int loginsBefore = cluster::countLogins("otp");
        WindowDriver ui;
        QVERIFY(ui.waitForText("clusters", "login required"));
        QVERIFY(!ui.find("loginDialog"));
        QVERIFY(ui.click("siteBanner/action"));
        QVERIFY(answerPrompt(ui, "Password:", cluster::getProperty("password")) &&
                answerPrompt(ui, "One-time password", cluster::generateOneTimeCode()));
        QVERIFY(ui.waitForText("clusters", "lab: Slurm · updated"));

        // The queue may still show the jobs of an earlier run of this test.
        QString name;
        for (int i = 0; i < 10; ++i) {
            name = generateToken();
            COMPARE_STATUS(runBdeck({"submit", "--name", name, "--", "echo", "hello"}), 0);
        }
        QVERIFY(ui.waitForJobState(name, "Finished") && ui.selectJob(name) &&
                ui.choose("detailTabs", "Log") && ui.waitForText("log0", "hello"));
        QCOMPARE(cluster::countLogins("otp") - loginsBefore, 1);
        QCOMPARE(listStoredPasswords(), "");

        // The window never prompts on its own, but reuses a connection that bdeck has opened.
        sandbox.closeSharedConnections();
        QVERIFY(ui.trigger("refresh") && ui.waitForText("clusters", "login required"));
        QVERIFY(!ui.find("loginDialog"));
        COMPARE_STATUS(runBdeck({"jobs"}, cluster::installAskpassScript(sandbox)), 0);
        QVERIFY(ui.waitForText("clusters", "lab: Slurm · updated"));
    }

    void jumpHostAndMenuPromptInOrder_data()
    {
        QTest::addColumn<QString>("transport");
        QTest::newRow("ssh") << "ssh";
        QTest::newRow("openssh") << "openssh";
    }
    void jumpHostAndMenuPromptInOrder()
    {
        QFETCH(const QString, transport);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.host=push", "connection.jump=otp-gateway",
                                                       "connection.transport=" + transport}});
        WindowDriver ui;
        QVERIFY(ui.click("siteBanner/action") && ui.click("loginCancel"));
        QVERIFY(ui.waitForText("siteBanner", "login to the jump host otp-gateway was cancelled"));
        QVERIFY(ui.click("siteBanner/action"));
        QVERIFY(answerPrompt(ui, "Password:", cluster::getProperty("password")) &&
                answerPrompt(ui, "One-time password", cluster::generateOneTimeCode()));
        QVERIFY(answerPrompt(ui, "Password:", cluster::getProperty("password")) &&
                answerPrompt(ui, "1. Push to your phone", "1"));
        QVERIFY(ui.waitForText("clusters", "lab: Slurm · updated"));
    }

    void passwordIsStoredOnRequestAndDeletedWhenRejected_data() { jumpHostAndMenuPromptInOrder_data(); }
    void passwordIsStoredOnRequestAndDeletedWhenRejected()
    {
        QFETCH(const QString, transport);
        const Sandbox sandbox;
        cluster::makeProfile(
            sandbox, {.assignments = {"connection.host=password", "connection.transport=" + transport}});
        const QByteArray password = cluster::getProperty("password").toUtf8();
        {
            WindowDriver ui;
            QVERIFY(ui.click("siteBanner/action") && ui.click("keepPassword") &&
                    answerPrompt(ui, "assword:", password));
            QVERIFY(waitUntil([&] {
                return listStoredPasswords().contains(password) &&
                       sandbox.read("config/batchdeck/window.ini").contains("kept");
            }));
        }
        sandbox.closeSharedConnections();
        COMPARE_STATUS(run({"grep", "-rqa", password, sandbox.path("config"), sandbox.path("data"),
                            sandbox.path("home")}),
                       1);
        {
            WindowDriver ui;
            QVERIFY(ui.waitForText("clusters", "lab: Slurm · updated"));
        }
        sandbox.closeSharedConnections();

        // Simulates a password change at the site.
        const QString account =
            cluster::getProperty("user") + "@127.0.0.1:" + cluster::getProperty("port.password");
        COMPARE_STATUS(run({"secret-tool", "clear", "server", "Batchdeck"}), 0);
        COMPARE_STATUS(
            run({"sh", "-c",
                 "printf old | secret-tool store --label=x server Batchdeck type plaintext user " + account}),
            0);
        const int attemptsBefore = cluster::countPasswordAttempts();
        WindowDriver ui;
        QVERIFY(ui.waitForText("siteBanner", "was refused"));
        QVERIFY(waitUntil([] { return listStoredPasswords().isEmpty(); }));
        QVERIFY(ui.click("siteBanner/action") && ui.waitForText("loginQuestion", "assword:"));
        QCOMPARE(cluster::countPasswordAttempts() - attemptsBefore, 1);
    }
};

QTEST_MAIN(LoginWindowTest)
#include "login_window_test.moc"
