#include "backend/formats/timeline.h"
#include "backend/results/pool_results.h"
#include "backend/tracking/rules/pooled_job_state.h"

#include <QRandomGenerator>
#include <QTest>

using namespace bd;

class PoolFormatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    // Truncated or corrupt files never give a task the value of another task.
    void resultsRequireJournalReference()
    {
        QRandomGenerator random(7);
        for (int trial = 0; trial < 300; ++trial) {
            constexpr int total = 600;
            QByteArray results;
            QByteArray journal;
            for (int first = 1, count = 0; first <= total; first += count) {
                count = random.bounded(1, std::min(total - first + 1, 300) + 1);
                QByteArray values;
                for (int task = first; task < first + count; ++task)
                    values += QByteArray::number(-task) + ",\n";
                results += random.bounded(4) == 0 ? "1 600 0 0 9999\ntorn" : "";
                const QByteArray record =
                    QString("%1 %2 2 1 %3\ne\no").arg(first).arg(count).arg(values.size()).toUtf8() + values;
                journal += JournalEntry{.time = 1,
                                        .first = first,
                                        .count = count,
                                        .was = State::Running,
                                        .now = State::Finished,
                                        .host = "n1",
                                        .worker = 2,
                                        .offset = results.size(),
                                        .size = record.size()}
                               .encoded();
                results += record;
            }
            const bool isTruncated = trial % 3 > 0;
            TaskTable table(total);
            table.add(
                parseJournal(journal.left(trial % 3 == 1 ? random.bounded(journal.size()) : journal.size()),
                             total)
                    .entries);
            const PoolResults read(
                results.left(trial % 3 == 2 ? random.bounded(results.size()) : results.size()), table);
            for (int task = 1; task <= total; ++task) {
                const PoolRecord* record = read.findRecord(task);
                QVERIFY(record || isTruncated);
                QVERIFY(!record || read.getValue(task).toInt() == -task);
            }
            for (QByteArray* file : {&results, &journal, &results, &journal})
                (*file)[random.bounded(file->size())] = "0 9-,\n"[random.bounded(6)];
            table.add(parseJournal(journal, total).entries);
            const PoolResults corrupted(results, table);
            QVERIFY(std::ranges::is_sorted(corrupted.records(), {}, &PoolRecord::first));
        }
    }

    void timelineSeparatesBusyAndIdleTime()
    {
        Timeline timeline;
        timeline.add(
            parseJournal("500 9 1 queued finished old,1,0,5 99 0 1 exit\n"
                         "1000 1 1 queued running n1,1\n1000 2 5 queued running n2,2\n"
                         "1010 2 5 running finished n2,2,0,9 10 0 1 exit\n1030 7 1 queued running n2,2\n"
                         "1040 1 1 running failed n1,1,9,9 40 1 1 exit no\n",
                         9)
                .entries);
        QCOMPARE(timeline.slowest().size(), 1);
        QCOMPARE(timeline.slowest().front().first, 1);
        const Timeline later = timeline.extendedTo(1100);
        QCOMPARE(later.seconds(), 100);
        const auto percent = [&](int worker, double from, double to) {
            return qRound(100 * later.getBusyFraction(later.workers()[worker], from, to));
        };
        QCOMPARE((QList{percent(0, 0, 100), percent(1, 0, 100), percent(1, 11, 29), percent(1, 31, 100)}),
                 (QList{40, 80, 0, 100}));
        QCOMPARE(later.workers()[1].tasksDone, 5);
    }

    void pooledJobStateDerivesFromRecordAndPool_data()
    {
        QTest::addColumn<QByteArray>("record");
        QTest::addColumn<QString>("pool");
        QTest::addColumn<QString>("state");
        const QByteArray began = "100 start 7 n1\n100 run 0\n";
        QTest::newRow("waits") << QByteArray() << "running"
                               << "queued";
        QTest::newRow("runs") << began << "running"
                              << "running";
        QTest::newRow("ended before its pool did") << QByteArray(began + "101 exit 0\n") << "failed"
                                                   << "finished";
        QTest::newRow("stopped, and the reason is due")
            << QByteArray(began + "101 signal\n101 exit 0\n") << "running"
            << "finishing";
        QTest::newRow("stopped with its pool") << QByteArray(began + "101 signal\n101 exit 0\n") << "failed"
                                               << "failed";
        QTest::newRow("stopped, and its pool closed later")
            << QByteArray(began + "101 signal\n101 exit 143\n") << "finished"
            << "cancelled";
        QTest::newRow("its node died") << began << "failed"
                                       << "failed";
        QTest::newRow("came too late") << QByteArray() << "finished"
                                       << "failed";
        QTest::newRow("its pool was requeued") << began << "queued"
                                               << "failed";
        QTest::newRow("nothing is known") << began << "unknown"
                                          << "finishing";
    }
    void pooledJobStateDerivesFromRecordAndPool()
    {
        QFETCH(const QByteArray, record);
        QFETCH(const QString, pool);
        QFETCH(const QString, state);
        const Job poolJob{
            .origin = JobOrigin::Managed,
            .number = 1,
            .status = {.id = "7", .state = *stateFromName(pool), .started = pool == "queued" ? 0 : 90},
            .kind = JobKind::OpenPool};
        Job pooledJob{.origin = JobOrigin::Managed,
                      .number = 2,
                      .status = {.id = "7", .state = State::Queued, .started = record.isEmpty() ? 0 : 100},
                      .kind = JobKind::Pooled,
                      .poolToken = "token",
                      .hasReturnValues = true};
        reconcilePooledJob(pooledJob, &poolJob, jobDirectory::parseEventLog(record), 110);
        QCOMPARE(stateName(pooledJob.status.state), state);
    }
};

QTEST_GUILESS_MAIN(PoolFormatsTest)
#include "pool_formats_test.moc"
