#include "backend/importers/matlab_profiles.h"

#include "core/shell_words.h"

#include <QDir>
#include <QRegularExpression>

namespace bd {
namespace {

class MatlabProfile {
public:
    explicit MatlabProfile(const MatlabProperties& properties)
    {
        // Plugin settings are under AdditionalProperties, or at the top level in older files.
        static const QRegularExpression wrapper(R"(^additionalproperties\.|\.unix$)");
        static const QRegularExpression integerPattern(R"(^(\d+)\.0*$)");
        for (const auto& [key, values] : properties.asKeyValueRange())
            m_remaining[key.toLower().remove(wrapper)] = {
                key, QStringList(values).replaceInStrings(integerPattern, R"(\1)")};
    }

    Draft toDraft(const QString& name, const QString& type)
    {
        DraftBuilder draft(m_remaining.contains("name") ? take("Name") : name,
                           tr("a MATLAB cluster profile"));
        draft.set("description", take("Description").simplified(), "Description");
        draft.setScheduler(detectSchedulerType(type));
        importConnection(draft);
        importClusterSettings(draft);
        importJobDefaults(draft);
        skipRemainingProperties(draft);
        return draft.finish();
    }

private:
    struct Property {
        QString name; // in its original spelling
        QStringList values;
    };

    QStringList takeAll(const QString& key) { return m_remaining.take(key.toLower()).values; }

    // Sites write 0 for "not set", and MATLAB writes Inf for "no limit".
    QString take(const QString& key)
    {
        const QString value = takeAll(key).join(' ');
        return value == "0" || value.toLower() == "inf" ? QString() : value;
    }

    void importProperty(DraftBuilder& draft, const QString& key,
                        std::initializer_list<const char*> matlabNames, const char* unit = "")
    {
        for (const char* property : matlabNames) {
            if (const QString value = take(property); !value.isEmpty())
                draft.set(key, value + unit, property);
        }
    }

    // A generic profile identifies its scheduler only by its plugin directory or by its properties.
    QString detectSchedulerType(const QString& type)
    {
        static const QList<std::pair<QRegularExpression, QString>> patterns{
            {QRegularExpression("^local "), "direct"},
            {QRegularExpression("slurm"), "slurm"},
            {QRegularExpression("torque"), "torque"},
            {QRegularExpression("pbs"), "pbs"},
            {QRegularExpression("lsf"), "lsf"},
            {QRegularExpression(R"(grid.?engine|\bsge\b)"), "gridengine"},
            {QRegularExpression("condor"), "htcondor"},
            {QRegularExpression("^hpcserver "), "hpcpack"},
            {QRegularExpression("^mjs"), "MATLAB Job Scheduler"}};
        const QString searchText = (type + ' ' + take("Type") + ' ' + take("PluginScriptsLocation") + ' ' +
                                    take("IntegrationScriptsLocation"))
                                       .toLower();
        for (const auto& [pattern, detectedType] : patterns) {
            if (searchText.contains(pattern))
                return detectedType;
        }
        return m_remaining.contains("partition") ? "slurm" : QString();
    }

    void importConnection(DraftBuilder& draft)
    {
        importProperty(draft, "connection.host", {"ClusterHost"});
        importProperty(draft, "connection.user", {"Username"});
        importProperty(draft, "connection.port", {"SSHPort"});
        importProperty(draft, "connection.identity_file", {"IdentityFile"});
    }

