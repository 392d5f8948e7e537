#pragma once

#include "app/bdeck/invocation.h"

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace bd::cli {

using Handler = std::function<Result<ExitStatus>(Invocation&)>;

// Declares one subcommand and its options, which store their values when the command line is parsed. Every
// subcommand has --json and --verbose.
class Subcommand {
public:
    // Constructs the root command. Parsing sets `handler` to that of the selected subcommand.
    Subcommand(CLI::App& app, Invocation& invocation, Handler& handler)
        : m_app(app), m_invocation(invocation), m_handler(handler)
    {
    }

    [[nodiscard]] Subcommand addGroup(const char* name, const QString& summary) const;
    [[nodiscard]] Subcommand addCommand(const char* name, const QString& summary,
                                        const QString& example) const;

    // Sets `run` as the handler. Returns the options that it will receive, as targets for the functions
    // below.
    template <typename Options>
    Options& setHandler(Result<ExitStatus> (*run)(Invocation&, const Options&))
    {
        const auto options = std::make_shared<Options>();
        bindHandler([run, options](Invocation& invocation) { return run(invocation, *options); });
        return *options;
    }

    // A `name` without a dash is a positional argument.
    Subcommand& addValue(const QString& name, const QString& placeholder, QString& target,
                         const QString& help);
    Subcommand& addRequiredValue(const QString& name, QString& target, const QString& help);
    // The option may be given without its value.
    Subcommand& addOptionalValue(const QString& name, const QString& placeholder,
                                 std::optional<QString>& target, const QString& help);
    // The option may be repeated. An error from `add` is a usage error.
    Subcommand& addValues(const QString& name, const QString& placeholder,
                          std::function<Result<>(const QString&)> add, const QString& help);
    // Like addValues(), and splits each value at its commas.
    Subcommand& addList(const QString& name, const QString& placeholder, QStringList& target,
                        const QString& help);
    enum Count { One, OneOrMore, Any };
    Subcommand& addPositionals(const QString& name, Count count, QStringList& target, const QString& help);
    Subcommand& addFlag(const QString& name, bool& target, const QString& help);

    Subcommand& addProfileOption(QString& target, const QString& help);
    Subcommand& addJobs(JobSelection& target, Count count);
    // These set members of the Invocation.
    Subcommand& addYesFlag(const QString& help = tr("Do not ask for confirmation"));
    Subcommand& addDryRunFlag(const QString& help);
    Subcommand& addVerboseFlag();

private:
    void bindHandler(Handler handler);
    CLI::Option* addOption(const QString& name, const QString& placeholder,
                           std::function<Result<>(const QString&)> add, const QString& help);

    CLI::App& m_app;
    Invocation& m_invocation;
    Handler& m_handler;
};

} // namespace bd::cli
