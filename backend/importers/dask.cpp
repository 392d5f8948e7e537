#include "backend/importers/dask.h"

#include <QMap>
#include <QRegularExpression>

namespace bd {
namespace {

const QMap<QString, QString>& getDaskSchedulerTypes()
{
    static const QMap<QString, QString> types{{"slurm", "slurm"},    {"pbs", "pbs"}, {"moab", "torque"},
                                              {"sge", "gridengine"}, {"lsf", "lsf"}, {"htcondor", "htcondor"},
                                              {"local", "direct"},   {"oar", "oar"}};
    return types;
}

bool isDaskSection(const YamlEntry& entry)
{
    return entry.shape == YamlEntry::Mapping && getDaskSchedulerTypes().contains(entry.key.toLower());
}

class DaskSection {
public:
    explicit DaskSection(const YamlEntry& section)
    {
        for (const YamlEntry& entry : section.children) {
            QStringList values{entry.text};
            std::ranges::transform(entry.children, std::back_inserter(values), &YamlEntry::text);
            values.removeAll(QString());
            if (!values.isEmpty())
                m_values[entry.key.toLower().replace('_', '-')] = values;
        }
        // These come from Dask's defaults and configure its workers, not the cluster.
        for (const char* key : {"name", "shebang", "death-timeout", "worker-command", "use-stdin",
                                "cancel-command", "submit-command"})
            m_values.remove(key);
    }

    [[nodiscard]] bool isUsed() const { return m_values.size() > (m_values.contains("walltime") ? 1 : 0); }

    Draft toDraft(const QString& name, const QString& type)
    {
        DraftBuilder draft(name, tr("a dask-jobqueue configuration"));
        draft.setScheduler(type);
        QStringList options = m_values.take("job-extra-directives") + m_values.take("job-extra");
        if (const QString resources = take("resource-spec"); !resources.isEmpty())
            options.prepend("-l " + resources);
        draft.addSubmitOptions(options);
        // Dask passes walltime through unchanged, so the scheduler's syntax applies.
        const QString walltime = take("walltime");
        if (walltime.count(':') < 2 && !walltime.isEmpty() && (type == "slurm" || type == "lsf"))
            draft.addSubmitOptions({(type == "slurm" ? "-t " : "-W ") + walltime});
        else
            draft.set("job.time_limit",
                      walltime.contains(':') || walltime.isEmpty() ? walltime : walltime + 's', "walltime");
        draft.set("job.queue", take("queue"), "queue");
        draft.set("job.account", take("project"), "project");
        draft.set("job.account", take("account"), "account");
        draft.set("job.python", take("python"), "python");
        draft.set("scheduler.storage", take("log-directory"), "log-directory");
        importResources(draft);
        draft.addSetupLines(m_values.take("job-script-prologue") + m_values.take("env-extra"));
        if (!m_values.isEmpty())
            draft.skip(m_values.keys().join(", "), tr("They apply only to Dask workers."));
        return draft.finish();
    }

private:
    QString take(const QString& key) { return m_values.take(key).join(' '); }

    // Dask's resources are per job; a profile's are per worker.
    void importResources(DraftBuilder& draft)
    {
        const int processes = std::max(take("processes").toInt(), 1);
        if (processes > 1)
            draft.set("job.max_workers", QString::number(processes), "processes");
        const QString cores = m_values.contains("job-cpu") ? take("job-cpu") : take("cores");
        draft.set("task.cpus",
                  cores.toInt() > 0 ? QString::number(std::max(cores.toInt() / processes, 1)) : cores,
                  "cores");
        // Dask's "memory" uses decimal units, whereas "job-mem" uses the scheduler's.
        static const QRegularExpression decimal("([kmgt])b?$", QRegularExpression::CaseInsensitiveOption);
        const bool usesDaskUnits = !m_values.contains("job-mem");
        const QString memory = take(usesDaskUnits ? "memory" : "job-mem");
        const auto unit = decimal.match(memory);
        const double scale =
            usesDaskUnits && unit.hasMatch()
                ? std::pow(1000.0 / 1024, double(QString("kmgt").indexOf(unit.captured(1).toLower()) + 1))
                : 1;
        const auto size = parseSize(memory);
        draft.set(
            "task.memory",
            size ? QString("%1M").arg(qint64(std::ceil(double(size->kibibytes) * scale / 1024 / processes)))
                 : memory,
            "memory");
        m_values.remove("cores");
        m_values.remove("memory");
    }

    QMap<QString, QStringList> m_values;
};

} // namespace

bool isDaskJobqueue(const YamlEntry& root)
{
    return std::ranges::any_of(
        root.children, [](const YamlEntry& top) { return std::ranges::any_of(top.children, isDaskSection); });
}

Result<std::vector<Draft>> importDask(const YamlEntry& root)
{
    std::vector<Draft> drafts;
    for (const YamlEntry& top : root.children) {
        for (const YamlEntry& entry : top.children) {
            // implements buildScriptDirectives() and buildScriptSubmitCommand()
            const QString scheduler = entry.key.toLower();
            if (DaskSection section(entry); isDaskSection(entry) && section.isUsed())
                drafts.push_back(
                    section.toDraft(top.key.toLower() == "jobqueue" ? "dask-" + scheduler : top.key,
                                    getDaskSchedulerTypes()[scheduler]));
        }
    }
    if (drafts.empty())
        return fail(Error::BadInput, tr("It contains only Dask’s defaults, and describes no cluster."));
    return drafts;
}

} // namespace bd
