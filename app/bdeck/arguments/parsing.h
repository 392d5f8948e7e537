#pragma once

#include "app/bdeck/arguments/subcommand.h"

namespace bd::cli {

// Returns the handler of the subcommand in `argv`, and stores the common options in `call`. After --help or a
// usage error, which it prints, it returns the exit status instead.
std::expected<Handler, ExitStatus> parseArguments(int argc, char** argv, Invocation& invocation);

// Returns the names of the subcommands and long options of `command`.
QStringList listCompletionWords(const CLI::App& command);
// Returns the completions of the last of `words`, which is the one being typed.
QStringList listCompletions(const CLI::App& app, QStringList words);
QString buildManualPage(const CLI::App& app);

} // namespace bd::cli
