#include "app/bdeck/commands/commands.h"
#include "backend/importers/importers.h"
#include "backend/platform/terminal.h"
#include "backend/presentation/json.h"
#include "backend/profiles/fields.h"
#include "backend/profiles/import.h"
#include "backend/profiles/profile_yaml.h"
#include "backend/services/export.h"
#include "core/files.h"

namespace bd::cli {
namespace {

struct ExportOptions {
    QStringList names;
    QString file;
    QStringList with;
};

struct ImportOptions {
    QString file;
    QStringList assignments;
    QString name;
    bool update = false;
    bool trust = false;
    bool withoutCommands = false;
};

QString formatIndented(const QStringList& lines)
{
    return lines.isEmpty() ? QString() : "\n  " + lines.join('\n').replace('\n', "\n  ");
}

Result<bool> isTrusted(Invocation& invocation, const ImportOptions& options, const Import& import,
                       const QString& name)
{
    if (import.commands().isEmpty())
        return !options.withoutCommands;
    const QString message =
        tr("The profile %1 has settings that run commands or read your files:").arg(name) +
        formatIndented(import.commands());
    if (options.trust || options.withoutCommands) {
        printDiagnostic(message + '\n' + (options.trust ? tr("They are kept.") : tr("They are omitted.")));
        return options.trust;
    }
    if (hasControllingTerminal() &&
        invocation.prompter.ask({Prompt::Confirm, {}, message + '\n' + tr("Keep them?")}, {}))
        return true;
    return fail(Error::BadInput, message + '\n' + tr("Nothing was imported."),
                tr("Add --trust to keep them, or --without-commands to omit them."));
}

struct PlannedImport {
    std::optional<StoredProfile> original;
    Profile profile;
    QStringList differences;
    QStringList skippedSettings;
};

// Prompts on the terminal for the `missing` keys that neither the file nor the command line has set.
Result<> fillMissing(Invocation& invocation, Profile& profile, const QStringList& missing)
{
    for (const QString& key : missing) {
        const Field& field = *findField(key);
        if (!field.get(profile).isEmpty() || !hasControllingTerminal())
            continue;
        const QString hint =
            field.choices.isEmpty() ? tr("empty for this computer") : field.choices.join(", ");
        const auto answer = invocation.prompter.ask(
            {Prompt::Visible, {}, tr("%1 for %2 (%3): ").arg(field.label, profile.name, hint)}, {});
        if (auto set = applyAssignment(profile, key + '=' + answer.value_or(QString())); !set)
            return set;
    }
    return {};
}

Result<PlannedImport> planImport(Invocation& invocation, const ImportOptions& options, Draft draft)
{
    Profile& incoming = draft.profile;
    if (auto renamed =
            options.name.isEmpty() ? Result<>() : applyAssignment(incoming, "name=" + options.name);
        !renamed)
        return fail(renamed);
    const auto existing = invocation.backend.profiles.find(incoming.name);
    if (existing && !options.update) {
        return fail(Error::BadInput,
                    tr("A profile named %1 already exists, so nothing was imported.").arg(existing->name),
                    tr("Add --update to change it and keep your personal settings, or --name to choose "
                       "another name."));
    }
    if (existing && !existing->profile)
        return fail(existing->profile);
    if (existing)
        draft = completeDraft(draft, *existing->profile);
    const Import import(restoreSshAlias(incoming, invocation.backend.profiles, {}),
                        existing ? &*existing->profile : nullptr);
    const auto trusted = isTrusted(invocation, options, import, incoming.name);
    if (!trusted)
        return fail(trusted);

    Profile result = import.result(*trusted);
    if (auto assigned = applyAssignments(result, options.assignments).and_then([&] {
            return fillMissing(invocation, result, draft.missing);
        });
        !assigned)
        return fail(assigned);
    if (const auto problems = checkCrossFieldRules(result); !problems.empty()) {
        const FieldProblem& problem = problems.front();
        return fail(Error::BadInput,
                    tr("%1 was not imported. %2").arg(result.name, problem.error.message) +
                        formatIndented(draft.skippedSettings.mid(0, 1)),
                    tr("Add %1=… to the command.").arg(problem.key));
    }
    for (const Field& field : fields()) {
        const QString value = field.line(result);
        if (!existing && field.personal && !field.needsTrust && !value.isEmpty() &&
            value == field.line(incoming))
            printDiagnostic(
                tr("The file sets %1 to %2. If yours differs, add %1=… to the command, or set it afterwards.")
                    .arg(field.key, value));
    }
    if (draft.missing.contains("connection.host") && result.connection.isLocal())
        draft.skippedSettings << tr("The file specifies no host, so jobs are submitted to this computer’s "
                                    "scheduler. To set a host: bdeck profile set %1 connection.host=…")
                                     .arg(result.name);
    return PlannedImport{existing ? std::optional(*existing) : std::nullopt, result,
                         import.differences(result), draft.skippedSettings};
}

Result<> applyImport(Invocation& invocation, const PlannedImport& planned)
{
    const QString& name = planned.profile.name;
    return invocation.backend.saveProfile(planned.original, planned.profile)
        .transform([&](const Backend::Saved& saved) {
            printDiagnostic(saved.notice);
            if (!planned.original)
                printDiagnostic(tr("Imported %1.").arg(name));
            else
                printDiagnostic(planned.differences.isEmpty()
                                    ? tr("%1 was up to date.").arg(name)
                                    : tr("Updated %1:").arg(name) + formatIndented(planned.differences));
            if (!planned.skippedSettings.isEmpty())
                printDiagnostic(tr("Not imported:") + formatIndented(planned.skippedSettings));
            if (!planned.original && !planned.profile.connection.isLocal() &&
                planned.profile.connection.user.isEmpty())
                printDiagnostic(tr("If your user name or key differs on the cluster: bdeck profile set %1 "
                                   "connection.user=… connection.identity_file=…")
                                    .arg(name));
        });
}

// An earlier export is replaced without confirmation.
Result<> confirmReplacement(Invocation& invocation, const QString& file)
{
    if (QFileInfo(file).size() == 0 ||
        readFile(file, yamlSizeLimit).and_then(readYaml).and_then(profilesFromTree))
        return {};
    return invocation.confirm(tr("Replace %1, which is not an exported profile?").arg(file));
}

Result<ExitStatus> runProfileExport(Invocation& invocation, const ExportOptions& options)
{
    for (const QString& key : options.with) {
        if (key != "environment" && key != "callbacks" && !findField(key))
            return fail(Error::BadInput, tr("--with does not accept “%1”.").arg(key),
                        tr("Give environment, callbacks, or a key such as job.setup."));
    }
    std::vector<Profile> profiles;
    QStringList names = options.names;
    names.removeDuplicates();
    for (const QString& name : names) {
        auto exported = invocation.backend.profiles.load(name).and_then(
            [](const Profile& profile) { return Export::create(profile, {}); });
        if (!exported)
            return fail(exported);
        for (const QString& key : options.with)
            exported->include(key);
        printDiagnostic(exported->notice());
        profiles.push_back(exported->result());
    }
    if (const QString& file = options.file; !file.isEmpty())
        return confirmReplacement(invocation, file)
            .and_then([&] { return writeAtomically(file, profilesToYaml(profiles)); })
            .transform([] { return Done; });
    invocation.isJson ? printJson(profilesToJson(profiles))
                      : print(QString::fromUtf8(profilesToYaml(profiles).trimmed()));
    return Done;
}

Result<ExitStatus> runProfileImport(Invocation& invocation, const ImportOptions& options)
{
    auto incoming = importFile(options.file);
    if (!incoming)
        return fail(incoming);
    if (options.trust && options.withoutCommands)
        return fail(Error::BadInput, tr("Give only one of --trust and --without-commands."));
    if (incoming->size() > 1 && !options.name.isEmpty()) {
        QStringList names;
        std::erase_if(*incoming, [&](const Draft& draft) {
            names << draft.profile.name;
            return draft.profile.name.compare(options.name, Qt::CaseInsensitive) != 0;
        });
        if (incoming->empty())
            return fail(Error::BadInput,
                        tr("The file contains several profiles, so --name must select one of them: %1.")
                            .arg(names.join(", ")));
    }
    if (const QString source = incoming->front().source; !source.isEmpty())
        printDiagnostic(tr("%1 is %2.").arg(options.file, source));

    // Everything is checked before anything is written.
    std::vector<PlannedImport> plans;
    for (const Draft& draft : *incoming) {
        const auto planned = planImport(invocation, options, draft);
        if (!planned)
            return fail(planned);
        plans.push_back(*planned);
    }
    std::vector<Profile> imported;
    for (const PlannedImport& planned : plans) {
        if (auto applied = applyImport(invocation, planned); !applied)
            return fail(applied);
        imported.push_back(planned.profile);
    }
    if (invocation.isJson)
        printJson(profilesToJson(imported));
    return Done;
}

} // namespace

void addProfileSharingCommands(const Subcommand& parent)
{
    Subcommand exporter =
        parent.addCommand("export", tr("Write profiles for a colleague, without personal settings"),
                          "bdeck profile export campus -o campus.batchdeck");
    ExportOptions& exportOptions = exporter.setHandler(runProfileExport);
    exporter.addValue("-o,--output", "FILE", exportOptions.file, tr("Write to this file instead of printing"))
        .addList("--with", "KEYS", exportOptions.with,
                 tr("Also export these: environment, callbacks, or any key, separated by commas"))
        .addPositionals("NAME", Subcommand::OneOrMore, exportOptions.names, tr("The profiles"))
        .addYesFlag(tr("Replace any file without asking"));

    Subcommand importer = parent.addCommand(
        "import", tr("Import profiles from an exported file, MATLAB, dask-jobqueue, AiiDA or a job script"),
        "bdeck profile import campus.batchdeck --update\n  bdeck profile import job.sh --name campus "
        "connection.host=login.example.org");
    ImportOptions& options = importer.setHandler(runProfileImport);
    importer.addRequiredValue("FILE", options.file, tr("The file"))
        .addPositionals("KEY=VALUE", Subcommand::Any, options.assignments,
                        tr("Your personal settings, and any that the file omits"))
        .addValue(
            "--name", "NAME", options.name,
            tr("Import under this name; if the file has several profiles, select the one with this name"))
        .addFlag("--update", options.update,
                 tr("Change a profile of the same name, keeping your personal settings"))
        .addFlag("--trust", options.trust, tr("Keep the settings that run commands or read your files"))
        .addFlag("--without-commands", options.withoutCommands,
                 tr("Omit the settings that run commands or read your files"));
}

} // namespace bd::cli
