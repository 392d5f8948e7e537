#include "backend/octave/rewrite.h"
#include "backend/results/code_profile.h"
#include "core/files.h"
#include "tests/support/sandbox.h"

#include <QDirIterator>
#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

class OctaveTest : public QObject {
    Q_OBJECT

    static QByteArray readTestPrograms()
    {
        return readFile(SOURCE_DIR "/tests/system/octave/parfor_programs.txt", 1 << 20).value_or("");
    }
    static QByteArray rewriteSource(const QByteArray& source)
    {
        return octave::rewrite(source, "f.m", false).value_or(octave::Rewritten()).code;
    }

private Q_SLOTS:
    void rewriterParsesOctaveLibrary()
    {
        int count = 0;
        QStringList unread;
        for (QDirIterator file("/usr/share/octave", {"*.m"}, QDir::Files, QDirIterator::Subdirectories);
             file.hasNext(); ++count) {
            const QString path = file.next();
            const auto rewritten =
                octave::rewrite(readFile(path, octave::maxSourceSize).value_or(""), path, false);
            if (!rewritten && !errorText(rewritten).contains("defines a class"))
                unread << errorText(rewritten);
        }
        QVERIFY2(unread.isEmpty(), qPrintable(unread.join('\n')));
        QVERIFY(count > 1000);
    }

    void rewriterIsIndependentOfFileFormat()
    {
        const QByteArray source =
            "% r\xE9sum\xE9 in Latin-1\nparfor i = 1:3\n  y(i) = ...\n i;\nend\nz = 1;\n";
        const QByteArray code = rewriteSource(source);
        QVERIFY(code.startsWith("% r\xE9sum\xE9"));
        QCOMPARE(code.split('\n').indexOf("z = 1;"), 5);
        QCOMPARE(rewriteSource("\xEF\xBB\xBF" + source), code);
        QCOMPARE(rewriteSource(QByteArray(source).replace('\n', "\r\n")), code);
        QCOMPARE(rewriteSource(QByteArray(source).replace('\n', '\r')), code);
        VERIFY_HAS(errorText(octave::rewrite(QByteArray("x\0=\0", 4), "f.m", false)), "UTF-16");
    }

    void rewriterErrorHasLineNumber_data()
    {
        QTest::addColumn<QByteArray>("source");
        QTest::addColumn<QString>("message");
        QTest::newRow("string") << QByteArray("x = 1;\ny = 'a;\n")
                                << "f.m, line 2: A string has no closing quote.";
        QTest::newRow("no end") << QByteArray("parfor i = 1:3\n") << "f.m, line 2: The file ends inside";
        QTest::newRow("bracket") << QByteArray("\n\nx = 1);")
                                 << "f.m, line 3: “)” has no matching opening bracket.";
        QTest::newRow("deep") << "x = " + QByteArray(100'000, '(') << "deeper than the limit";
    }
    void rewriterErrorHasLineNumber()
    {
        QFETCH(const QByteArray, source);
        QFETCH(const QString, message);
        VERIFY_HAS(errorText(octave::rewrite(source, "f.m", false)), message);
    }

    // Accepted input must remain a valid program, with the later line numbers unchanged.
    void rewriterRejectsCorruptInputOrKeepsLineNumbers()
    {
        const QByteArrayList all = readTestPrograms().replace("\n=== ", "\x01").split('\x01').mid(1);
        const QByteArrayList pieces =
            QByteArray("'|\"|(|)|[|]|{|}|\n|,|;| |...|end|%|@|=|:|i|+|.|parfor ").split('|');
        QRandomGenerator random(9);
        int accepted = 0;
        for (int trial = 0; trial < 4000; ++trial) {
            QByteArray source = all[random.bounded(all.size())];
            source = source.mid(source.indexOf('\n') + 1);
            source.replace(random.bounded(source.size()), random.bounded(3),
                           pieces[random.bounded(pieces.size())]);
            const qsizetype line = source.count('\n') + 2;
            const QByteArray code = rewriteSource(source + "\n\nmarker = 1;\n");
            if (code.isEmpty())
                continue;
            ++accepted;
            QVERIFY2(code.split('\n').value(line).contains("marker = 1;"), source + "\n" + code);
        }
        QVERIFY(accepted > 500);
    }

    void profilerParsesBatchdeckAndOpenMpiLines()
    {
        const CodeProfile profile =
            CodeProfile::parse("rank.0.prof:L\t2.5\t0.5\t1\t0\n"
                               "rank.0.prof:F\tf>g: x\t3\t0.25\t0.125\t0\t0\t16\n"
                               "rank.0.prof:F\tf\t1\t2.5\t2\t0.5\t1\t16\n"
                               "rank.0.prof:F\ttorn\n"
                               "mpi.0.prof:E\t0\t2\t4096 bytes\t7 msgs sent\t0,7,0\n");
        QCOMPARE(profile.functions.size(), 2U);
        QCOMPARE(profile.row(profile.functions[1]).mid(0, 3), (QStringList{"f>g: x", "Rank 0", "3"}));
        QCOMPARE(profile.labs.at(0).computing(), 1.0);
        QCOMPARE(profile.labs.at(0).bytes, 4096);
        QCOMPARE(profile.traffic.at({0, 2}).messages, 7);
        QCOMPARE(profile.labs.size(), 2U);
    }
};

QTEST_GUILESS_MAIN(OctaveTest)
#include "octave_test.moc"
