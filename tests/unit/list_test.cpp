#include "backend/presentation/job_columns.h"
#include "backend/results/usage.h"
#include "backend/services/checks/cluster_load.h"
#include "tests/support/sandbox.h"

using namespace bd;

namespace {

JobRef makeJobRef(const JobStatus& status)
{
    return std::make_shared<const Job>(Job{.site = "here", .status = status});
}

} // namespace

// Values derived from jobs for display.
class ListTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void spreadsheetExportEscapesNames_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("cell");
        QTest::newRow("plain") << "fit Ж"
                               << "fit Ж";
        QTest::newRow("formula") << "=1+1"
                                 << "'=1+1";
        QTest::newRow("after blanks") << "  @SUM(A1)"
                                      << "'  @SUM(A1)";
        QTest::newRow("sign") << "-2+3"
                              << "'-2+3";
        QTest::newRow("number") << "-2.5e-3"
                                << "-2.5e-3";
        QTest::newRow("after a separator") << "a;=1,\"b\"\n"
                                           << "\"a;=1,\"\"b\"\"\n\"";
    }
    void spreadsheetExportEscapesNames()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, cell);
        QCOMPARE(formatJobsAsCsv({makeJobRef({"7", name})}, {JobColumn::Name, JobColumn::Id}, {}),
                 "Name,Id\n" + cell + ",7\n");
    }

    void idsAndTimesSortNumerically()
    {
        JobList jobs{
            makeJobRef({.id = "100", .name = "b", .state = State::Running, .started = 400}),
            makeJobRef({.id = "99", .name = "C", .state = State::Running, .started = 991}),
            makeJobRef({.id = "1000", .name = "a", .state = State::Finished, .started = 1, .ended = 101})};
        const auto sorted = [&](int column, Qt::SortOrder order) {
            sortJobs(jobs, column, order, {1000});
            return jobs[0]->status.name + jobs[1]->status.name + jobs[2]->status.name;
        };
        QCOMPARE(sorted(JobColumn::Id, Qt::AscendingOrder), "Cba");
        QCOMPARE(sorted(JobColumn::Name, Qt::AscendingOrder), "abC");
        QCOMPARE(sorted(JobColumn::Time, Qt::DescendingOrder), "baC");
    }

    void progressAdvancesUnlessStatusIsStale()
    {
        const JobRef job = makeJobRef({.state = State::Running, .started = 1000, .timeLimit = 100});
        QCOMPARE(getJobProgress(*job, {1025}), 0.25);
        QCOMPARE(getJobProgress(*job, {5000}), 1.0);
        QVERIFY(!getJobProgress(*job, {1025, {{"here", 1010}}}));
    }

    void adviceReflectsResourceUsage()
    {
        constexpr qint64 gibibyte = qint64(1) << 20;
        const JobStatus finished{.state = State::Finished, .timeLimit = 86400};
        const Usage idle{590, 4800, 8, 600, {gibibyte}, {16 * gibibyte}};
        QCOMPARE(formatUsageAdvice(idle, finished),
                 "Request 1 CPU, 1.25 GiB of memory in total, and a time limit of 20 minutes.");
        QCOMPARE(formatUsageAdvice(idle, {.state = State::Running}), "");
        QCOMPARE(formatUsageAdvice({1, 80, 8, 10, {1000}, {gibibyte}}, finished), "");
        VERIFY_HAS(formatUsageAdvice({590, 600, 1, 600, {3 * gibibyte}, {4 * gibibyte}},
                                     {.state = State::Finished, .timeLimit = 900}),
                   "matched the usage");
        VERIFY_HAS(formatUsageAdvice({5, 5, 1, 5, {4 * gibibyte}, {4 * gibibyte}}, {.state = State::Failed}),
                   "such as 8 GiB");
    }

    void loadHistoryDerivesFromJobTimes()
    {
        const JobList jobs{
            makeJobRef({.state = State::Finished, .submitted = 50, .started = 110, .ended = 130}),
            makeJobRef({.state = State::Running, .submitted = 110, .started = 120}),
            makeJobRef({.state = State::Queued, .submitted = 130}),
            makeJobRef({.state = State::Unknown, .submitted = 100, .started = 100})};
        QString counts;
        for (const LoadSample& sample : computeLoadHistory(jobs, "here", 100, 140, 4))
            counts += QString("%1/%2 ").arg(sample.running).arg(sample.waiting);
        QCOMPARE(counts, "0/1 1/1 2/0 1/1 1/1 ");
    }
};

QTEST_GUILESS_MAIN(ListTest)
#include "list_test.moc"
