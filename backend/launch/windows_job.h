#pragma once

#include "backend/launch/job_spec.h"

// Jobs on Windows nodes. Their script only holds the settings; resources/powershell/job.ps1 does the work.
namespace bd {

// Fails if `request` needs a Unix shell on the nodes.
[[nodiscard]] Result<> checkForWindows(const JobRequest& request);
// Replaces the internal Unix scripts of `spec` with the PowerShell runtime and each task's command. Fails if
// a shell could evaluate a task's input.
[[nodiscard]] Result<> completeForWindows(JobSpec& spec);
QString buildWindowsScript(const JobSpec& spec, const QString& label, const QStringList& directives);

} // namespace bd
