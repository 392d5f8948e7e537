#pragma once

#include "backend/launch/payload/user_script.h"
#include "backend/model/command.h"

// A user's job script on its own scheduler. The scheduler gets the script itself, with the profile's defaults
// before its directives, and one line before its first command. That line replaces the shell with the
// supervisor, resources/job/script.sh, which runs an unchanged copy of the script and records its outcome.
namespace bd {

// Sets ScriptPayload::native. Returns the shell words that run the copy, after its interpreter. Fails for a
// request that the scheduler could not honor together with the script's directives.
[[nodiscard]] Result<QString> prepareNativeScript(JobSpec& spec, const UserScript& script);

// These three functions require a native script, and an allocation that prepareJob() has fitted to the
// cluster.
void addSupervisorFiles(JobSpec& spec);
QString buildSubmittedScript(const JobSpec& spec, const QString& jobDirectory);
// Returns the submit command for resources/shell/submit.sh. Its script defines the shell function that its
// arguments call.
Command buildScriptSubmitCommand(const JobSpec& spec, const QString& jobDirectory);

} // namespace bd
