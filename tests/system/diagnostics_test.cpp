// The log, --verbose, `bdeck diagnostics` and errors as JSON.
#include "tests/support/cluster.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

class DiagnosticsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void logHasLoginCommandsPollsAndStatesButNoSecret()
    {
        const Sandbox sandbox;
        cluster::makeProfile(
            sandbox, {.assignments = {"job.environment=API_KEY=hunter2", "connection.setup=echo s3same"}});
        submitAndWait({"--env", "TOKEN=swordfish", "--", "sh", "-c", "echo opensesame >&2; exit 3"});
        // sbatch quotes this argument in its error.
        COMPARE_STATUS(runBdeck({"submit", "--scheduler-arg=--password=letmein", "--", "true"}), 1);
        COMPARE_STATUS(runBdeck({"diagnostics", "-o", "report.txt"}), 0);
        const QString report = sandbox.read("home/report.txt");
        for (const char* pattern :
             {R"(Batchdeck \d)", "OpenSSH_", "job.environment: \\(set\\)",
              R"(login: lab, hops 1, \d+ ms: logged in)", R"(command: lab: squeue, \d+ ms: status 0)",
              R"(poll: lab \(slurm\), \d+ ms: complete)",
              R"(state: job1 \(lab, id \d+\): \w+ -> failed.*exit code 3)"})
            VERIFY_HAS(report, QRegularExpression(pattern));
        const QString allText = report + sandbox.read("data/batchdeck/batchdeck.log");
        for (const char* secret : {"hunter2", "s3same", "swordfish", "opensesame", "letmein"})
            QVERIFY2(!allText.contains(secret), secret);
        QVERIFY(!QFile::permissions(sandbox.path("data/batchdeck/batchdeck.log")).testFlag(QFile::ReadOther));
    }

    void verboseCopiesLogToStandardError()
    {
        const Sandbox sandbox;
        for (const QStringList& command : {QStringList{"--verbose", "submit"}, {"submit", "--verbose"}}) {
            const Reply reply = runBdeck(command + QStringList{"--wait", "--", "echo", "--verbose"});
            COMPARE_STATUS(reply, 0);
            VERIFY_HAS(reply.err, "-> finished");
            QCOMPARE(runBdeck({"logs", reply.out.trimmed()}).combinedOutput(), "--verbose");
        }
    }

    void failedLoginIsLogged()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.assignments = {"connection.port=1"}});
        COMPARE_STATUS(runBdeck({"jobs", "-p", "lab"}), 3);
        VERIFY_HAS(runBdeck({"diagnostics"}).out,
                   QRegularExpression("login: lab.*unreachable: Cannot reach"));
    }

    void fullLogIsRotated()
    {
        const Sandbox sandbox;
        sandbox.write("data/batchdeck/batchdeck.log", QByteArray("an old line\n").repeated(180'000));
        submitAndWait({"--", "true"});
        QVERIFY(sandbox.read("data/batchdeck/batchdeck.log.1").startsWith("an old line"));
        QVERIFY(!sandbox.read("data/batchdeck/batchdeck.log").contains("an old line"));
        VERIFY_HAS(runBdeck({"diagnostics"}).out, QRegularExpression("(?s)an old line.*-> finished"));
    }

    void errorIsJsonWithJsonFlag()
    {
        const Sandbox sandbox;
        for (const QStringList& arguments :
             {QStringList{"show", "job9", "--json"}, {"jobs", "--json", "--nope"}}) {
            const Reply reply = runBdeck(arguments);
            COMPARE_STATUS(reply, 2);
            const QJsonValue error = QJsonDocument::fromJson(reply.err)["error"];
            QCOMPARE(error["code"], "bad_input");
            VERIFY_HAS(error["message"].toString(), QRegularExpression("job9|--nope"));
            VERIFY_HAS(error["remedy"].toString(), "bdeck jobs");
        }
    }
};

QTEST_GUILESS_MAIN(DiagnosticsTest)
#include "diagnostics_test.moc"
