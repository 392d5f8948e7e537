#pragma once

#include "backend/schedulers/scheduler.h"

// Helpers shared by the schedulers' submit commands.
namespace bd {

// Returns a command that prints the path of `program` if the host has it.
Command buildWhichCommand(const char* program);
// Returns `command` set to print times in UTC and messages in English.
Command withCLocale(Command command);

// Reduces `name` to what every scheduler accepts: ASCII letters, digits and -_+, starting with a letter, and
// at most `maxLength` characters.
QString sanitizeJobName(const QString& name, qsizetype maxLength);
// Returns the sanitized `name` followed by the base name of `directory`, for schedulers that do not list
// directories.
QString makeTaggedJobName(const QString& name, const QString& directory);

// Returns the submit arguments of the profile, the script and the job, in increasing precedence.
QStringList collectUserArguments(const Allocation& allocation);
// Fails if a user argument matches `reserved`: options that would hide the job or its end from Batchdeck.
[[nodiscard]] Result<> checkReservedArguments(const Allocation& allocation,
                                              const QRegularExpression& reserved);
[[nodiscard]] Result<> makeReservedArgumentError(const QString& argument);
// Returns the profile's submit arguments, then its queue, account and e-mail options. The address follows
// `mailOptions`.
QStringList buildProfileOptions(const Profile& settings, const QString& accountOption,
                                const QStringList& mailOptions);
// Keeps only the last occurrence of each option with its values, except for `additiveOptions`.
QStringList deduplicateOptions(const QStringList& options, const QStringList& additiveOptions);
// Removes the options that the job script's own directives repeat, except for `additiveOptions`.
QStringList omitScriptOptions(const QStringList& options, const Allocation& allocation,
                              const QStringList& additiveOptions);
// Returns "%LIMIT" if the allocation limits concurrent array elements, or else an empty string.
QString formatArrayLimit(const Allocation& allocation);
// Returns JOB_DIRECTORY from a command line that names a file in JOB_DIRECTORY/.batchdeck/origin, or an empty
// string.
QString extractJobDirectory(const QString& commandLine);
// Returns one directive line for each option and its values, which are quoted with `quoteArgument`.
QStringList formatDirectiveLines(const QString& prefix, const QStringList& options,
                                 QString (*quoteArgument)(const QString&));

// Returns the time limit of one allocation, which may run several tasks in sequence.
std::optional<Seconds> getTimeLimit(const Allocation& allocation);
// Formats `limit` as HH:MM:SS.
QString formatWallTime(Seconds limit);
// Returns the ranks per node if the allocation requests a node count, or else 1.
int getRanksPerNode(const Allocation& allocation);
// Returns the mpirun settings for a scheduler that lists a job's hosts in the file named by the variable
// `hostFileVariable`.
Scheduler::ParallelStart makeMpirunStart(const Allocation& allocation, const QString& hostFileVariable,
                                         const QString& onNode);
// Configures Open MPI with the hosts in the file that `variable` names, and with `remoteShells` in order of
// preference. A build without support for the scheduler would otherwise start every rank on the first node.
void addHostFile(Scheduler::ParallelStart& start, const QString& variable, const QString& remoteShells);
// Returns Open MPI variables that allow more ranks than cores, and disable binding, which would put every job
// on the same cores.
QStringList listOversubscribeVariables();
// Returns `size` divided by `parts`, in MiB, rounded up.
qint64 toMebibytes(Size size, qint64 parts = 1);
// Returns a priority one above the first pending job for Promote, or else one below the last.
qint64 computeReorderPriority(Action::Type action, const PendingQueue& pendingQueue);
// Returns a query for the number that `command` prints after `label`, or else `defaultValue`.
QueryFor<int> buildNumberQuery(Command command, const QString& label, int defaultValue);

} // namespace bd
