#include "backend/model/job_request.h"

#include "core/files.h"
#include "core/shell_words.h"

namespace bd {
QStringList JobOption::get(const JobRequest& request) const
{
    return std::visit(
        [&]<typename T>(T JobRequest::*field) -> QStringList {
            if constexpr (std::is_same_v<T, QStringList>)
                return request.*field;
            else if constexpr (std::is_same_v<T, bool>)
                return request.*field ? QStringList{"true"} : QStringList();
            else
                return (request.*field).isEmpty() ? QStringList() : QStringList{request.*field};
        },
        member);
}

void JobOption::set(JobRequest& request, const QStringList& values) const
{
    std::visit(
        [&]<typename T>(T JobRequest::*field) {
            if constexpr (std::is_same_v<T, QStringList>)
                request.*field = values;
            else if constexpr (std::is_same_v<T, bool>)
                request.*field = values.contains("true");
            else
                request.*field = values.value(0);
        },
        member);
}

const std::vector<JobOption>& jobOptions()
{
    using R = JobRequest;
    // clang-format off
    static const std::vector<JobOption> options{
        {"name", "TEXT", tr("The job’s name; by default, the program name"), &R::name},
        {"script", "FILE", tr("Run your own job script, with its directives; arguments after -- are passed to it"),
         &R::script, JobOption::Program},
        {"function", "FILE[:NAME]", tr("Call a function in a .py or .m file"), &R::function, JobOption::Program},
        {"args", "TEXT",
         tr("The function’s arguments: a JSON list for Python, or 'NOUT, {ARG, …}' for Octave and MATLAB"),
         &R::arguments},
        {"each", "FILE", tr("A task for each line of this file"), &R::each, JobOption::Inputs},
        {"range", "A:B", tr("A task for each integer from A to B"), &R::range, JobOption::Inputs},
        {"array", "SPEC", tr("With --script: run these array indices, such as 0-9 or 3,7-9%2, instead of the script’s"),
         &R::array, JobOption::Inputs},
        {"step", "S", tr("The step of --range"), &R::step},
        {"param", "NAME=V1,V2", tr("A task for each value; repeat it for a grid"), &R::parameters, JobOption::Inputs},
        {"mpi", "N", tr("Run on N MPI ranks; auto uses idle CPUs, from job.min_workers to job.max_workers"),
         &R::mpi, JobOption::Ranks},
        {"pvm", "N", tr("Run the program once, in a PVM virtual machine on the nodes of N workers"), &R::pvm,
         JobOption::Ranks},
        {"pool", "N", tr("Run the tasks, or a driver function or .m script, on N workers; auto as for --mpi"),
         &R::pool, JobOption::Ranks},
        {"on", "JOB", tr("Run on this open pool, without queueing"), &R::on, JobOption::Ranks},
        {"open", "", tr("With --pool and no command: keep the pool open for --on"), &R::open},
        {"console", "", tr("With --on and no command: start the console that “bdeck pool shell” attaches to"),
         &R::console},
        {"profile-code", "", tr("Record where a parallel or pool job spends its time, for “bdeck show --profile-code”"),
         &R::profileCode},
        {"nodes", "N", tr("The number of nodes to allocate"), &R::nodes},
        {"after", "JOB", tr("Start after this job succeeds; cancel if it does not"), &R::after},
        {"after-any", "JOB", tr("Start after this job ends, in any state"), &R::afterAny},
        {"hold", "", tr("Submit the job on hold"), &R::hold},
    };
    // clang-format on
    return options;
}

bool hasRelativePaths(const JobRequest& request)
{
    return std::ranges::any_of(QStringList{request.script, request.function, request.each} +
                                   request.fieldOverrides.value("job.attached_files"),
                               isRelativePath);
}

Result<QStringList> parseCommandLine(const QString& line, bool inShell)
{
    if (inShell)
        return QStringList{"bash", "-c", line};
    return splitShellArguments(line).transform([](const ShellArguments& arguments) {
        if (arguments.homeRelativeIndices.isEmpty())
            return arguments.list;
        // The home directory is known only on the cluster, so a remote shell expands ~. The arguments are
        // passed as positional parameters, so the shell does not interpret them.
        QString text = "exec";
        for (qsizetype i = 0; i <= arguments.homeRelativeIndices.last(); ++i)
            text += QString(arguments.homeRelativeIndices.contains(i) ? R"( "$HOME${%1#?}")" : R"( "${%1}")")
                        .arg(i + 1);
        return QStringList{"bash", "-c",
                           text + QString(R"( "${@:%1}")").arg(arguments.homeRelativeIndices.last() + 2),
                           "bash"} +
               arguments.list;
    });
}

} // namespace bd
