#include "backend/launch/job_script.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/job_setup.h"
#include "backend/launch/payload/native_script.h"
#include "backend/launch/windows_job.h"

namespace bd {

QString buildJobScript(const JobSpec& spec, const QString& label, const QString& directory)
{
    const Scheduler& scheduler = getScheduler(spec.allocation.settings.scheduler.type);
    if (spec.allocation.settings.connection.isWindows)
        return buildWindowsScript(spec, label, scheduler.buildDirectives(spec.allocation, directory));
    if (spec.getNativeScript())
        return buildSubmittedScript(spec, directory);
    const bool isScheduled = spec.getKind() != JobKind::Pooled;
    QStringList lines{"#!/bin/bash -l"};
    if (isScheduled)
        lines << scheduler.buildDirectives(spec.allocation, directory);
    lines << ""
          << "set +eux" << QString(R"(batchdeck_home="$HOME")") + homeLineSuffix
          << "cd " + buildPathWord(directory) + " || exit"
          << "export BATCHDECK_JOB=" + label + " BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1";
    if (isScheduled)
        lines << "PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH"; // as it was before the login files
    lines << QString("exec >>%1 2>>%2").arg(jobDirectory::outputFile, jobDirectory::errorFile);
    lines << buildDependencyCheck(spec);
    lines << spec.execution->buildScriptBody(spec);
    return lines.join('\n') + '\n';
}

QString buildPreviewScript(const JobSpec& spec)
{
    return buildJobScript(spec, "jobN",
                          jobDirectory::path(spec.allocation.settings.scheduler.storage, "jobN", "TOKEN"));
}

} // namespace bd
