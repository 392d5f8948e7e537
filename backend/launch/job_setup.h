#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Ends the one line of a job's script in which resources/shell/submit.sh replaces "$HOME" with its value on
// the login node. On a compute node, HOME may differ or be unset.
inline constexpr auto homeLineSuffix = " # HOME of the login node";

// Returns a shell word for a path on the cluster, in which ~ is the script's variable batchdeck_home.
QString buildPathWord(const QString& path);

// Returns the shell lines that load the job's modules and conda environment, set its search paths and
// variables, and run its set-up. They exit the shell if one step fails.
QStringList buildSetupLines(const JobSpec& spec);

// Returns the shell line that ends the job if one of its dependencies did not succeed; empty if
// `spec.dependencyArguments` is.
QStringList buildDependencyCheck(const JobSpec& spec);

} // namespace bd
