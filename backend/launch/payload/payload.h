#pragma once

#include "backend/model/job_request.h"

#include <QMap>
#include <optional>
#include <variant>

namespace bd {

struct JobSpec;
struct RemoteLookupResults;

// Of an open pool, which gets its work later.
struct NoPayload {};

struct CommandPayload {
    QStringList arguments; // the first is the program
};

// A user's job script that its own scheduler runs.
struct NativeScript {
    QString path;           // on the cluster; relative to the job's directory if the script is uploaded
    QStringList lines;      // without the directives that the request replaces
    QString componentQueue; // the default for each later component of a heterogeneous job
    QString interpreter;    // shell words; empty if the scheduler's default shell runs it
    bool hasCustomInterpreter = false; // the interpreter comes from the -S directive, and is not a shell
    bool hasOwnName = false;           // a directive sets the job name
    QString scriptArray;               // the array directive, in the format of ArrayIndices::toString()
    int scriptArrayLimit = 0;
    QString runDirectory;       // after its own --chdir; empty without one
    QStringList newDirectories; // in the job's directory, for its logs and --chdir
    QStringList arrayVariables; // NAME=value of the whole array, for a rerun of a part
};

struct ScriptPayload {
    QString path;
    QStringList arguments;
    QString array; // replaces the script's array directive
    // resolvePayload() sets the remaining members.
    std::optional<NativeScript> native; // unset if the script is for another scheduler
    QStringList uploadPatterns;         // the script and the files that it names
    QStringList omittedPaths;           // the other local paths that it names
};

struct FunctionPayload {
    QString function; // FILE[:NAME]
    QString arguments;
};

// A job file's list of tasks.
struct DistinctPayload {
    std::vector<TaskRequest> tasks;
    QMap<QString, QString> callCommands; // shell words by language; set by resolvePayload()
};

// The Octave console of an open pool.
struct ConsolePayload {};

// What a job runs.
using Payload =
    std::variant<NoPayload, CommandPayload, ScriptPayload, FunctionPayload, DistinctPayload, ConsolePayload>;

// Fails unless `request` has exactly one thing to run, or none for an open pool.
[[nodiscard]] Result<Payload> parsePayload(const JobRequest& request);
// Finds the payload's files, and passes its command or call to the spec's execution. Fails if it is invalid.
[[nodiscard]] Result<> resolvePayload(JobSpec& spec, const RemoteLookupResults& lookups);

} // namespace bd
