#pragma once

#include "backend/model/job.h"
#include "backend/schedulers/scheduler.h"

// The layout of a job directory on the cluster (STORAGE/jobN-TOKEN), and parsers for the files in it.
namespace bd::jobDirectory {

inline constexpr auto outputFile = "stdout.log";
inline constexpr auto errorFile = "stderr.log";
// Contains TASK.out and TASK.err for each task or rank, and the return values of functions.
inline constexpr auto taskOutputDirectory = "task-output";
// These three files are in .batchdeck, with the code that the job needs.
inline constexpr auto inputsFile = "inputs";
inline constexpr auto journalFile = "journal";
inline constexpr auto userScriptFile = "script";
// Returns the path of the file `name` in .batchdeck, relative to the job directory.
QString getInternalPath(const QString& name);
// Returns the absolute path of that file as a quoted shell argument, for use in the job script.
QString getInternalShellPath(const QString& name);

// Returns the directory that contains job.json, the script, the submit record and the event log: .batchdeck,
// or in format 1 the job directory itself.
QString getControlDirectory(const Job& job);

// Returns the path of the output files of a task or rank, without the extension.
QString getTaskOutputPath(const Job& job, int task);

// Returns the job directory STORAGE/LABEL-TOKEN.
QString path(const QString& storage, const QString& label, const QString& token);
// Returns the token in `path`, or an empty string if `path` is not a job directory.
QString extractToken(const QString& path);

// Returns whether Batchdeck uses `name` at the top level of a job directory: for the logs, task-output or
// .batchdeck.
bool isReservedName(QByteArrayView name);

// The label of validation jobs, which are excluded from job lists.
inline constexpr auto testLabel = "job0";
bool isTestDirectory(const QString& path);

// The exit status and output of the submit command, as stored in the file "receipt".
struct SubmitRecord {
    bool aborted = false; // the submit command never ran, and is now blocked from running
    int status = 0;
    QString reply;

    [[nodiscard]] SubmitResult parseResult(const SchedulerSettings& settings) const;
};
// Parses the lines of the file "receipt". Returns std::nullopt if it is incomplete.
std::optional<SubmitRecord> parseSubmitRecord(const QStringList& lines);

// The parsed event log (the file "record") of the job's latest attempt.
struct JobEventLog {
    std::optional<SubmitRecord> submitRecord;
    int lines = 0; // line count over all attempts
    QString id;
    QString host;
    qint64 started = 0;
    qint64 firstStarted = 0; // start time of the first attempt
    qint64 ended = 0;
    bool ran = false;              // the setup succeeded
    bool dependencyFailed = false; // a job that it depends on did not succeed
    bool signalled = false;        // it received a stop signal
    int retries = 0;
    qint64 outputFrom = 0;    // log offset at which the last try starts
    qint64 timedOutAfter = 0; // timeout in seconds, if the last try exceeded it
    std::optional<int> exitCode;
    QString error;                     // error message of a function or pool
    std::optional<qint64> closedAfter; // idle seconds after which an open pool closed; 0 if closed on request
};

// Builds a command that runs `script` with the directories of `jobs` as its arguments.
Command buildJobDirectoriesCommand(const Script& script, const JobList& jobs);
// Builds a command that runs `script` with the control directories of `jobs` as its arguments.
Command buildControlDirectoryCommand(const Script& script, const JobList& jobs);
// Returns the script `name`, preceded by the functions of resources/shell/job_directory.sh.
Script loadJobDirectoryScript(const QString& name);
Command buildAbortSubmitCommand(const JobList& jobs);

Command buildEventLogsCommand(const JobList& jobs);
JobEventLog parseEventLog(const QByteArray& file);
// Parses the reply to buildEventLogsCommand(). The result is keyed by job token.
QHash<QString, JobEventLog> parseEventLogs(const Reply& reply);

} // namespace bd::jobDirectory
