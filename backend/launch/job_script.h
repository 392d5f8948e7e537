#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Returns the script that the scheduler runs for the job `label` in `directory`. The script writes the event
// log that job_directory.h parses.
QString buildJobScript(const JobSpec& spec, const QString& label, const QString& directory);
// Returns the job script with placeholders for the job's number and token.
QString buildPreviewScript(const JobSpec& spec);

} // namespace bd
