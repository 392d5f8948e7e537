#include "backend/launch/job_setup.h"

#include "backend/formats/job_directory.h"
#include "backend/model/shell_quoting.h"
#include "core/shell_words.h"

namespace bd {
namespace {

// Numerical libraries start a thread for each core unless the scheduler binds CPUs or these variables are
// set.
QStringList buildThreadDefaults(const JobSpec& spec)
{
    // A single process that requested no CPUs may have been given a whole node.
    if (spec.getKind() == JobKind::Batch && spec.allocation.ranks == 0 && !spec.requestsCpus)
        return {};
    const Profile& settings = spec.allocation.settings;
    QString count = QString::number(settings.task.cpus.value_or(1));
    if (const QString variable = getProfileCapabilities(settings).cpuCountVariable; !variable.isEmpty())
        count = QString("${%1:-%2}").arg(variable, count);
    QStringList lines{QString(R"(export OMP_NUM_THREADS="${OMP_NUM_THREADS:-%1}")").arg(count)};
    // These take precedence over OMP_NUM_THREADS, which each job on an open pool may set for itself.
    for (const char* name : {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
        if (spec.getKind() != JobKind::OpenPool)
            lines << QString(R"(export %1="${%1:-${OMP_NUM_THREADS%%,*}}")").arg(name);
    }
    return lines;
}

} // namespace

QString buildPathWord(const QString& path)
{
    return posix::quotePath(path, R"("$batchdeck_home")");
}

QStringList buildSetupLines(const JobSpec& spec)
{
    const JobSettings& job = spec.allocation.settings.job;
    QStringList lines;
    for (const QString& module : job.modules)
        lines << "module load " + quoteShellArgument(module) + " || exit";
    if (!job.conda.isEmpty())
        lines << loadShellScript("conda").text.trimmed().split('\n')
              << "batchdeck_activate_conda " + posix::quoteCommandLine(quoteShellArgument(job.conda)) +
                     " || exit";
    QStringList paths;
    std::ranges::transform(job.paths, std::back_inserter(paths), buildPathWord);
    if (!job.attachedFiles.isEmpty())
        paths.prepend(R"("$BATCHDECK_FOLDER")");
    for (const char* variable : {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "OCTAVE_PATH", "MATLABPATH"}) {
        if (!paths.isEmpty())
            lines << QString(R"(export %1=%2"${%1:+:$%1}")").arg(variable, paths.join(':'));
    }
    // A user's own job script gets no default variables, as under its scheduler.
    const bool hasDefaults = !spec.getScript();
    if (hasDefaults)
        lines << R"(export PYTHONUNBUFFERED="${PYTHONUNBUFFERED-1}")";
    for (const QString& variable : job.environment)
        lines << "export " + variable.section('=', 0, 0) + '=' + quoteShellArgument(variable.section('=', 1));
    if (!job.setup.isEmpty()) {
        // Unlike set -e, the trap ignores failures inside functions and sourced files, which expect to
        // continue.
        lines << R"(trap '[ -n "${BASH_SOURCE[1]:-}" ] || exit' ERR)"
              << "eval " + quoteShellArgument(job.setup) << "trap - ERR";
    }
    return hasDefaults ? lines + buildThreadDefaults(spec) : lines;
}

QStringList buildDependencyCheck(const JobSpec& spec)
{
    if (spec.dependencyArguments.isEmpty())
        return {};
    return {"bash " + jobDirectory::getInternalShellPath("after.sh") + ' ' +
            spec.dependencyArguments.join(' ') + R"( || { echo "$(date +%s) forsaken" >>)" +
            jobDirectory::getInternalShellPath("record") + "; exit 1; }"};
}

} // namespace bd
