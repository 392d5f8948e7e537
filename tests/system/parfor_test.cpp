#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

// Plain Octave, which runs parfor serially, is the oracle.
class ParforTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;
    QString m_pool;
    QList<QStringList> m_programs; // each program's heading, split into fields
    QStringList m_helpers;

    [[nodiscard]] Reply runOctave(const QString& code) const
    {
        return run({"octave-cli", "--quiet", "--no-history", "--path",
                    QString(SOURCE_DIR) + "/tests/system/octave", "--eval",
                    "cd('" + m_sandbox.path("home") + "'); " + code});
    }

    [[nodiscard]] Reply submitToPool(const QString& file, bool isAttached) const
    {
        QStringList arguments{"submit", "--wait", "--on", m_pool, "--function", file};
        for (const QString& helper : isAttached ? m_helpers + QStringList{"vector.m"} : QStringList())
            arguments << "--attach" << helper;
        return runBdeck(arguments);
    }

    // Attached files are rewritten in place, and others are staged. The programs alternate between the two.
    void addRows(const QStringList& kinds) const
    {
        QTest::addColumn<QStringList>("heading");
        QTest::addColumn<bool>("isAttached");
        for (bool isAttached = false; const QStringList& heading : m_programs) {
            isAttached = !isAttached;
            const bool callsOthers = heading[0].contains("function") || heading[0].contains("helper");
            for (const bool useAttachment : callsOthers ? QList{false, true} : QList{isAttached}) {
                if (kinds.contains(heading.value(1)))
                    QTest::addRow("%s %s", qPrintable(heading[0]), useAttachment ? "attached" : "staged")
                        << heading << useAttachment;
            }
        }
    }

private Q_SLOTS:
    void initTestCase()
    {
        QFile file(SOURCE_DIR "/tests/system/octave/parfor_programs.txt");
        QVERIFY(file.open(QIODevice::ReadOnly));
        for (const QString& program : QString::fromUtf8(file.readAll()).split("\n=== ").mid(1)) {
            const QStringList heading = program.section('\n', 0, 0).split(' ');
            m_sandbox.write("home/" + heading[0], program.section('\n', 1).toUtf8() + '\n');
            m_programs << heading;
            if (heading.value(1) == "helper")
                m_helpers << heading[0];
        }
        m_pool = QString::fromUtf8(runBdeck({"pool", "open", "3"}).out).trimmed();
    }

    void cleanupTestCase() { COMPARE_STATUS(runBdeck({"destroy", m_pool, "--yes"}), 0); }

    void parforMatchesSerialOctave_data() { addRows({""}); }
    void parforMatchesSerialOctave()
    {
        QFETCH(const QStringList, heading);
        QFETCH(const bool, isAttached);
        const Reply reply = submitToPool(heading[0], isAttached);
        COMPARE_STATUS(reply, 0);
        const QString job = QString::fromUtf8(reply.out).trimmed();
        const QString directory = showJob(job)["folder"].toString();
        VERIFY_HAS(m_sandbox.read(QDir(m_sandbox.path()).relativeFilePath(directory) + "/.batchdeck/journal"),
                   " finished ");
        const Reply plain = runOctave(QString("%1; save('-v7', 'plain.mat'); same_variables('plain.mat', "
                                              "'%2/task-output/variables.mat')")
                                          .arg(heading[0].chopped(2), directory));
        COMPARE_STATUS(plain, 0);
        QCOMPARE(QString::fromUtf8(runBdeck({"logs", job}).out), QString::fromUtf8(plain.out));
    }

    void parforRejectsUnclassifiableCode_data() { addRows({"refused", "stops"}); }
    void parforRejectsUnclassifiableCode()
    {
        QFETCH(const QStringList, heading);
        QFETCH(const bool, isAttached);
        const Reply reply = submitToPool(heading[0], isAttached);
        COMPARE_STATUS(reply, heading[1] == "refused" ? 2 : 1);
        VERIFY_HAS(reply.err, QRegularExpression("[“\"]" + heading[2] + "[”\"]"));
        VERIFY_HAS(reply.err, QRegularExpression(heading[0] + ", line " + heading[3] + "\\b"));
    }
};

QTEST_GUILESS_MAIN(ParforTest)
#include "parfor_test.moc"
