// applyJobAction() against scripted replies.
#include "backend/services/actions/actions.h"
#include "tests/support/sandbox.h"
#include "tests/support/scripted_slurm.h"

using namespace bd;
using namespace bd::test;

class JobActionsTest : public QObject {
    Q_OBJECT

    static ActionOutcome applyToJob(ScriptedSlurm& slurm, Action::Type action, const Job& job)
    {
        return applyJobAction(slurm.backend, {action}, {std::make_shared<const Job>(job)}, {}).front();
    }

private Q_SLOTS:

    void cancelSendsOneCommandAndChecksQueue()
    {
        ScriptedSlurm slurm;
        const JobList jobs{std::make_shared<const Job>(slurm.addJob("41")),
                           std::make_shared<const Job>(slurm.addJob("42"))};
        slurm.executor.setResponder("scancel", [&](const Command&) {
            slurm.queue["41"]["State"] = slurm.queue["42"]["State"] = "CANCELLED";
            return Reply();
        });
        const auto outcomes = applyJobAction(slurm.backend, {Action::Cancel}, jobs, {});
        QCOMPARE(outcomes.size(), 2);
        for (const ActionOutcome& outcome : outcomes) {
            QCOMPARE(outcome.status, ActionOutcome::Done);
            QCOMPARE(outcome.job->status.state, State::Cancelled);
        }
        QCOMPARE(slurm.executor.listCalls("scancel"), QStringList{"scancel 41 42"});
    }

    void reusedIdIsNeverCancelled()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41", "RUNNING");
        slurm.queue["41"]["WorkDir"] = "/home/other";
        QCOMPARE(applyToJob(slurm, Action::Cancel, job).status, ActionOutcome::NoOp);
        QCOMPARE(slurm.executor.listCalls("scancel"), QStringList());
    }

    void refusedCancelIsReported()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41", "RUNNING");
        slurm.executor.setResponder("scancel", [](const Command&) { return Reply{1, {}, "Access denied"}; });
        VERIFY_HAS(applyToJob(slurm, Action::Cancel, job).error.message, "Access denied");
        QVERIFY(!slurm.poll(job).cancelRequested);
    }

    void holdIsDoneOnlyIfQueueShowsIt()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41");
        VERIFY_HAS(applyToJob(slurm, Action::Hold, job).error.message, "does not show the change");
        slurm.executor.setResponder("scontrol", [&](const Command&) {
            slurm.queue["41"]["Reason"] = "JobHeldUser";
            return Reply();
        });
        QCOMPARE(applyToJob(slurm, Action::Hold, job).job->status.state, State::Held);
        QCOMPARE(applyToJob(slurm, Action::Hold, job).status, ActionOutcome::NoOp);
        QCOMPARE(slurm.executor.listCalls("scontrol").size(), 2);
    }

    void destroyKeepsRecordUntilDirectoryIsRemoved()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41", "CANCELLED");
        slurm.poll(job);
        VERIFY_HAS(applyToJob(slurm, Action::Destroy, job).error.message, "could not be removed");
        QVERIFY(slurm.backend.jobs.findByReference(job.label())->has_value());
        slurm.executor.setResponder("destroy", [&](const Command&) {
            return Reply{0, "gone " + job.token.toUtf8()};
        });
        QCOMPARE(applyToJob(slurm, Action::Destroy, job).status, ActionOutcome::Done);
        QVERIFY(!slurm.backend.jobs.findByReference(job.label())->has_value());
    }

    void unreachableSiteLeavesActionUndone()
    {
        ScriptedSlurm slurm;
        const Job job = slurm.addJob("41");
        slurm.executor.setError(Error{Error::Unreachable, "No route."});
        const ActionOutcome outcome = applyToJob(slurm, Action::Cancel, job);
        QCOMPARE(outcome.status, ActionOutcome::NotDone);
        QCOMPARE(outcome.error.kind, Error::Unreachable);
    }
};

QTEST_GUILESS_MAIN(JobActionsTest)
#include "job_actions_test.moc"
