#pragma once

#include "app/bdeck/arguments/subcommand.h"

// Each function adds the subcommands of one file in this directory to `parent`.
namespace bd::cli {

void addActionCommands(const Subcommand& parent);
void addCleanCommand(const Subcommand& parent);
void addDiagnosticsCommand(const Subcommand& parent);
void addFetchCommand(const Subcommand& parent);
void addJobsCommand(const Subcommand& parent);
void addLogsCommand(const Subcommand& parent);
void addNodesCommand(const Subcommand& parent);
void addOutputsCommand(const Subcommand& parent);
void addPoolCommands(const Subcommand& parent);
void addPoolOpenCommand(const Subcommand& parent);
void addPoolShellCommand(const Subcommand& parent);
void addProfileCommands(const Subcommand& parent);
void addProfileSharingCommands(const Subcommand& parent);
void addProfileValidateCommand(const Subcommand& parent);
void addShowCommand(const Subcommand& parent);
void addUpdateCommand(const Subcommand& parent);
void addWaitCommand(const Subcommand& parent);
// `jobCommand` is what follows "--" on the command line.
void addSubmitCommands(const Subcommand& parent, const QStringList& jobCommand);

// Applies KEY=VALUE `assignments` to `profile`, and warns about those that have no effect.
Result<> applyAssignments(Profile& profile, const QStringList& assignments);

} // namespace bd::cli
