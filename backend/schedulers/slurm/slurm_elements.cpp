// Reads and updates single Slurm jobs and array elements.
#include "backend/schedulers/shared/options.h"
#include "backend/schedulers/slurm/slurm.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_states.h"

#include <QRegularExpression>

namespace bd {
namespace {

// squeue prints gres:gpu:1 or gres/gpu:1, and scontrol takes gpu:1.
QString normalizeResources(QString resources)
{
    static const QRegularExpression prefix("gres[:/]|^N/A$");
    return resources.remove(prefix);
}

Result<std::vector<JobElement>> parseJobElements(const Reply& reply)
{
    if (reply.err.contains("Invalid job id") && reply.out.isEmpty())
        return {};
    if (auto reachable = checkController(reply, "squeue"); !reachable)
        return fail(reachable);
    if (reply.status != 0)
        return fail(Error::Failed, tr("squeue failed: %1").arg(reply.combinedOutput().section('\n', -1)), {},
                    reply.combinedOutput());
    const bool hasMemoryPerCpu = reply.out.contains("\nMinMemoryCPU=");
    std::vector<JobElement> elements;
    for (const QString& row : QString::fromUtf8(reply.out).split('\n')) {
        const QStringList cells = row.split('|');
        if (cells.size() < 14)
            continue;
        const QString memory = QString::number(toMebibytes(parseSize(cells[5]).value_or(Size())));
        elements.push_back({cells[0].toInt(),
                            mapSlurmState(cells[1], cells[2]),
                            std::max(cells[3].toInt(), 1),
                            {{"TimeLimit", QString::number(parseSlurmDuration(cells[4]) / 60)},
                             {"MinMemoryNode", memory},
                             {"MinMemoryCPU", memory},
                             {"CPUsPerTask", cells[6]},
                             {"Gres", normalizeResources(cells[7])},
                             {"Partition", cells[8]},
                             {"Account", cells[9]},
                             {"OtherResources", cells[10] + cells[11]},
                             {"MemoryUnit", hasMemoryPerCpu ? "cpu" : "node"},
                             {"JobName", cells.mid(12, cells.size() - 13).join('|')}}});
    }
    return elements;
}

// An array that has ended elements makes scontrol fail, though it updates the others.
Result<> parseUpdate(const Reply& reply)
{
    static const QRegularExpression harmless("No error$|already finished$");
    return checkController(reply, "scontrol").and_then([&]() -> Result<> {
        QStringList errors = reply.combinedOutput().split('\n', Qt::SkipEmptyParts);
        errors.removeIf([](const QString& line) { return line.contains(harmless); });
        if (reply.status == 0 || errors.isEmpty())
            return {};
        return fail(Error::Failed, tr("Slurm refused: %1.").arg(errors.first()), {}, reply.combinedOutput());
    });
}

class SlurmElementControl : public ElementControl {
public:
    [[nodiscard]] QueryFor<std::vector<JobElement>> buildElementsQuery(const QString& id) const override
    {
        const QString format =
            "ArrayTaskID:|,State:|,Reason:|,NumTasks:|,TimeLimit:|,MinMemory:|,cpus-per-task:|,"
            "tres-per-node:|,Partition:|,Account:|,tres-per-job:|,tres-per-task:|,Name:|";
        // squeue does not show whether the memory is per CPU.
        const Command command{
            {id, QString("--Format=" + format)},
            R"sh(squeue --all --array --states=all --noheader "--jobs=$1" "$2" || exit; scontrol show job "$1" | grep -o -m 1 MinMemoryCPU= || true)sh"};
        return {withStableOutput(command), parseJobElements};
    }

    [[nodiscard]] QString formatElementId(const QString& id, const ArrayIndices& indices) const override
    {
        // scancel takes no step in a range.
        QStringList ranges;
        for (const TaskRange& range : indices.ranges()) {
            for (int index = range.first; range.step > 1 && index < range.last; index += range.step)
                ranges << QString::number(index);
            ranges << (range.step > 1 ? QString::number(range.last) : formatTaskRange(range));
        }
        return id + "_[" + ranges.join(',') + ']';
    }

    [[nodiscard]] Result<QMap<QString, QString>> translateChanges(const SchedulerSettings& scheduler,
                                                                  const JobChanges& changes,
                                                                  const JobElement& element) const override
    {
        const JobSettings& job = changes.settings.job;
        const TaskSettings& task = changes.settings.task;
        if (!task.gpus.isEmpty() &&
            (element.rankCount > 1 || element.settings["OtherResources"].contains("gpu")))
            return fail(Error::Failed,
                        tr("Only GPUs that a job of one task requests per node (--gres) can be changed."),
                        tr("Cancel it, and submit it again."));
        QMap<QString, QString> settings{
            {"JobName", changes.name}, {"Partition", job.queue}, {"Account", job.account.toLower()}};
        settings.removeIf([](const QMap<QString, QString>::iterator& entry) { return entry->isEmpty(); });
        if (job.timeLimit)
            settings["TimeLimit"] =
                QString::number(std::chrono::ceil<std::chrono::minutes>(*job.timeLimit).count());
        if (task.cpus)
            settings.insert({{"CPUsPerTask", QString::number(*task.cpus)},
                             {"MinCPUsNode", QString::number(*task.cpus)},
                             {"NumCPUs", QString("%1-%1").arg(qint64(*task.cpus) * element.rankCount)}});
        const int previousCpus = std::max(element.settings["CPUsPerTask"].toInt(), 1);
        const bool hasMemoryPerCpu = element.settings["MemoryUnit"] == "cpu";
        const Size previousMemory{element.settings["MinMemoryCPU"].toLongLong() * 1024 * previousCpus};
        // A task keeps its memory when only its CPUs change.
        if (task.memory ? element.rankCount > 1 || scheduler.memoryOption == "mem-per-cpu"
                        : task.cpus && hasMemoryPerCpu)
            settings["MinMemoryCPU"] = QString::number(
                toMebibytes(task.memory.value_or(previousMemory), task.cpus.value_or(previousCpus)));
        else if (task.memory)
            settings["MinMemoryNode"] = QString::number(toMebibytes(*task.memory));
        // The new list replaces the job's other generic resources too.
        if (!task.gpus.isEmpty())
            settings["Gres"] = (element.settings["Gres"].split(',').filter(QRegularExpression("^(?!gpu\\b)."))
                                << "gpu:" + task.gpus)
                                   .join(',');
        return settings;
    }

    [[nodiscard]] QueryFor<void> buildUpdateQuery(const QString& id,
                                                  const QMap<QString, QString>& settings) const override
    {
        QStringList arguments{"scontrol", "update", "JobId=" + id};
        for (const auto& [name, value] : settings.asKeyValueRange())
            arguments << name + '=' + value;
        return {withStableOutput({}) << arguments, parseUpdate};
    }
};

} // namespace

const ElementControl* Slurm::getElementControl() const
{
    static const SlurmElementControl control;
    return &control;
}

} // namespace bd
