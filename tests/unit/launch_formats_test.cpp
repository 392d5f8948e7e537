#include "backend/formats/job_file.h"
#include "backend/formats/submit_flags.h"
#include "backend/launch/job_spec.h"
#include "backend/tracking/rules/task_job_state.h"
#include "tests/support/sandbox.h"

#include <QRandomGenerator>

using namespace bd;
using namespace bd::test;

namespace {

QString makeRandomText(QRandomGenerator& random)
{
    static const QStringList pieces{"a",  " ",  "\\", "\n",  "\x1f", "'", "\"", "Ж",
                                    "{}", ": ", "#",  "\\n", "0037", ",", "~",  "null"};
    QString text = "x";
    for (int count = random.bounded(6); count > 0; --count)
        text += pieces[random.bounded(int(pieces.size()))];
    return text;
}

Job makeSweepJob(const QByteArray& journal)
{
    Job job{.origin = JobOrigin::Managed,
            .number = 1,
            .status = {.id = "7", .state = State::Queued, .array = {3}},
            .kind = JobKind::Tasks};
    applyJournalEntries(job, parseJournal(journal, 3));
    return job;
}

constexpr auto partialJournal = "10 1 2 queued running n1\n11 1 2 running finished n1 1 0 1 exit\n";

} // namespace

// Job files, task lists, and the journal.
class LaunchFormatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void requestsAndInputsRoundTrip()
    {
        for (quint32 seed = 0; seed < 300; ++seed) {
            QRandomGenerator random(seed);
            const auto randomText = [&random] { return makeRandomText(random); };
            const JobRequest request{
                .name = randomText(),
                .command = {randomText(), {}, randomText()},
                .fieldOverrides = {{"job.environment", {"A=" + randomText().simplified().remove('\x1f')}},
                                   {"job.time_limit", {"2h"}}},
                .currentDirectory = "/x",
                .function = randomText(),
                .arguments = randomText(),
                .parameters = {randomText(), randomText()},
                .tasks = {{{randomText()}}, {{}, randomText(), randomText()}},
                .hold = seed % 2 == 0};
            const auto read = jobFromYaml(jobToYaml(request));
            VERIFY_OK(read);
            QVERIFY2(*read == request, jobToYaml(request).constData());

            TaskList list(TaskList::Distinct);
            list.add(request.command);
            list.add(request.parameters);
            const TaskList decoded = TaskList::decode(list.encoded());
            QCOMPARE(decoded.count(), 2);
            QCOMPARE(decoded.getFields(1) + decoded.getFields(2), request.command + request.parameters);
        }
    }

    void flagsOverrideJobFileKeysOfSameGroup()
    {
        const JobRequest file =
            jobFromYaml("function: f.py\nargs: '[1]'\nrange: 1:9\nstep: 2\nmodules: [a]\ntime_limit: 1h")
                .value();
        const JobRequest merged = applyOverrides(file, {.command = {"true"},
                                                        .fieldOverrides = {{"job.modules", {"b"}}},
                                                        .profile = "p",
                                                        .each = "list"});
        QCOMPARE(formatCommandLine(merged).remove("\\\n  "),
                 "cd ~ &&\nbdeck submit -p p --each=list --time=1h --module=a --module=b -- true");
    }

    void homeExpansionSkipsInputs()
    {
        const QStringList command = parseCommandLine("printf [%s] '$(id)' ~/x '~/y' {}", false).value();
        QCOMPARE(run(command, {"HOME=/h"}).out, "[$(id)][/h/x][~/y][{}]");
        VERIFY_OK(buildJobSpec(makeBuiltInProfile(), {.command = command, .range = "1:2"}));
    }

    void journalParsingIsIndependentOfChunking()
    {
        const QByteArray journal =
            partialJournal + QByteArray("garbage\n12 3 9 queued running n1\n") + QByteArray(2, 0) + '\n' +
            "12 3 1 queued running n2\n13 3 1 running failed n2 1 2 1 exit Oops: a b\n";
        for (qsizetype cut = 0; cut <= journal.size(); ++cut) {
            Job job = makeSweepJob(journal.left(cut));
            applyJournalEntries(job, parseJournal(journal.mid(job.journalSize), job.status.array.total));
            QCOMPARE(job.status.array, (TaskCounts{3, 2, 1, 0}));
            QCOMPARE(job.firstFailure, "Task 3: Oops: a b");
        }
    }

    void arrayFinishesOnlyWithCompleteJournal()
    {
        const JobStatus completed{.id = "7", .state = State::Finished, .exitCode = 0};
        Job lagging = makeSweepJob(partialJournal);
        reconcileTaskJob(lagging, {.inQueue = &completed, .now = 1000});
        QCOMPARE(lagging.status.state, State::Finishing);
        reconcileTaskJob(lagging, {.now = 1200});
        QCOMPARE(lagging.status.state, State::Unknown);
        applyJournalEntries(
            lagging, parseJournal("12 3 1 queued running n1\n13 3 1 running finished n1 1 0 1 exit\n", 3));
        reconcileTaskJob(lagging, {.now = 1300});
        QCOMPARE(lagging.status.state, State::Finished);

        const JobStatus timedOut{.id = "7", .state = State::Failed, .reason = {"Out of time"}};
        Job stopped = makeSweepJob(partialJournal);
        reconcileTaskJob(stopped, {.inQueue = &completed, .inHistory = &timedOut, .now = 1000});
        QCOMPARE(stopped.status.state, State::Failed);
        QCOMPARE(stopped.status.reason.text, "1 of 3 tasks never ran. Out of time");
    }
};

QTEST_GUILESS_MAIN(LaunchFormatsTest)
#include "launch_formats_test.moc"
