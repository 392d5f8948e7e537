#include "backend/services/checks/test_evaluation.h"

#include <QMap>
#include <QRegularExpression>

namespace bd {
namespace {

QString getNodeName(const TestJobs::Test& test)
{
    return test.record.host.isEmpty() ? test.job.status.nodes : test.record.host;
}

} // namespace

std::optional<Error> findStorageAccessError(const std::vector<TestJobs::Test>& tests, const QString& storage)
{
    for (const TestJobs::Test& test : tests) {
        if (test.hasEnded() && test.record.started == 0 && test.job.status.started > 0)
            return Error{Error::Failed,
                         tr("The node %1 did not write to %2.").arg(getNodeName(test), storage),
                         tr("Choose a job storage that the nodes can write to, such as a shared home or "
                            "scratch directory."),
                         test.errors};
    }
    return {};
}

Finding makeQueueTimeoutFinding(const TestJobs::Test& test, Seconds timeout)
{
    return Finding::warning(tr("The test job was accepted, but had not run after %1, and was cancelled.")
                                .arg(formatDuration(timeout)),
                            tr("Validate again when the queue is shorter, or with a queue for tests."),
                            test.job.status.reason.text);
}

Result<Finding> evaluateBatchCheck(const std::vector<TestJobs::Test>& tests, const Profile& profile)
{
    QMap<QString, QStringList> nodesByInterpreters;
    for (const TestJobs::Test& test : tests) {
        if (!test.hasEnded())
            continue;
        if (test.record.exitCode && !test.record.ran) {
            return fail(
                Error::Failed,
                tr("The working directory, modules or job set-up failed on %1.").arg(getNodeName(test)),
                tr("Fix them in the profile’s job settings."), test.errors);
        }
        if (test.record.exitCode != 0)
            return fail(Error::Failed, tr("The test job is %1.").arg(stateName(test.job.status.state)),
                        test.job.status.reason.text, test.errors);
        QStringList& nodes = nodesByInterpreters[test.output];
        nodes << getNodeName(test);
        nodes.removeDuplicates();
    }
    QStringList groups;
    for (const auto& [interpreters, nodes] : nodesByInterpreters.asKeyValueRange())
        groups << nodes.join(", ") + ":\n" + interpreters;
    if (groups.size() > 1)
        return Finding::warning(tr("It ran, but the nodes have different interpreters."),
                                tr("Load one with a module or the job set-up."), groups.join("\n\n"));
    // The defaults need not exist, since many jobs use neither.
    const QStringList found = nodesByInterpreters.firstKey().split('\n');
    for (qsizetype line = found.size() - 2;
         const QString& interpreter : {profile.job.python, profile.job.matlab}) {
        if (found.value(line++).endsWith(": not found") && !interpreter.isEmpty())
            return Finding::warning(tr("It ran, but %1 was not found on the nodes.").arg(interpreter),
                                    tr("Load it with a module or the job set-up, or give its full path."),
                                    groups.first());
    }
    return Finding{Stage::Passed,
                   {.message = tr("Ran on %1").arg(nodesByInterpreters.first().join(", ")),
                    .raw = nodesByInterpreters.firstKey()}};
}

Result<Finding> evaluateMpiCheck(const TestJobs::Test& test, int ranks, int nodes, const QStringList& modules)
{
    if (test.record.exitCode == 0 && !test.record.ran) {
        const QStringList mpiModules =
            modules.filter(QRegularExpression("mpi|mvapich", QRegularExpression::CaseInsensitiveOption));
        return Finding::warning(
            tr("mpicc cannot build an MPI program on %1. Other kinds of job do not need it.")
                .arg(getNodeName(test)),
            mpiModules.isEmpty()
                ? tr("For parallel jobs, install MPI with its headers, or load it in the job set-up.")
                : tr("The cluster offers the module %1. Add it under Jobs, Modules.")
                      .arg(mpiModules.mid(0, 3).join(tr(" or "))),
            test.errors);
    }
    const QString combinedOutput = (test.output + '\n' + test.errors).trimmed();
    const QString launcherHint =
        tr("Set the MPI launcher that the site recommends, such as mpirun or srun --mpi=pmix.");
    if (test.record.exitCode != 0)
        return fail(Error::Failed, tr("The MPI program was built, but did not run."), launcherHint,
                    combinedOutput);
    QStringList hosts;
    QStringList nodeNames;
    for (int rank = 0; rank < ranks; ++rank) {
        const auto match = QRegularExpression(QString(R"(rank %1 %2 %2 (\S+) (\S+))").arg(rank).arg(ranks))
                               .match(test.output);
        if (!match.hasMatch())
            return fail(Error::Failed,
                        tr("The ranks started, but as independent processes instead of one MPI job."),
                        launcherHint, combinedOutput);
        hosts << match.captured(1);
        nodeNames << match.captured(2);
    }
    hosts.removeDuplicates();
    nodeNames.removeDuplicates();
    // One host may run several of Slurm's nodes.
    const QStringList& used = nodeNames.size() > hosts.size() ? nodeNames : hosts;
    if (used.size() < nodes)
        return fail(Error::Failed,
                    tr("The job had %1 nodes, but all its ranks ran on %2.").arg(nodes).arg(used.join(", ")),
                    tr("Load an MPI that was built for this scheduler, or set the MPI launcher that the site "
                       "recommends."),
                    combinedOutput);
    return Finding::passed(tr("%1 ranks on %2").arg(ranks).arg(used.join(", ")));
}

Result<Finding> evaluateLauncherCheck(const TestJobs::Test& test, int ranks)
{
    QStringList hosts = test.output.simplified().split(' ', Qt::SkipEmptyParts);
    if (test.record.exitCode != 0 || hosts.size() != ranks)
        return Finding::warning(tr("The MPI launcher did not start %1 ranks.").arg(ranks),
                                tr("Other kinds of job do not need it."), test.errors);
    hosts.removeDuplicates();
    return Finding::passed(tr("%1 ranks started on %2").arg(ranks).arg(hosts.join(", ")));
}

Result<Finding> evaluatePoolCheck(const TestJobs::Test& test, int workers)
{
    bool isComplete = test.record.exitCode == 0;
    for (int task = 1; task <= TestJobs::poolProbeTasks; ++task)
        isComplete &= QString(test.output + '\n').contains(QString("task %1\n").arg(task));
    if (!isComplete)
        return fail(Error::Failed,
                    test.record.error.isEmpty() ? tr("The pool did not return every result.")
                                                : test.record.error,
                    tr("Other kinds of job are not affected."), test.errors);
    return Finding::passed(tr("%1 tasks on %2 workers").arg(TestJobs::poolProbeTasks).arg(workers));
}

} // namespace bd
