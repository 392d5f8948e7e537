#include "backend/model/shell_quoting.h"
#include "core/shell_words.h"
#include "tests/support/sandbox.h"

#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

class TextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void durationsAreParsed_data()
    {
        QTest::addColumn<int>("seconds");
        const QList<std::pair<const char*, int>> rows{
            {"90s", 90},
            {"2h30m", 9000},
            {"1d", 86400},
            {"20 min", 1200},
            {"2 Hours 30 Minutes", 9000},
            {"1.5h", 5400},
            {"1:30:00", 5400},
            {"2-12", 216000},
            {"1-02:03", 93780},
            {"0-00:00:05", 5},
            {" 45 ", 2700},
            {"100:00:00", 360000},
            {"1:30", 0},
            {"0", 0},
            {"-5m", 0},
            {"5 months", 0},
            {"2h30", 0},
            {"1:75:00", 0},
            {"1,5h", 0},
            {"99999999999999999999d", 0},
        };
        for (const auto& [text, seconds] : rows)
            QTest::newRow(text) << seconds;
    }
    void durationsAreParsed()
    {
        QFETCH(const int, seconds);
        QCOMPARE(parseDuration(QTest::currentDataTag(), Seconds(60)).value_or(Seconds(0)).count(), seconds);
    }

    void ambiguousAmountErrorSuggestsSyntax()
    {
        VERIFY_HAS(errorText(parseDuration("1:30")), "1h30m or 1m30s");
        VERIFY_HAS(errorText(parseDuration("30")), "no unit");
        VERIFY_HAS(errorText(parseSize("4")), "4M or 4G");
    }

    void sizesAreParsed()
    {
        QCOMPARE(parseSize("1G")->kibibytes, 1024 * 1024);
        QCOMPARE(formatCompactSize(*parseSize("1.5 gb")), "1536M");
        QCOMPARE(formatSize(*parseSize("1536MiB")), "1.5 GiB");
        for (const char* bad : {"0G", "-1G", "2X", "G", "1e3M", "5000000T"})
            QVERIFY2(!parseSize(bad), bad);
    }

    void amountsRoundTrip()
    {
        QRandomGenerator random(1);
        for (int i = 0; i < 2000; ++i) {
            const Seconds duration(random.bounded(1, 30'000'000));
            for (const QString& text :
                 {formatCompactDuration(duration), formatDuration(duration), formatClockDuration(duration)})
                QCOMPARE(parseDuration(text).value_or(Seconds(0)), duration);
            const Size size{qint64(random.bounded(1, 4096)) << (10 * random.bounded(3))};
            QCOMPARE(parseSize(formatCompactSize(size)).value_or(Size()), size);
        }
    }

    void quotedArgumentsRoundTripThroughShell()
    {
        const QStringList pieces{" ", "'", "\"", "\\", "$(id)", "`id`",  "\n", "*", "~",
                                 "#", ";", "a",  "Ж",  "!",     "{a,b}", "-n", "=", "%1"};
        QRandomGenerator random(2);
        QStringList words{""};
        while (words.size() < 500) {
            QString word;
            for (int count = random.bounded(1, 6); count > 0; --count)
                word += pieces[random.bounded(int(pieces.size()))];
            words << word;
        }
        for (const char* shell : {"sh", "bash"})
            QCOMPARE(QString::fromUtf8(
                         run({shell, "-c", "printf '%s\\0' " + joinShellArguments(words)}).out.chopped(1))
                         .split(QChar(0)),
                     words);
        QCOMPARE(splitShellArguments(joinShellArguments(words))->list, words);
    }

    void splitDetectsShellSyntaxOnlyOutsideQuotes()
    {
        const auto quoted = splitShellArguments(R"x(echo "a $(b)" 'c | d' e\;f --n=1)x");
        QCOMPARE(quoted->list, (QStringList{"echo", "a $(b)", "c | d", "e;f", "--n=1"}));
        QVERIFY(quoted->shellSyntax.isEmpty());
        QCOMPARE(splitShellArguments("$a > b")->shellSyntax, "$>");
        QCOMPARE(splitShellArguments("X=1 a")->shellSyntax, "=");
        VERIFY_HAS(errorText(splitShellArguments("echo 'a")), "never closed");
    }

    void remotePathsExpandOnlyHomeAndUser()
    {
        const auto expanded = [](const char* path) {
            return run({"sh", "-c", "printf %s " + posix::quotePath(path)}, {"HOME=/h o", "USER=me"}).out;
        };
        QCOMPARE(expanded("~"), "/h o");
        QCOMPARE(expanded("~/a b/$(id)"), "/h o/a b/$(id)");
        QCOMPARE(expanded("runs"), "/h o/runs");
        QCOMPARE(expanded("/s/$USER/${USER}x/$USERS/~"), "/s/me/mex/$USERS/~");
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "text_test.moc"
