#pragma once

#include "backend/launch/job_spec.h"
#include "backend/schedulers/directives.h"

namespace bd {

// Reads the user's job script, and applies its directives to `spec`. Returns the shell words that run it.
[[nodiscard]] Result<QString> prepareScript(JobSpec& spec, const RemoteLookupResults& lookups);

// The input of prepareNativeScript() and prepareTranslatedScript().
struct UserScript {
    QString path; // as NativeScript::path; empty if only an earlier job has a copy
    QString text;
    Directives directives;
    SubmitOptions options;
};

// Returns the path of a directory that a directive names, or an empty string if it is in the job's directory.
QString resolveScriptDirectory(const JobSpec& spec, const QString& directory);
// Returns NAME=value for each variable with which the script's scheduler describes an array of these indices.
QStringList buildArrayVariables(const ArrayIndices& indices, const SubmitOptions& options);

} // namespace bd
