#include "app/bdeck/arguments/parsing.h"

#include <CLI/CLI.hpp>

namespace bd::cli {
namespace {

// Escapes `text`, so that roff prints it literally.
QString escapeRoff(const std::string& text)
{
    return "\\&" + QString::fromStdString(text)
                       .replace('\\', "\\e")
                       .replace('-', "\\-")
                       .replace('\'', "\\(aq")
                       .replace('\n', "\n\\&");
}

void appendCommandSection(const CLI::App& command, const std::string& path, QStringList& lines)
{
    const auto subcommands = command.get_subcommands({});
    for (const CLI::App* subcommand : subcommands)
        appendCommandSection(*subcommand, path + ' ' + subcommand->get_name(), lines);
    if (!subcommands.empty())
        return;
    lines << ".SS " + escapeRoff(path) << escapeRoff(command.get_description());
    for (const CLI::Option* option : command.get_options()) {
        if (option != command.get_help_ptr() && option->get_name() != "--json" &&
            option->get_name() != "--verbose")
            lines << ".TP"
                  << ".B " + escapeRoff(option->get_name(false, !option->get_positional()) + ' ' +
                                        option->get_type_name())
                                 .trimmed()
                  << escapeRoff(option->get_description());
    }
    lines << ".PP"
          << ".nf" << escapeRoff(command.get_footer().substr(0, command.get_footer().find("\n\n"))) << ".fi";
}

} // namespace

QString buildManualPage(const CLI::App& app)
{
    QStringList lines{
        QString(R"(.TH BDECK 1 "" "Batchdeck %1" "User Commands")").arg(BATCHDECK_VERSION),
        ".SH NAME\nbdeck \\- run jobs on this computer or on a cluster, and watch them",
        ".SH SYNOPSIS\n.B bdeck\n.IR COMMAND \" [\" OPTION ...]",
        ".SH COMMANDS\nEach takes \\fB\\-\\-help\\fR, \\fB\\-\\-json\\fR and \\fB\\-\\-verbose\\fR."};
    appendCommandSection(app, "bdeck", lines);
    lines << ".SH EXIT STATUS" << escapeRoff(app.get_footer().substr(app.get_footer().find(':') + 2))
          << ".SH SEE ALSO\n.BR batchdeck (1),\nand the manual in \\fIshare/doc/bdeck\\fR.";
    return lines.join('\n');
}

} // namespace bd::cli
