#include "backend/importers/aiida.h"

#include "backend/schedulers/directives.h"
#include "core/files.h"

#include <QMap>
#include <QRegularExpression>

namespace bd {
namespace {

using AiidaSettings = QMap<QString, QString>;

bool isAiidaSetup(const YamlEntry& root)
{
    return root.child("hostname") && (root.child("transport") || root.child("work_dir"));
}

// Replaces the resource registry's {{ placeholders }} with their defaults.
AiidaSettings readAiidaSettings(const YamlEntry& root)
{
    static const QRegularExpression placeholder(R"(\{\{\s*(\w+)\s*\}\})");
    const YamlEntry* metadata = root.child("metadata");
    const YamlEntry* variables = metadata ? metadata->child("template_variables") : nullptr;
    AiidaSettings settings;
    for (const YamlEntry& entry : root.children) {
        QString text = entry.text;
        for (const auto& match : placeholder.globalMatch(entry.text)) {
            const YamlEntry* variable = variables ? variables->child(match.captured(1)) : nullptr;
            if (const YamlEntry* defaultValue = variable ? variable->child("default") : nullptr;
                defaultValue && text.size() < yamlSizeLimit / 16)
                text.replace(match.captured(), defaultValue->text.left(200));
        }
        if (!text.trimmed().isEmpty())
            settings[entry.key.toLower()] = text.trimmed();
    }
    return settings;
}

// Registries use computer-setup and computer-configure; AiiDA exports NAME-setup and NAME-config.
QString findCompanionFile(const QString& path, bool findsSetupFile)
{
    static const QRegularExpression roleSuffix("-(setup|config|configure)$");
    const QFileInfo file(path);
    const QString stem = file.path() + '/' + file.completeBaseName().remove(roleSuffix);
    for (const QString& ending :
         findsSetupFile ? QStringList{"-setup", ""} : QStringList{"-configure", "-config"}) {
        for (const char* suffix : {".yaml", ".yml"}) {
            if (const QFileInfo other(stem + ending + suffix);
                !path.isEmpty() && other.isFile() && other != file)
                return other.filePath();
        }
    }
    return {};
}

void importAiidaConnection(DraftBuilder& draft, AiidaSettings& settings)
{
    const QString host = settings.take("hostname");
    if (!settings.take("transport").endsWith("local")) {
        draft.set("connection.host", settings.contains("host") ? settings.take("host") : host, "hostname");
        for (const auto& [key, aiidaKey] : {std::pair{"connection.user", "username"},
                                            {"connection.port", "port"},
                                            {"connection.identity_file", "key_filename"},
                                            {"connection.jump", "proxy_jump"}})
            draft.set(key, settings.take(aiidaKey), aiidaKey);
    }
    // The two common forms: ssh -W %h:%p HOST, and ssh HOST nc %h %p.
    static const QRegularExpression forwarding(
        R"(^ssh(?: -[qTxY])*(?| -W \[?%h\]?:%p(?: -q)? (\w[\w.@-]*)| (\w[\w.@-]*) (?:-W \[?%h\]?:%p|(?:nc|netcat) %h %p))$)");
    const QString command = settings.take("proxy_command").simplified();
    if (const auto match = forwarding.match(command);
        match.hasMatch() && draft.profile().connection.jump.isEmpty())
        draft.set("connection.jump", match.captured(1), "proxy_command");
    else if (!command.isEmpty())
        draft.skip("proxy_command " + command,
                   tr("Give a jump host, or put it in your SSH configuration as a ProxyCommand."));
    if (const QString policy = settings.take("key_policy"); !policy.isEmpty() && policy != "RejectPolicy")
        draft.skip("key_policy " + policy, tr("Batchdeck asks before it trusts a new host key."));
}

Draft makeAiidaDraft(AiidaSettings settings, const QString& source)
{
    static const QMap<QString, QString> types{{"pbspro", "pbs"}, {"sge", "gridengine"}};
    DraftBuilder draft(settings.take("label"), source);
    draft.set("description", settings.take("description").simplified(), "description");
    const QString scheduler = settings.take("scheduler").section('.', -1).toLower();
    draft.setScheduler(types.value(scheduler, scheduler));
    importAiidaConnection(draft, settings);
    draft.set("scheduler.storage", settings.take("work_dir").replace("{username}", "$USER"), "work_dir");
    if (const QString launcher = settings.take("mpirun_command").replace("{tot_num_mpiprocs}", "{N}");
        launcher.count('{') == launcher.count("{N}"))
        draft.set("scheduler.mpi_launcher", launcher, "mpirun_command");
    else
        draft.skip("mpirun_command " + launcher, tr("Only {tot_num_mpiprocs} can be substituted."));

    const QString prepended = settings.take("prepend_text");
    draft.addSubmitOptions(parseDirectives(prepended).lines);
    draft.addSetupLines(prepended.split('\n').filter(QRegularExpression("^(?!#)")));
    // These configure AiiDA itself, not the cluster.
    for (const char* key : {"shebang", "use_double_quotes", "safe_interval", "use_login_shell",
                            "look_for_keys", "allow_agent", "load_system_host_keys", "compress", "timeout"})
        settings.remove(key);
    if (!settings.isEmpty())
        draft.skip(settings.keys().join(", "));
    return draft.finish();
}

} // namespace

bool isAiidaComputer(const YamlEntry& root)
{
    return isAiidaSetup(root) || root.child("safe_interval") || root.child("key_filename") ||
           root.child("key_policy");
}

Result<std::vector<Draft>> importAiida(const YamlEntry& root, const QString& path)
{
    const QString companionPath = findCompanionFile(path, !isAiidaSetup(root));
    const auto companion =
        companionPath.isEmpty() ? YamlEntry() : readFile(companionPath, yamlSizeLimit).and_then(readYaml);
    if (!companion)
        return fail(Error::BadInput,
                    tr("Its companion file %1 is invalid. %2").arg(companionPath, companion.error().message));
    if (!isAiidaSetup(root) && !isAiidaSetup(*companion))
        return fail(Error::BadInput,
                    tr("It is the configuration file of an AiiDA computer, not its set-up file."),
                    tr("Import the set-up file, with this one beside it as NAME-config.yaml."));
    AiidaSettings settings = readAiidaSettings(*companion);
    settings.insert(readAiidaSettings(root));
    return std::vector{makeAiidaDraft(
        settings, companionPath.isEmpty()
                      ? tr("an AiiDA computer")
                      : tr("an AiiDA computer, together with %1").arg(QFileInfo(companionPath).fileName()))};
}

} // namespace bd
