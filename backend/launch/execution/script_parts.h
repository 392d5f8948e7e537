#pragma once

#include "backend/formats/job_directory.h"
#include "backend/launch/job_spec.h"

// The parts of a job script that several executions share.
namespace bd {

// Returns the lines that enter the job's start directory and run its set-up.
QStringList buildPreparationLines(const JobSpec& spec);
QStringList wrapInSubshell(const QStringList& body);
// Both return arguments of the scripts in resources/job.
QString formatRetriesAndTimeout(const TaskSettings& task);
QString formatOutputMode(const TaskSettings& task);

// Returns the MPI launcher's command line, and appends the lines that must precede it to `lines`.
QString buildLauncherCommand(const JobSpec& spec, QStringList& lines);
void addRunnerFiles(JobSpec& spec);
// Returns the line that builds the runner. It must follow the user's modules and set-up, which select the
// MPI.
QString buildRunnerSetupLine();

// One run of a command, whose start and exit go to the job's event log.
struct RecordedRun {
    QStringList setupLines; // after the user's set-up
    QString command;
    bool appliesTaskSettings = true; // retries, the timeout and the output mode apply to `command`
    bool startsOnEveryRank = false;  // the scheduler runs the whole script once for each rank
    bool savesEnvironment = false;   // in a file, which is deleted afterwards
    bool hasErrorFiles = false;      // in task-output, even if the job calls no function
};
QStringList buildRecordedRun(const JobSpec& spec, const RecordedRun& run);

} // namespace bd
