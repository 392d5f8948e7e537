#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

struct FunctionCall {
    QString language; // python or matlab
    QString file;     // absolute, or relative to the job directory
    QString name;
    QString arguments;

    [[nodiscard]] QStringList toShellWords() const;
};

// Validates `function` (FILE[:NAME]) and `arguments`, and attaches the file if necessary. Fails if either is
// invalid or the file is not found.
[[nodiscard]] Result<FunctionCall> prepareCall(JobSpec& spec, const QString& function,
                                               const QString& arguments, const RemoteLookupResults& lookups);

// Adds the internal files that call a function in `language`.
void addCallFiles(JobSpec& spec, const QString& language);
// Returns the shell command that calls a function. `words` are the shell words for its file, name and
// arguments.
QString buildCallCommand(const JobSpec& spec, const QString& language, const QStringList& words);

// The three parts of that command, in order. `program` is a file of resources/job, without its extension.
QString buildCallVariables(const JobSpec& spec, const QStringList& words);
QString buildCallWrapper();
QString buildInterpreterCommand(const JobSpec& spec, const QString& language, const QString& program);
// Like buildCallVariables(), for an Octave process that gets labindex and the related functions; adds their
// files.
QString prepareRole(JobSpec& spec, const FunctionCall& call, const QString& role);

} // namespace bd
