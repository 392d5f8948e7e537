#include "app/bdeck/commands/commands.h"
#include "backend/presentation/json.h"
#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"

#include <variant>

namespace bd::cli {
namespace {

struct SetOptions {
    QString name;
    QStringList assignments;
};

struct NewProfileOptions : SetOptions {
    bool detect = false;
};

struct NamePair {
    QString name;
    QString newName;
};

struct DetectOptions {
    QString name;
    bool save = false;
};

ExitStatus printIfJson(const Invocation& invocation, const Profile& profile)
{
    if (invocation.isJson)
        printJson(profileToJson(profile));
    return Done;
}

Result<ExitStatus> runProfileList(Invocation& invocation, const std::monostate&)
{
    const QString defaultName = invocation.backend.profiles.defaultName();
    std::vector<QStringList> rows{{tr("NAME"), tr("SCHEDULER"), tr("HOST"), tr("DESCRIPTION")}};
    const auto profiles = invocation.backend.profiles.list();
    for (const StoredProfile& stored : profiles) {
        const Profile profile = stored.profile.value_or(Profile());
        const bool isDefault = stored.name == defaultName;
        const QString problem = stored.profile ? QString() : stored.profile.error().text();
        rows.push_back({isDefault ? tr("%1 (default)").arg(stored.name) : stored.name,
                        stored.profile ? profile.scheduler.type : tr("broken"), profile.connection.host,
                        stored.profile ? profile.description : problem});
    }
    invocation.isJson ? printJson(profileListToJson(profiles, defaultName)) : printTable(rows);
    return Done;
}

Result<ExitStatus> runProfileShow(Invocation& invocation, const QString& name)
{
    return invocation.loadProfile(name).transform([&](const Profile& profile) {
        if (!invocation.isJson)
            print(QString::fromUtf8(profileToYaml(profile).trimmed()));
        return printIfJson(invocation, profile);
    });
}

Result<ExitStatus> runProfileNew(Invocation& invocation, const NewProfileOptions& options)
{
    Profile profile;
    return applyAssignments(profile, options.assignments + QStringList{"name=" + options.name})
        .and_then([&]() -> Result<> {
            if (!options.detect)
                return {};
            return detectCluster(invocation.backend, profile, invocation.context())
                .transform([&](const DetectedEnvironment& detected) {
                    profile = detected.applyToProfile(profile);
                    for (const auto& [label, value] : detected.summary())
                        printDiagnostic(label + ": " + value);
                });
        })
        .and_then([&] { return invocation.backend.profiles.create(profile); })
        .transform([&] { return printIfJson(invocation, profile); });
}

Result<ExitStatus> runProfileSet(Invocation& invocation, const SetOptions& options)
{
    const auto stored = invocation.backend.profiles.find(options.name);
    auto profile = stored.and_then([](const StoredProfile& found) { return found.profile; });
    if (!profile)
        return fail(profile);
    return applyAssignments(*profile, options.assignments)
        .and_then([&] { return invocation.backend.saveProfile(*stored, *profile); })
        .transform([&](const Backend::Saved& saved) {
            printDiagnostic(saved.notice);
            return printIfJson(invocation, *profile);
        });
}

Result<ExitStatus> runProfileRename(Invocation& invocation, const NamePair& options)
{
    return runProfileSet(invocation, {.name = options.name, .assignments = {"name=" + options.newName}});
}

Result<ExitStatus> runProfileDuplicate(Invocation& invocation, const NamePair& options)
{
    auto profile = invocation.loadProfile(options.name);
    if (!profile)
        return fail(profile);
    return applyAssignment(*profile, "name=" + options.newName)
        .and_then([&] { return invocation.backend.profiles.create(*profile); })
        .transform([&] { return printIfJson(invocation, *profile); });
}

Result<ExitStatus> runProfileDetect(Invocation& invocation, const DetectOptions& options)
{
    const auto detected = invocation.loadProfile(options.name).and_then([&](const Profile& profile) {
        return detectCluster(invocation.backend, profile, invocation.context());
    });
    if (!detected)
        return fail(detected);
    if (options.save) {
        const auto saved =
            invocation.backend.profiles.find(options.name).and_then([&](const StoredProfile& stored) {
                return stored.profile.and_then([&](const Profile& profile) {
                    return invocation.backend.saveProfile(stored, detected->applyToProfile(profile));
                });
            });
        if (!saved)
            return fail(saved);
        printDiagnostic(saved->notice);
    }
    if (!invocation.isJson) {
        std::vector<QStringList> rows;
        for (const auto& [label, value] : detected->summary())
            rows.push_back({label, value});
        printTable(rows);
        return Done;
    }
    printJson(detectionToJson(*detected));
    return Done;
}

Result<ExitStatus> runProfileDefault(Invocation& invocation, const QString& name)
{
    const ProfileStore& profiles = invocation.backend.profiles;
    if (auto set = name.isEmpty() ? Result<>() : profiles.setDefault(name); !set)
        return fail(set);
    if (invocation.isJson)
        printJson(defaultProfileToJson(profiles.defaultName()));
    else if (name.isEmpty())
        print(profiles.defaultName());
    return Done;
}

Result<ExitStatus> runProfileDelete(Invocation& invocation, const QString& name)
{
    const auto stored = invocation.backend.profiles.find(name);
    if (!stored)
        return fail(stored);
    const auto active = invocation.backend.jobs.findActiveJobsOfProfiles({stored->name});
    if (active && !active->list.empty())
        printDiagnostic(tr("%1 has active jobs (%2). They keep running, and are still tracked.")
                            .arg(stored->name, QString::number(active->list.size())));
    return invocation.confirm(tr("Delete the profile %1?").arg(stored->name))
        .and_then([&] { return invocation.backend.profiles.remove(stored->name); })
        .transform([] { return Done; });
}

QString formatKeyReference()
{
    QString text = "\n\n" + tr("Keys:");
    for (const Field& field : fields())
        text += "\n  " + field.key.leftJustified(31) + ' ' + field.help;
    return text;
}

void addNamePair(Subcommand command, Result<ExitStatus> (*run)(Invocation&, const NamePair&))
{
    NamePair& options = command.setHandler(run);
    command.addRequiredValue("NAME", options.name, tr("The profile"))
        .addRequiredValue("NEW", options.newName, tr("The new name"));
}

} // namespace

Result<> applyAssignments(Profile& profile, const QStringList& assignments)
{
    for (const QString& assignment : assignments) {
        if (auto result = applyAssignment(profile, assignment); !result)
            return result;
    }
    for (const Field& field : fields()) {
        const bool assigned = std::ranges::any_of(
            assignments, [&](const QString& text) { return text.startsWith(field.key + '='); });
        if (assigned && !field.get(profile).isEmpty() && !field.appliesTo(profile) &&
            !profile.scheduler.type.isEmpty())
            printDiagnostic(tr("%1 has no effect with this profile’s host and scheduler.").arg(field.key));
    }
    return {};
}

void addProfileCommands(const Subcommand& parent)
{
    const Subcommand profile = parent.addGroup("profile", tr("Manage cluster profiles"));
    const QString nameHelp = tr("The profile");
    const QString keyReference = formatKeyReference();
    profile.addCommand("list", tr("List the profiles"), "bdeck profile list").setHandler(runProfileList);
    Subcommand show = profile.addCommand("show", tr("Print a profile"), "bdeck profile show campus");
    show.addRequiredValue("NAME", show.setHandler(runProfileShow), nameHelp);

    Subcommand create = profile.addCommand(
        "new", tr("Create a profile"),
        "bdeck profile new campus connection.host=login.example.org scheduler.type=slurm" + keyReference);
    NewProfileOptions& newOptions = create.setHandler(runProfileNew);
    create.addRequiredValue("NAME", newOptions.name, nameHelp)
        .addPositionals("KEY=VALUE", Subcommand::Any, newOptions.assignments, tr("Its settings"))
        .addFlag("--detect", newOptions.detect,
                 tr("Log in, and fill in the scheduler, account and interpreters"));

    Subcommand set =
        profile.addCommand("set", tr("Change a profile"),
                           "bdeck profile set campus job.queue=short job.time_limit=2h" + keyReference);
    SetOptions& setOptions = set.setHandler(runProfileSet);
    set.addRequiredValue("NAME", setOptions.name, nameHelp)
        .addPositionals("KEY=VALUE", Subcommand::OneOrMore, setOptions.assignments,
                        tr("The settings to change; an empty value removes one"));

    Subcommand defaultCommand = profile.addCommand("default", tr("Print or choose the default profile"),
                                                   "bdeck profile default campus");
    defaultCommand.addValue("NAME", {}, defaultCommand.setHandler(runProfileDefault), nameHelp);
    Subcommand remove = profile.addCommand("delete", tr("Delete a profile; its jobs are still tracked"),
                                           "bdeck profile delete campus");
    remove.addRequiredValue("NAME", remove.setHandler(runProfileDelete), nameHelp).addYesFlag();
    addNamePair(
        profile.addCommand("duplicate", tr("Copy a profile"), "bdeck profile duplicate campus campus-gpu"),
        runProfileDuplicate);
    addNamePair(profile.addCommand("rename", tr("Rename a profile, and update its jobs"),
                                   "bdeck profile rename campus old-campus"),
                runProfileRename);

    Subcommand detect = profile.addCommand(
        "detect", tr("Print the scheduler, queues, accounts and programs on a profile's host"),
        "bdeck profile detect campus");
    DetectOptions& detectOptions = detect.setHandler(runProfileDetect);
    detect.addRequiredValue("NAME", detectOptions.name, nameHelp)
        .addFlag("--save", detectOptions.save,
                 tr("Also save the scheduler, account and interpreters in the profile"));
    addProfileValidateCommand(profile);
    addProfileSharingCommands(profile);
}

} // namespace bd::cli
