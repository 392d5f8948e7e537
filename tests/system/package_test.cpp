#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

class PackageTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    // Runs `text` in the package directory, with the installed programs first in PATH.
    [[nodiscard]] Reply runShell(const QString& text) const
    {
        return run({"bash", "-c", R"(cd "$0" && PATH=$PWD/root/usr/bin:$PATH && )" + text,
                    m_sandbox.path("packages")});
    }

private Q_SLOTS:
    void initTestCase()
    {
        COMPARE_STATUS(run({"cpack", "--config", QFileInfo(BDECK).path() + "/../CPackConfig.cmake", "-B",
                            m_sandbox.path("packages")}),
                       0);
        COMPARE_STATUS(runShell("for deb in *.deb; do dpkg-deb --extract $deb root; done"), 0);
    }

    void packagesPassValidators()
    {
        COMPARE_STATUS(runShell("lintian --allow-root --fail-on error *.deb"), 0);
        COMPARE_STATUS(runShell("desktop-file-validate root/usr/share/applications/*"), 0);
        COMPARE_STATUS(runShell("appstreamcli validate --no-net root/usr/share/metainfo/*"), 0);
    }

    void bdeckNeedsNoGuiLibraries()
    {
        const QString effectiveSettings = runShell("dpkg-deb --field bdeck_*.deb Depends").out;
        VERIFY_HAS(effectiveSettings, "libqt6core6");
        QVERIFY2(!effectiveSettings.contains(QRegularExpression("gui|widgets|dbus|libx11|libxcb|libxkb")),
                 qPrintable(effectiveSettings));
    }

    void installedProgramsRunJobs()
    {
        QCOMPARE(runShell("bdeck outputs $(bdeck submit --wait -- echo batch)").out, "batch\n");
        QCOMPARE(runShell("bdeck outputs --json $(bdeck submit --wait --pool 2 --range 1:2 -- printf)").out,
                 "[\n\"1\",\n\"2\"\n]\n");
        VERIFY_HAS(runShell("zcat root/usr/share/man/man1/bdeck.1.gz").out, "bdeck pool shell");
    }

    void shellCompletionListsCommandsProfilesAndJobs_data()
    {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("offered");
        QTest::newRow("command") << "pool s"
                                 << "size shell";
        QTest::newRow("option") << "jobs --al"
                                << "--all-users --all";
        QTest::newRow("profile") << "submit --time 2h -p l"
                                 << "local";
        QTest::newRow("profile by place") << "profile show ''"
                                          << "local";
        QTest::newRow("key") << "profile set local job.qu"
                             << "job.queue=";
        QTest::newRow("job") << "cancel job2 job1"
                             << "job1";
        QTest::newRow("file") << "fetch job1 ''"
                              << "";
        QTest::newRow("the job's own command") << "submit -- ls --al"
                                               << "";
    }
    void shellCompletionListsCommandsProfilesAndJobs()
    {
        QFETCH(const QString, typed);
        QFETCH(const QString, offered);
        if (listJobs().isEmpty())
            submitAndWait({"--", "true"});
        const Reply bash =
            runShell(QString(". root/usr/share/bash-completion/completions/bdeck; COMP_WORDS=(bdeck %1); "
                             "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bdeck; echo ${COMPREPLY[*]}")
                         .arg(typed));
        QCOMPARE(QString(bash.out).trimmed(), offered);
        // The two functions print the arguments that zsh's completion system would receive.
        const Reply zsh =
            runShell(QString("zsh -fc \"compadd() { echo \\$found; }; _files() { :; }; words=(bdeck %1); "
                             "CURRENT=\\$#words; "
                             "fpath=(root/usr/share/zsh/vendor-completions); autoload _bdeck; _bdeck\"")
                         .arg(typed));
        QCOMPARE(QString(zsh.out).trimmed(), offered);
    }
};

QTEST_GUILESS_MAIN(PackageTest)
#include "package_test.moc"
