#pragma once

#include "backend/launch/job_spec.h"
#include "backend/schedulers/directives.h"

namespace bd {

// Adds the local job script `resolveLocalPath` to the uploads. If the job runs in its job directory, also
// adds the files that the script names, at the same relative paths. Records in `spec` which named files are
// uploaded and which are not. Returns the value for NativeScript::path.
QString addScriptFiles(JobSpec& spec, const QString& localPath, const QString& text,
                       const SubmitOptions& options);

} // namespace bd