    void importClusterSettings(DraftBuilder& draft)
    {
        importProperty(draft, "scheduler.max_workers", {"NumWorkers"});
        // If RemoteJobStorageLocation is set, JobStorageLocation is a client path.
        const QString shared = take("JobStorageLocation");
        const QString storage =
            m_remaining.contains("remotejobstoragelocation") ? take("RemoteJobStorageLocation") : shared;
        if (storage.contains(QRegularExpression(R"(^(/|~|\$HOME))")))
            draft.set("scheduler.storage", storage, "JobStorageLocation");
        else if (!storage.isEmpty())
            draft.skip("JobStorageLocation " + storage, tr("It is not an absolute path on a Linux host."));
        // Older sites list RELEASE:PATH for each release.
        if (const QString root = take("ClusterMatlabRoot")
                                     .section(',', 0, 0)
                                     .section(QRegularExpression(R"(^R\d{4}[ab]:)"), -1);
            root.startsWith('/'))
            draft.set("job.matlab", quoteShellArgument(QDir::cleanPath(root + "/bin/matlab")),
                      "ClusterMatlabRoot");
        else if (!root.isEmpty())
            draft.skip("ClusterMatlabRoot " + root, tr("It is not an absolute path on a Linux host."));

        // Removes ^N^ and ^T^, MATLAB's worker and thread counts, which Batchdeck supplies itself.
        static const QRegularExpression countPlaceholders(
            R"((?<![^\s])-[\w-]+[= ]?[^\s,]*\^[NT]\^[^\s,]*(?=\s|$)|[^\s,]*\^[NT]\^[^\s,]*,|,[^\s,]*\^[NT]\^[^\s,]*)");
        const QString resources = take("ResourceTemplate");
        static const QRegularExpression layout(R"(\S*\b(ppn|mpiprocs|n?tasks-per-node|ptile)=\d\S*)");
        for (const auto& match :
             layout.globalMatch(resources + ' ' + m_remaining.value("submitarguments").values.join(' ') +
                                ' ' + m_remaining.value("additionalsubmitargs").values.join(' ')))
            draft.skip(match.captured(),
                       tr("A profile has no setting for workers per node. Submit jobs with --nodes."));
        QStringList options{QString(resources).remove(countPlaceholders), take("SubmitArguments"),
                            take("AdditionalSubmitArgs")};
        const QString scheduler = draft.profile().scheduler.type;
        if (scheduler == "slurm") {
            for (const auto& [property, option] : {std::pair{"WallTime", "--time="},
                                                   {"MemPerCPU", "--mem-per-cpu="},
                                                   {"MemUsage", "--mem-per-cpu="},
                                                   {"Constraint", "--constraint="},
                                                   {"Reservation", "--reservation="},
                                                   {"QoS", "--qos="}}) {
                if (const QString value = take(property); !value.isEmpty())
                    options << option + quoteShellArgument(value);
            }
            if (isTrue(take("RequireExclusiveNode")))
                options << "--exclusive";
        }
        // The memory of a task depends on its CPUs.
        if (const QString threads = take("NumThreads"); threads != "1" && !threads.isEmpty()) {
            if (scheduler == "slurm")
                options.prepend("--cpus-per-task=" + quoteShellArgument(threads));
            else
                draft.set("task.cpus", threads, "NumThreads");
        }
        draft.addSubmitOptions(options);
        importProperty(draft, "job.time_limit", {"WallTime"});
    }

    void importJobDefaults(DraftBuilder& draft)
    {
        importProperty(draft, "job.queue", {"QueueName", "Partition"});
        importProperty(draft, "job.account", {"Project", "AccountName"});
        importProperty(draft, "job.email", {"EmailAddress"});
        importProperty(draft, "job.time_limit", {"JobTimeout"}, "s");
        importProperty(draft, "task.timeout", {"TaskTimeout"}, "s");
        importProperty(draft, "task.retries", {"MaximumRetries"});
        if (const QStringList diary = takeAll("CaptureDiary"); !diary.isEmpty())
            draft.set("task.capture_output", isTrue(diary.first()) ? "true" : "false", "CaptureDiary");
        // Older files put a length before the two numbers.
        if (const QStringList range = takeAll("NumWorkersRange"); range.size() >= 2) {
            draft.set("job.min_workers", range[range.size() - 2], "NumWorkersRange");
            draft.set("job.max_workers", range.last().toLower() == "inf" ? QString() : range.last(),
                      "NumWorkersRange");
        }
        for (const QString& file : takeAll("AttachedFiles"))
            draft.set("job.attached_files", file, "AttachedFiles");
        for (const QString& path : takeAll("AdditionalPaths"))
            draft.set("job.paths", path, "AdditionalPaths");
    }

    void skipRemainingProperties(DraftBuilder& draft)
    {
        QStringList unused;
        for (const auto& [name, values] : std::as_const(m_remaining)) {
            if (name.endsWith("Fcn"))
                draft.skip(name, tr("It is MATLAB code, but Batchdeck callbacks are shell commands."));
            else if (name == "EnvironmentVariables")
                draft.skip(name + ' ' + values.join(' '),
                           tr("MATLAB copies their values from the desktop; set them under Environment."));
            else if (values != QStringList{"0"} && values != QStringList{"false"})
                unused << name;
        }
        if (!unused.isEmpty())
            draft.skip(unused.join(", "));
    }

    static bool isTrue(const QString& value) { return value == "1" || value.toLower() == "true"; }

    QMap<QString, Property> m_remaining; // properties not yet imported, by lowercase name
};

} // namespace

Draft makeMatlabDraft(const QString& name, const QString& type, const MatlabProperties& properties)
{
    return MatlabProfile(properties).toDraft(name, type);
}

} // namespace bd
