#include "app/bdeck/arguments/parsing.h"
#include "app/bdeck/commands/commands.h"
#include "backend/profiles/fields.h"

#include <CLI/CLI.hpp>
#include <QFileInfo>

namespace bd::cli {
namespace {

// Returns the flag that should precede `argument`, which was passed to submit without one.
QString suggestFlag(const QString& argument)
{
    static const QHash<QString, QString> flags{
        {"yaml", "--file"}, {"yml", "--file"},      {"py", "-- python3"},  {"m", "--function"},
        {"sh", "--script"}, {"sbatch", "--script"}, {"slurm", "--script"}, {"pbs", "--script"}};
    return flags.value(QFileInfo(argument).suffix(), "--");
}

QString formatSuggestion(const CLI::App& command, const QString& extraArgument)
{
    const QString nearest = findNearestMatch(extraArgument.section('=', 0, 0), listCompletionWords(command));
    return nearest.isEmpty() ? QString() : ' ' + tr("Did you mean %1?").arg(nearest);
}

ExitStatus reportParseError(const CLI::App& app, const CLI::ParseError& error)
{
    QString path = "bdeck";
    const CLI::App* command = &app;
    while (!command->get_subcommands().empty()) {
        command = command->get_subcommands().front();
        path += ' ' + QString::fromStdString(command->get_name());
    }
    const QString extraArgument =
        QString::fromStdString(command->remaining().empty() ? "" : command->remaining().front());
    QString message = QString::fromUtf8(error.what()) + '.';
    if (extraArgument.startsWith('-'))
        message = tr("“%1” has no option “%2”.").arg(path, extraArgument) +
                  formatSuggestion(*command, extraArgument);
    else if (!extraArgument.isEmpty() && path == "bdeck submit")
        message =
            tr("Add “%1” before it: bdeck submit %1 %2 …").arg(suggestFlag(extraArgument), extraArgument);
    else if (!extraArgument.isEmpty())
        message = tr("“%1” does not accept the argument “%2”.").arg(path, extraArgument) +
                  formatSuggestion(*command, extraArgument);
    return reportError({Error::BadInput, message, tr("See “%1 --help”.").arg(path)});
}

} // namespace

std::expected<Handler, ExitStatus> parseArguments(int argc, char** argv, Invocation& invocation)
{
    const std::span arguments(argv, argc);
    const auto separator = std::ranges::find(arguments, std::string_view("--"));
    // A usage error comes before the parser has stored any flag.
    setJsonErrors(std::find(arguments.begin(), separator, std::string_view("--json")) != separator);
    for (const char* argument : arguments) {
        if (!QByteArrayView(argument).isValidUtf8())
            return std::unexpected(
                reportError({Error::BadInput, tr("The argument “%1” is not UTF-8 text.").arg(argument)}));
    }
    const int nameIndex = argc > 1 && qstrcmp(argv[1], "--verbose") == 0 ? 2 : 1;
    const QByteArray subcommandName = nameIndex < argc ? argv[nameIndex] : "";
    // The parser must not see the options of a job's command.
    const int parsedCount = subcommandName == "submit" ? int(separator - arguments.begin()) : argc;
    QStringList jobCommand;
    for (int index = parsedCount + 1; index < argc; ++index)
        jobCommand << QString::fromUtf8(argv[index]);

    CLI::App app(tr("Batchdeck: run jobs on this computer or on a cluster, and watch them.").toStdString(),
                 "bdeck");
    app.set_version_flag("--version", "bdeck " BATCHDECK_VERSION);
    app.require_subcommand(1);
    app.footer(tr("Exit status: 0 success; 1 a job failed or was cancelled or rejected; 2 invalid input;\n3 "
                  "a cluster is unreachable or an outcome is unknown.")
                   .toStdString());
    Handler handler;
    Subcommand root(app, invocation, handler);
    root.addVerboseFlag();
    addProfileCommands(root);
    addSubmitCommands(root, jobCommand);
    for (const auto addCommands : {addPoolCommands, addJobsCommand, addNodesCommand, addShowCommand,
                                   addOutputsCommand, addWaitCommand, addLogsCommand, addActionCommands,
                                   addUpdateCommand, addFetchCommand, addCleanCommand, addDiagnosticsCommand})
        addCommands(root);
    // Used by the shell completion scripts and by the build.
    if (const QByteArrayView first = argc > 1 ? argv[1] : ""; first == "--complete" || first == "--manual") {
        QStringList typed;
        std::ranges::transform(arguments.subspan(2), std::back_inserter(typed),
                               [](const char* argument) { return QString(argument); });
        std::ranges::for_each(
            first == "--manual" ? QStringList{buildManualPage(app)} : listCompletions(app, typed), print);
        return std::unexpected(Done);
    }
    // CLI11 has no long options with a single dash.
    std::vector<const char*> parserArguments(argv, argv + parsedCount);
    for (const char*& argument : parserArguments) {
        if (subcommandName.startsWith("ml"))
            argument = qstrcmp(argument, "-np") == 0        ? "--np"
                       : qstrcmp(argument, "-maxtime") == 0 ? "--maxtime"
                                                            : argument;
    }
    if (parserArguments.size() > 1 && qstrcmp(parserArguments[1], "help") == 0) {
        parserArguments.erase(parserArguments.begin() + 1);
        parserArguments.push_back("--help");
    }
    try {
        app.parse(parsedCount, parserArguments.data());
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0)
            return std::unexpected(ExitStatus(app.exit(error)));
        if (argc > 1)
            return std::unexpected(reportParseError(app, error));
        std::cerr << app.help();
        return std::unexpected(BadInput);
    }
    return handler;
}

} // namespace bd::cli
