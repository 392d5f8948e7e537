#include "app/bdeck/arguments/subcommand.h"

#include <CLI/CLI.hpp>

namespace bd::cli {
namespace {

template <typename Target>
auto makeSetter(Target& target)
{
    return [&target](const QString& value) {
        target = value;
        return Result<>();
    };
}

} // namespace

Subcommand Subcommand::addGroup(const char* name, const QString& summary) const
{
    return {*m_app.add_subcommand(name, summary.toStdString())->require_subcommand(1), m_invocation,
            m_handler};
}

Subcommand Subcommand::addCommand(const char* name, const QString& summary, const QString& example) const
{
    Subcommand command(*m_app.add_subcommand(name, summary.toStdString()), m_invocation, m_handler);
    command.m_app.footer(QString(tr("Example:") + "\n  " + example).toStdString());
    return command.addFlag("--json", m_invocation.isJson, tr("Print JSON")).addVerboseFlag();
}

void Subcommand::bindHandler(Handler handler)
{
    m_app.callback([handler = std::move(handler), &selected = m_handler] { selected = handler; });
}

CLI::Option* Subcommand::addOption(const QString& name, const QString& placeholder,
                                   std::function<Result<>(const QString&)> add, const QString& help)
{
    // CLI11's own conversion would split a value in brackets at its commas.
    const auto store = [add = std::move(add)](const CLI::results_t& values) {
        for (const std::string& value : values) {
            if (const auto added = add(QString::fromStdString(value)); !added)
                throw CLI::ValidationError(added.error().message.toStdString());
        }
        return true;
    };
    return m_app.add_option(name.toStdString(), store, help.toStdString())
        ->type_name(placeholder.toStdString());
}

Subcommand& Subcommand::addValue(const QString& name, const QString& placeholder, QString& target,
                                 const QString& help)
{
    addOption(name, placeholder, makeSetter(target), help);
    return *this;
}

Subcommand& Subcommand::addRequiredValue(const QString& name, QString& target, const QString& help)
{
    addOption(name, {}, makeSetter(target), help)->required();
    return *this;
}

Subcommand& Subcommand::addOptionalValue(const QString& name, const QString& placeholder,
                                         std::optional<QString>& target, const QString& help)
{
    addOption(name, placeholder, makeSetter(target), help)->take_all()->expected(0, 1);
    return *this;
}

Subcommand& Subcommand::addValues(const QString& name, const QString& placeholder,
                                  std::function<Result<>(const QString&)> add, const QString& help)
{
    addOption(name, placeholder, std::move(add), help)->take_all();
    return *this;
}

Subcommand& Subcommand::addList(const QString& name, const QString& placeholder, QStringList& target,
                                const QString& help)
{
    const auto append = [&target](const QString& value) {
        target << value.split(',');
        return Result<>();
    };
    return addValues(name, placeholder, append, help);
}

Subcommand& Subcommand::addPositionals(const QString& name, Count count, QStringList& target,
                                       const QString& help)
{
    const auto append = [&target](const QString& value) {
        target << value;
        return Result<>();
    };
    addOption(name, {}, append, help)
        ->take_all()
        ->expected(1, count == One ? 1 : -1)
        ->allow_extra_args(count != One)
        ->required(count != Any);
    return *this;
}

Subcommand& Subcommand::addFlag(const QString& name, bool& target, const QString& help)
{
    m_app.add_flag(name.toStdString(), target, help.toStdString());
    return *this;
}

Subcommand& Subcommand::addProfileOption(QString& target, const QString& help)
{
    return addValue("-p,--profile", "NAME", target, help);
}

Subcommand& Subcommand::addJobs(JobSelection& target, Count count)
{
    return addPositionals("JOB", count, target.references,
                          tr("A job name such as job7, or a scheduler job id with -p"))
        .addProfileOption(target.profile, tr("The profile in which to look up scheduler job ids"));
}

Subcommand& Subcommand::addYesFlag(const QString& help)
{
    return addFlag("-y,--yes", m_invocation.assumesYes, help);
}

Subcommand& Subcommand::addDryRunFlag(const QString& help)
{
    return addFlag("--dry-run", m_invocation.isDryRun, help);
}

Subcommand& Subcommand::addVerboseFlag()
{
    return addFlag("--verbose", m_invocation.isVerbose,
                   tr("Print the detailed diagnostic log on standard error"));
}

} // namespace bd::cli
