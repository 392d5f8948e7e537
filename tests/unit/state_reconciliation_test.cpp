#include "backend/formats/row_matching.h"
#include "backend/tracking/rules/state_reconciliation.h"
#include "tests/support/sandbox.h"

using namespace bd;

namespace {

constexpr auto directory = "/s/job1-abcdefghijkl";

Job makeRunningJob()
{
    return {.origin = JobOrigin::Managed,
            .number = 1,
            .status = {.id = "7", .name = "mine", .state = State::Running},
            .token = "abcdefghijkl",
            .directory = directory};
}

jobDirectory::JobEventLog record(const QString& lines)
{
    const QString reply =
        QString("folder %1\nrecord ").arg(directory) + QString(lines).replace(", ", "\nrecord ");
    return lines.isEmpty() ? jobDirectory::JobEventLog()
                           : jobDirectory::parseEventLogs({0, reply.toUtf8()}).value("abcdefghijkl");
}

std::optional<JobStatus> makeRowWithState(const QString& state)
{
    const auto known = stateFromName(state);
    if (!known)
        return {};
    return JobStatus{.id = "7",
                     .state = *known,
                     .exitCode = known == State::Finished ? std::optional(0) : std::nullopt,
                     .started = 10,
                     .workdir = directory};
}

} // namespace

class StateReconciliationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reconciliationYieldsExpectedState_data()
    {
        QTest::addColumn<QString>("queue");
        QTest::addColumn<QString>("history"); // a state, "off", or empty while it lags
        QTest::addColumn<QString>("lines");
        QTest::addColumn<QString>("expected"); // before and after the grace period
        const QString success = "10 start 7 n1, 10 run, 20 exit 0";
        const QString signalTrappedRecord = "10 start 7 n1, 10 run, 20 signal, 20 exit 0";
        QTest::newRow("ends in the queue") << "finished"
                                           << "" << success << "finished finished";
        QTest::newRow("exit not yet noticed") << "running"
                                              << "" << success << "finishing finishing";
        QTest::newRow("cancel beats exit 0") << "cancelled"
                                             << "" << success << "cancelled cancelled";
        QTest::newRow("time-out in history beats exit 0") << ""
                                                          << "failed" << success << "failed failed";
        QTest::newRow("requeue is not an end") << "queued"
                                               << "failed" << signalTrappedRecord << "queued queued";
        QTest::newRow("earlier attempt's exit") << "running"
                                                << ""
                                                << "1 start 7 n1, 1 run, 2 exit 0"
                                                << "running running";
        QTest::newRow("only the last attempt counts")
            << ""
            << "off" << signalTrappedRecord + ", 30 start 7 n2, 30 run, 40 exit 0"
            << "finished finished";
        QTest::newRow("no accounting") << ""
                                       << "off" << success << "finished finished";
        QTest::newRow("no accounting, failure") << ""
                                                << "off"
                                                << "10 start 7 n1, 10 run, 20 exit 2"
                                                << "failed failed";
        QTest::newRow("no accounting, caught signal") << ""
                                                      << "off" << signalTrappedRecord << "failed failed";
        QTest::newRow("accounting lags") << ""
                                         << "running" << success << "finishing finished";
        QTest::newRow("no evidence") << ""
                                     << "off"
                                     << "10 start 7 n1, 10 run"
                                     << "finishing unknown";
        QTest::newRow("torn exit line") << ""
                                        << "off"
                                        << "10 start 7 n1, 10 run, 20 exit"
                                        << "finishing unknown";
        QTest::newRow("signalled, though the scheduler saw success")
            << "finished"
            << "" << signalTrappedRecord << "failed failed";
        QTest::newRow("success with no sign of a run") << "finished"
                                                       << ""
                                                       << ""
                                                       << "finishing unknown";
        QTest::newRow("set-up exits with 0") << "finished"
                                             << ""
                                             << "10 start 7 n1, 20 exit 0"
                                             << "failed failed";
    }
    void reconciliationYieldsExpectedState()
    {
        QFETCH(const QString, queue);
        QFETCH(const QString, history);
        QFETCH(const QString, lines);
        const auto inQueue = makeRowWithState(queue);
        const auto inHistory = makeRowWithState(history);
        Job job = makeRunningJob();
        QStringList states;
        for (const qint64 now : {qint64(100), 100 + outcomeGraceSeconds}) {
            reconcileJobState(job, {inQueue ? &*inQueue : nullptr, inHistory ? &*inHistory : nullptr,
                                    history != "off", record(lines), now});
            states << stateName(job.status.state);
        }
        QTEST(states.join(' '), "expected");
        QCOMPARE(job.status.name, "mine");
    }

    void unknownStateIsCorrectedByLaterObservations()
    {
        Job job = makeRunningJob();
        reconcileJobState(job, {.now = 100});
        reconcileJobState(job, {.now = 500});
        QCOMPARE(job.status.state, State::Unknown);
        reconcileJobState(job, {.record = record("10 start 7 n1, 10 run, 20 exit 4"), .now = 900});
        QCOMPARE(job.status.state, State::Failed);
        QCOMPARE(job.status.exitCode, 4);
    }

    void recordAloneNeverFinalizesJob()
    {
        Job job = makeRunningJob();
        job.status.state = State::Queued;
        applyJobRecord(job, record("10 start 7 n1"));
        QCOMPARE(job.status.state, State::Running);
        applyJobRecord(job, record("10 start 7 n1, 10 run, 20 exit 0"));
        QCOMPARE(job.status.state, State::Finishing);
    }

    void reusedIdIsDifferentJob()
    {
        QVERIFY(isRowOf(makeRunningJob(), {.id = "7", .workdir = directory}));
        QVERIFY(!isRowOf(makeRunningJob(), {.id = "7", .workdir = "/s/job9-zzzzzzzzzzzz"}));
        QVERIFY(!isRowOf(makeRunningJob(), {.id = "8", .workdir = directory}));
        const Job unmanagedJob{.status = {.id = "7", .name = "a", .submitted = 100}};
        QVERIFY(!isRowOf(unmanagedJob, {.id = "7", .name = "a", .submitted = 50}));
        QVERIFY(!isRowOf(unmanagedJob, {.id = "7", .name = "b", .submitted = 200}));
        QVERIFY(isRowOf(unmanagedJob, {.id = "7", .name = "a", .submitted = 200}));
    }

    void arrayDoesNotFinishFromLastTasksAlone()
    {
        const JobStatus lastTasks{.id = "7", .state = State::Finished, .array = {2, 2, 0, 0}};
        const JobStatus allTasks{.id = "7", .state = State::Failed, .array = {10, 9, 1, 0}};
        const Job before{.status = {.id = "7", .state = State::Running, .array = {10, 1, 0, 2}}};
        Job job = before;
        reconcileJobState(job, {.inQueue = &lastTasks, .hasAccounting = false, .now = 100});
        QCOMPARE(job.status.state, State::Finishing);
        job = before;
        reconcileJobState(job, {.inQueue = &lastTasks, .inHistory = &allTasks, .now = 100});
        QCOMPARE(job.status, allTasks);
    }
};

QTEST_GUILESS_MAIN(StateReconciliationTest)
#include "state_reconciliation_test.moc"
