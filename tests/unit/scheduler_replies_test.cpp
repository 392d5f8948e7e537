#include "tests/support/generated_listings.h"
#include "tests/support/sandbox.h"

#include <QJsonDocument>
#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

QByteArray readBytes(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

// Converts JSON attributes to the text format that Batchdeck requests from PBS.
QByteArray formatPbsText(const QJsonObject& blocks, const QString& heading)
{
    QString text;
    for (const QString& id : blocks.keys()) {
        text += heading + id + '\n';
        const QVariantMap attributes = blocks[id].toObject().toVariantMap();
        for (const auto& [name, value] : attributes.asKeyValueRange()) {
            const QVariantMap parts = value.toMap();
            if (parts.isEmpty())
                text += QString("    %1 = %2\n").arg(name, value.toString());
            for (const auto& [part, inner] : parts.asKeyValueRange())
                text += QString("    %1.%2 = %3\n").arg(name, part, inner.toString());
        }
    }
    return text.toUtf8();
}

// Reads a file from the samples or from tests/unit/captured.
QByteArray readSample(const QString& name)
{
    if (!name.contains('/'))
        return readBytes(SOURCE_DIR "/tests/unit/captured/" + name);
    QByteArray bytes = readBytes(qEnvironmentVariable("BATCHDECK_SAMPLES") + "/output/" + name);
    if (name.endsWith(".wrapped.json"))
        bytes = QJsonDocument::fromJson(bytes)["stdout"].toString().toUtf8();
    if (!name.startsWith("pbspro/") || !name.endsWith(".json"))
        return bytes;
    const QJsonObject json = QJsonDocument::fromJson(bytes).object();
    return formatPbsText(json["Jobs"].toObject(), "Job Id: ") + formatPbsText(json["nodes"].toObject(), {});
}

QString toDisplayString(const Result<Listing>& listing)
{
    if (!listing)
        return listing.error().message;
    QStringList lines = listing->unparsedLines;
    lines.replaceInStrings(QRegularExpression("^"), "unread ");
    for (const JobStatus& job : listing->jobs) {
        const TaskCounts& tasks = job.array;
        lines << QStringList{job.id.section('.', 0, 0),
                             job.name,
                             stateName(job.state),
                             job.exitCode ? QString("exit %1").arg(*job.exitCode) : QString(),
                             job.isArray() ? QString("%1+%2+%3/%4")
                                                 .arg(tasks.finished)
                                                 .arg(tasks.failed)
                                                 .arg(tasks.running)
                                                 .arg(tasks.total)
                                           : QString(),
                             job.reason.text}
                     .join(' ')
                     .simplified();
    }
    return lines.join('\n');
}

void addSchedulers()
{
    QTest::addColumn<QString>("type");
    for (const QString& type : getListingTypes())
        QTest::newRow(qPrintable(type)) << type;
}

} // namespace

class SchedulerRepliesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void parsersReadCapturedListings_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<int>("jobs");
        QTest::addColumn<QStringList>("rows");
        const auto add = [](const char* file, const char* type, int jobs, const QStringList& rows) {
            QTest::newRow(file) << type << jobs << rows;
        };
        add("condor_q.json", "htcondor", 4,
            {"7 held held Held by you", "8 huge queued Waiting for a matching machine",
             "9 runs running 0+0+2/2", "10 broken held Held by HTCondor: Error from"});
        add("condor_history.json", "htcondor", 6,
            {"1 fine finished exit 0", "2 three failed exit 3", "3 crash failed exit 139", "1+2+0/3",
             "5 late failed Stopped at its time limit", "6 removed cancelled"});
        add("gridengine/qstat-r.xml", "gridengine", 4,
            {"88 job_15 running", "1046 job_RR queued 0+0+0/5", "44 c_d"});
        add("gridengine/qstat-gdt.xml", "gridengine", 6,
            {"95 STDIN running 0+0+3/3", "96 STDIN running", "73 STDIN suspended", "72 STDIN held"});
        add("lsf/bjobs-mixed.json", "lsf", 7,
            {"219 sleep 1h running", "226 sleep 1hz queued Waiting: no host"});
        add("lsf/bjobs-finished.json", "lsf", 6,
            {"487641 RoddyTest_testScript failed", "491861 RoddyTest_testScript finished"});
        add("lsf/bjobs-33-fields.json", "lsf", 1, {"22005 ls -l finished exit 0"});
        add("pbspro/qstat-f.txt", "pbs", 3, {"80005196 test1 running", "80005197 test2 queued"});
        add("pbspro/qstat-f-2024.1.json", "pbs", 1, {"132058409 test.sh queued"});
        add("pbspro/qstat-fx-23.06-all.wrapped.json", "pbs", 3,
            {"1004 hello_pbs finished exit 0", "1006 hi_pbs running"});
        add("torque/qstat-tx.xml", "torque", 5, {"149 STDIN running", "166[] STDIN queued 0+0+0/3"});
        add("torque/qstat-x-2015.xml", "torque", 7, {"8941161 rrelease running"});
        add("torque/qstat-x-nojobs.xml", "torque", 0, {});
    }
    void parsersReadCapturedListings()
    {
        QFETCH(const QString, type);
        QFETCH(const QStringList, rows);
        if (type != "htcondor" && !qEnvironmentVariableIsSet("BATCHDECK_SAMPLES"))
            QSKIP("BATCHDECK_SAMPLES is not set");
        const QString file = QTest::currentDataTag();
        const SchedulerSettings settings = getDefaultSettings(type);
        const auto listing =
            file.contains("history")
                ? getScheduler(type).buildHistoryQuery(settings, {"1"}).parse({0, readSample(file)})
                : parseListing(type, readSample(file));
        VERIFY_OK(listing);
        QCOMPARE(listing->unparsedLines, QStringList());
        QTEST(int(listing->jobs.size()), "jobs");
        for (const QString& row : rows)
            VERIFY_HAS(toDisplayString(listing), row);
    }

    void parsersReadCapturedNodes()
    {
        const auto nodes = [](const QString& type, const QString& file) {
            const auto clusterInfo = getScheduler(type)
                                         .buildClusterInfoQuery(getDefaultSettings(type))
                                         .parse({0, readSample(file)});
            QString text =
                clusterInfo ? QString::number(clusterInfo->nodes.size()) : clusterInfo.error().message;
            for (const Node& node : clusterInfo.value_or(ClusterInfo()).nodes)
                text += QString(", %1 %2/%3")
                            .arg(Node::stateName(node.state))
                            .arg(node.cpus.used)
                            .arg(node.cpus.total);
            return text;
        };
        QCOMPARE(nodes("htcondor", "condor_status.json"), "1, mixed 2/8");
        if (!qEnvironmentVariableIsSet("BATCHDECK_SAMPLES"))
            QSKIP("BATCHDECK_SAMPLES is not set");
        QCOMPARE(nodes("gridengine", "gridengine/qstat-f-gdt.xml"),
                 "3, mixed 3/4, drained 0/8, unreachable 0/4");
        QCOMPARE(nodes("torque", "torque/pbsnodes-x.xml"), "3, down 0/1000, idle 0/4, full 4/4");
        QCOMPARE(nodes("pbs", "pbspro/pbsnodes-23.06.wrapped.json"), "1, idle 0/1");
        QCOMPARE(nodes("lsf", "lsf/bhosts.json"), "1, full 4/4");
        VERIFY_HAS(nodes("hpcpack", "hpcpack/node-listcores.txt"),
                   "22, idle 0/8, idle 0/8, mixed 2/8, idle 0/8, drained 0/8");
    }

    void parsersHandleUnusualRows_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("usual");
        QTest::addColumn<QString>("odd");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* type, const char* usual, const char* odd, const char* expected) {
            QTest::addRow("%s: %s", type, expected) << type << usual << odd << expected;
        };
        add("gridengine", ">r<", ">Eqw<", "111 fit111 held Could not start");
        add("gridengine", ">r<", ">zz<", "111 fit111 unknown");
        add("gridengine", "fit111",
            "a&lt;\x01"
            "b",
            "111 a<b running");
        add("gridengine", "<slots>", "<tasks>1-3:1,7,10-20:5</tasks><slots>", "0+0+7/7");
        add("qacct", "failed       0", "failed       37  : qmaster enforced h_rt",
            "failed Stopped at its time or memory limit");
        add("qacct", "failed       0", "failed       26  : opening input/output file",
            "could not run it: opening");
        add("htcondor", "\"JobStatus\": 2", "\"JobStatus\": 9", "111 fit111 unknown");
        add("htcondor", "\"JobStatus\": 2", "\"JobStatus\": 4", "111 fit111 failed");
        add("lsf", "fit111", R"(say "a\b\c")", R"(111 say "a\b\c" running)");
        add("lsf", "\"RUN\"", "\"EXIT\",\n\"EXIT_REASON\":\"TERM_MEMLIMIT: job killed\"",
            "failed Out of memory");
        add("lsf", "\"RUN\"", "\"UNKWN\"", "running LSF has lost contact");
        add("lsf", "\"111\"", "\"0\"", "unread 0");
        add("pbs", "er/111", "er,F=() { a\n}\nJob Id: b c\n    x", "111 fit111 running");
        add("pbs", "job_state = R", "job_state = F", "111 fit111 failed");
        add("pbs", "job_state = R", "job_state = F\n    Exit_status = -27", "failed Out of memory");
        add("pbs", "job_state = R", "job_state = F\n    Exit_status = 271", "111 fit111 cancelled");
        add("pbs", "job_state = R", "job_state = H\n    comment = too many failed attempts",
            "held Held by the server");
        add("pbs", "Job Id: 111.server",
            "Job Id: 9[].s\n    job_state = F\n    substate = 91\nJob Id: 9[1].s\n    job_state = X\n"
            "    comment = Subjob finished\nJob Id: 1.s",
            "9[] cancelled");
        add("pbs", "Job Id: 111.server",
            "Job Id: 9[].s\n    job_state = F\n    Exit_status = 1\nJob Id: 9[1].s\n    job_state = X\n"
            "    comment = Subjob finished\nJob Id: 1.s",
            "9[] failed");
        add("pbs", "Job Id: 111.server", "Job Id: -W.server", "unread -W");
        add("torque", "<job_state>R", "<exit_status>265</exit_status><job_state>C", "failed exit 137");
        add("torque", "fit111", "a<b", "unread <Job>");
        add("hpcpack", ": Running", ": Running\nJobType : Service\nServiceName : Echo",
            "running SOA service job Echo");
        add("hpcpack", "State ", "Zustand ", "unread ");
        add("suppz", "16 >: ", "t~160 <:", "fit fit queued");
        add("suppz", "fit.111 ", "*.1", "unread *.1");
    }
    void parsersHandleUnusualRows()
    {
        QFETCH(const QString, type);
        QFETCH(const QString, usual);
        QFETCH(const QString, odd);
        QFETCH(const QString, expected);
        VERIFY_HAS(toDisplayString(
                       parseListing(type, generateListing(type, 1).replace(usual.toUtf8(), odd.toUtf8()))),
                   expected);
    }

    void parsersListFiftyThousandJobs_data() { addSchedulers(); }
    void parsersListFiftyThousandJobs()
    {
        QFETCH(const QString, type);
        const auto listing = parseListing(type, generateListing(type, 50'000));
        VERIFY_OK(listing);
        QCOMPARE(listing->jobs.size(), 50'000U);
        QCOMPARE(listing->jobs.back().user, "user");
        QCOMPARE(listing->jobs.back().state, type == "qacct" ? State::Failed : State::Running);
    }

    void corruptListingIsReportedOrLosesNoJob_data() { addSchedulers(); }
    void corruptListingIsReportedOrLosesNoJob()
    {
        QFETCH(const QString, type);
        const QByteArrayList junk{"\n", "<", ">", "\"", "\\", "&", "{", "]", ":", "\xFF", "\x01", "?!"};
        const QByteArray intactListing = generateListing(type, 3);
        // The first line of a generic listing is not scheduler output.
        const int from = type == "suppz" ? 5 : 0;
        QRandomGenerator random(8);
        for (int trial = 0; trial < 1000; ++trial) {
            const QByteArray bytes =
                QByteArray(intactListing)
                    .replace(random.bounded(from, int(intactListing.size())), random.bounded(3),
                             junk.at(random.bounded(int(junk.size()))));
            QCOMPARE(runAllParsers(type, bytes), "");
            const auto listing = parseListing(type, bytes);
            if (!listing)
                continue;
            QVERIFY2(type == "qacct" || listing->jobs.size() == 3 || !listing->unparsedLines.isEmpty(),
                     bytes);
            for (const JobStatus& job : listing->jobs)
                QVERIFY2(type == "qacct" ? job.state != State::Finished : !isTerminalState(job.state), bytes);
        }
    }

    void submitRepliesAreParsed_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("reply");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* type, int status, const char* reply, const char* expected) {
            QTest::addRow("%s: %d, %s", type, status, expected) << type << status << reply << expected;
        };
        add("gridengine", 0, "You have 1200 hours left\n4.1-6:1", "4");
        add("gridengine", 1,
            "error: failed receiving gdi request response (got syncron message receive timeout error)",
            "unsure");
        add("htcondor", 0, "WARNING: the line 'a = 1' was unused\n4.0 - 4.5", "4");
        add("hpcpack", 0, "Job has been submitted. ID: 123.", "123");
        add("lsf", 0, "Project 7 is at 90%\nJob <42> is submitted to default queue <normal>.", "42");
        add("lsf", 255, "Bad resource requirement syntax. Job not submitted.", "rejected");
        add("pbs", 0, "Balance: 12.5 hours\n42[].pbs-1.example", "42[].pbs-1.example");
        add("pbs", 0, "1200\n42.server", "unsure");
        add("pbs", 188, "qsub: Job violates queue and/or server resource limits", "rejected");
        add("torque", 137, "", "unsure");
        add("suppz", 0, "queued", "unsure");
        add("suppz", 1, "", "unsure");
    }
    void submitRepliesAreParsed()
    {
        QFETCH(const QString, type);
        QFETCH(const int, status);
        QFETCH(const QString, reply);
        const SubmitResult result = getScheduler(type).parseSubmit(getDefaultSettings(type), status, reply);
        QTEST((QStringList{result.id, "rejected", "unsure"}[result.outcome]), "expected");
    }
};

QTEST_GUILESS_MAIN(SchedulerRepliesTest)
#include "scheduler_replies_test.moc"
