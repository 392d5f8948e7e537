#include "app/bdeck/arguments/parsing.h"
#include "backend/launch/examples.h"
#include "backend/profiles/fields.h"

#include <CLI/CLI.hpp>

namespace bd::cli {
namespace {

constexpr int maxJobCompletions = 200;

QStringList listProfileNames()
{
    QStringList names;
    std::ranges::transform(Backend().profiles.list(), std::back_inserter(names), &StoredProfile::name);
    return names;
}

QStringList listJobLabels()
{
    QStringList labels;
    for (const JobRef& job :
         Backend().jobs.findRecentJobs(maxJobCompletions).value_or(JobStore::Jobs()).list) {
        if (job->isManaged())
            labels << job->label();
    }
    return labels;
}

// An empty result defers to the shell, which completes file names.
QStringList listValues(const CLI::App& command, const CLI::Option& option)
{
    const std::string name = option.get_name();
    QStringList keys;
    if (name == "JOB" || option.get_type_name() == "JOB")
        return listJobLabels();
    if (name == "--profile" || (name == "NAME" && command.get_name() != "new"))
        return listProfileNames();
    for (const Field& field : name == "KEY=VALUE" ? fields() : std::vector<Field>())
        keys << field.key + '=';
    return name == "--state" ? stateNames() : name == "--example" ? listExampleNames() : keys;
}

QStringList listCandidates(const CLI::App& app, const QStringList& precedingWords, bool isCompletingOption)
{
    const CLI::App* command = &app;
    const CLI::Option* pendingOption = nullptr;
    size_t positionalCount = 0;
    for (const QString& word : precedingWords) {
        const auto matches = command->get_subcommands(
            [&](const CLI::App* candidate) { return word == candidate->get_name().c_str(); });
        const CLI::Option* option =
            word.startsWith('-') ? command->get_option_no_throw(word.toStdString()) : nullptr;
        if (word == "--")
            return {};
        if (!matches.empty())
            command = matches.front();
        else if (!pendingOption && !word.startsWith('-'))
            ++positionalCount;
        pendingOption = option && option->get_items_expected_max() > 0 ? option : nullptr;
    }
    if (pendingOption && !isCompletingOption)
        return listValues(*command, *pendingOption);
    for (const CLI::Option* option : command->get_options()) {
        if (!isCompletingOption && option->get_positional() &&
            (positionalCount-- == 0 || option->get_expected_max() > 1))
            return listValues(*command, *option);
    }
    QStringList words = listCompletionWords(*command);
    words.removeIf([=](const QString& word) { return word.startsWith('-') != isCompletingOption; });
    return words;
}

} // namespace

QStringList listCompletionWords(const CLI::App& command)
{
    QStringList words;
    for (const CLI::Option* option :
         command.get_options([](const CLI::Option* candidate) { return !candidate->get_positional(); }))
        words << QString::fromStdString(option->get_name());
    for (const CLI::App* subcommand : command.get_subcommands({}))
        words << QString::fromStdString(subcommand->get_name());
    return words;
}

QStringList listCompletions(const CLI::App& app, QStringList words)
{
    const QString prefix = words.isEmpty() ? QString() : words.takeLast();
    QStringList found = listCandidates(app, words, prefix.startsWith('-'));
    found.removeIf([&](const QString& word) { return !word.startsWith(prefix); });
    return found;
}

} // namespace bd::cli
