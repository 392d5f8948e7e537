#include "backend/schedulers/submit_options.h"

#include "core/shell_words.h"
#include "core/units.h"

#include <QRegularExpression>

namespace bd {
namespace {

QString getOptionKey(const QString& meaning, const QString& value)
{
    if (meaning.endsWith(" memory"))
        return "task.memory";
    if (meaning.endsWith(" gpus") || (meaning == "gres" && value.contains("gpu")))
        return "task.gpus";
    return meaning.startsWith("ranks") ? "ranks" : meaning;
}

class OptionReader {
public:
    explicit OptionReader(const DirectiveDialect& dialect) : m_dialect(dialect) {}

    void read(const QString& line)
    {
        static const QRegularExpression comment(R"((?:"[^"]*"|'[^']*')(*SKIP)(*FAIL)|(^|\s)#.*)");
        const QString code = QString(line).remove(comment);
        QStringList arguments =
            splitShellArguments(code).value_or(ShellArguments{code.split(' ', Qt::SkipEmptyParts)}).list;
        while (!arguments.isEmpty() && !isComponentSeparator(line)) {
            QStringList option{arguments.takeFirst()};
            // A value may itself start with a hyphen.
            if (!arguments.isEmpty() &&
                (m_dialect.options.contains(option.first()) || option.first() == "--comment"))
                option << arguments.takeFirst();
            while (!arguments.isEmpty() &&
                   (!arguments.first().startsWith('-') || arguments.first().section('=', 0, 0).contains(' ')))
                option << arguments.takeFirst();
            parseOption(option);
        }
    }

    SubmitOptions getResult()
    {
        const int nodes = std::max(m_values.value("nodes").section('-', 0, 0).toInt(), 1);
        const int ranks = m_values.contains("ranks")
                              ? std::max(m_values["ranks"].toInt(), 1)
                              : nodes * std::max(m_values.value("ranks per node").toInt(), 1);
        const int ranksPerNode = (ranks + nodes - 1) / nodes;
        if (ranks > 1)
            m_values["job.min_workers"] = m_values["job.max_workers"] = QString::number(ranks);
        // A profile's resources are per task or rank.
        convertMemory("node memory", 1.0 / ranksPerNode);
        convertMemory("job memory", 1.0 / ranks);
        convertMemory("cpu memory", std::max(m_values.value("task.cpus").toInt(), 1));
        if (!m_dialect.cpuMemoryOption.isEmpty() && m_values.contains("cpu memory"))
            m_values["scheduler.memory_option"] = m_dialect.cpuMemoryOption;
        convertGpus("node gpus", ranksPerNode);
        convertGpus("job gpus", ranks);
        for (const auto& [key, value] : m_values.asKeyValueRange()) {
            if (key.contains('.'))
                m_options.settings.append({key, key == "job.time_limit" ? normalizeTimeLimit(value) : value});
        }
        m_options.arrayVariables = m_dialect.arrayVariables;
        return m_options;
    }

private:
    // sbatch accepts any unambiguous prefix of a long option.
    [[nodiscard]] QString expandAbbreviation(const QString& name) const
    {
        QStringList candidates = m_dialect.options.keys() + m_dialect.switches;
        if (candidates.contains(name))
            return name;
        candidates.removeIf([&](const QString& candidate) { return !candidate.startsWith(name); });
        return candidates.size() == 1 ? candidates.first() : name;
    }

    // Parses an option and its values: --time=10, --time 10, -t10 or -t 10.
    void parseOption(const QStringList& option)
    {
        const QString& first = option.first();
        const bool isLong = first.startsWith("--");
        const QString name = isLong ? expandAbbreviation(first.section('=', 0, 0))
                             : m_dialect.options.contains(first) || m_dialect.switches.contains(first) ||
                                     m_dialect.roles.contains(first) || m_dialect.hasWordOptions
                                 ? first
                                 : first.left(2);
        const QString value =
            ((isLong ? first.section('=', 1) : first.mid(name.size())) + ' ' + option.mid(1).join(' '))
                .trimmed();
        const QString meaning = m_dialect.options.value(name);
        if (meaning != DirectiveDialect::resourceList && meaning != DirectiveDialect::slotRequest)
            recordOption(option, m_dialect.roles.value(name, getOptionKey(meaning, value)), value);
        if (meaning == DirectiveDialect::perJobOption || m_dialect.switches.contains(first))
            m_options.perJob << option.join(' ');
        else if (meaning == DirectiveDialect::resourceList)
            std::ranges::for_each(value.split(','),
                                  [this](const QString& resource) { parseResource(resource); });
        else if (meaning == DirectiveDialect::slotRequest)
            parseSlots(option);
        else if (meaning == "gres" && (value == "gpu" || value.startsWith("gpu:")) && !value.contains(','))
            storeValue("node gpus", value == "gpu" ? "1" : value.mid(4), option);
        else if (meaning.isEmpty() || meaning == "gres")
            m_options.arguments << option;
        else
            storeValue(meaning, value, option);
    }

    // Records an array in an LSF job name as a separate option, and converts log patterns to Slurm's syntax.
    void recordOption(const QStringList& option, const QString& key, QString value)
    {
        static const QRegularExpression array(R"(\[([\d,:-]+)\](%\d+)?$)");
        static const QRegularExpression host("^[\\w.-]+:(?=/)");
        if (const auto match = array.match(value);
            key == "name" && m_dialect.hasArrayInName && match.hasMatch()) {
            m_options.written.push_back({option, "array", match.captured(1) + match.captured(2)});
            value.remove(array);
        }
        if ((key == "output" || key == "errors") && !m_dialect.hasSlurmLogPatterns) {
            for (const auto& [nativePattern, slurmPattern] : {std::pair("%J", "%j"),
                                                              {"%I", "%a"},
                                                              {"$JOB_ID", "%j"},
                                                              {"$TASK_ID", "%a"},
                                                              {"$JOB_NAME", "%x"},
                                                              {"$USER", "%u"},
                                                              {"$PBS_JOBID", "%j"},
                                                              {"^array_index^", "%a"}})
                value.replace(nativePattern, slurmPattern);
            value.remove(host);
            value += value.endsWith('/') ? (key == "output" ? "%x.o%j" : "%x.e%j") : "";
        }
        const bool isDependency = !m_dialect.dependencyAttributeOption.isEmpty() &&
                                  option.first().startsWith(m_dialect.dependencyAttributeOption) &&
                                  value.contains("depend=");
        m_options.written.push_back({option, isDependency ? "after" : key, value});
    }

    // Parses -pe smp 8. Environments are site-defined, so only the name indicates shared memory.
    void parseSlots(const QStringList& option)
    {
        static const QRegularExpression shared("smp|openmp|omp|thread|shared|multi",
                                               QRegularExpression::CaseInsensitiveOption);
        const bool isShared = option.value(1).contains(shared);
        const QString meaning = isShared ? "task.cpus" : "ranks";
        recordOption(option, meaning, option.value(2));
        storeValue(isShared ? "scheduler.shared_environment" : "scheduler.parallel_environment",
                   option.value(1), option);
        storeValue(meaning, option.value(2).section('-', 0, 0), option);
    }

    // Parses one item after -l, such as walltime=1:00:00, select=2:ncpus=8:mem=4gb or nodes=2:ppn=8.
    void parseResource(const QString& resource)
    {
        static const QHash<QString, QString> jobResources = mapMeanings({{"job.time_limit", "walltime h_rt"},
                                                                         {"job memory", "mem"},
                                                                         {"cpu memory", "pmem h_vmem s_vmem"},
                                                                         {"task.cpus", "ncpus"},
                                                                         {"ranks", "procs"},
                                                                         {"job gpus", "ngpus"}});
        static const QHash<QString, QString> chunkResources = mapMeanings({{"nodes", "select nodes"},
                                                                           {"ranks per node", "mpiprocs ppn"},
                                                                           {"node cpus", "ncpus"},
                                                                           {"node memory", "mem"},
                                                                           {"node gpus", "ngpus gpus"}});
        const bool isChunk = chunkResources.value(resource.section('=', 0, 0)) == "nodes";
        recordOption({"-l", resource},
                     isChunk ? "ranks" : getOptionKey(jobResources.value(resource.section('=', 0, 0)), {}),
                     resource.section('=', 1));
        for (const QString& part : isChunk ? resource.split(':') : QStringList{resource}) {
            if (const QString meaning =
                    (isChunk ? chunkResources : jobResources).value(part.section('=', 0, 0));
                !meaning.isEmpty())
                storeValue(meaning, part.section('=', 1), {"-l", part});
            else if (isChunk)
                m_options.perJob << "-l " + part;
            else
                m_options.arguments << "-l" << part;
        }
        if (const int cpus = m_values.take("node cpus").toInt(); cpus > 0)
            m_values["task.cpus"] =
                QString::number(std::max(cpus / std::max(m_values.value("ranks per node").toInt(), 1), 1));
    }

    void storeValue(const QString& meaning, const QString& value, const QStringList& option)
    {
        m_values[meaning] = value;
        m_originalOptions[meaning] = option;
    }

    void convertMemory(const QString& meaning, double factor)
    {
        static const QRegularExpression unitless(R"(^\d+$)");
        if (!m_values.contains(meaning))
            return;
        const QString value = m_values[meaning];
        if (const auto size = parseSize(value.contains(unitless) ? value + m_dialect.bareSizeUnit : value))
            m_values["task.memory"] =
                QString("%1M").arg(qint64(std::ceil(double(size->kibibytes) * factor / 1024)));
        else
            m_options.arguments << m_originalOptions[meaning]; // such as --mem=0, for all of a node's memory
    }

    void convertGpus(const QString& meaning, int ranks)
    {
        if (!m_values.contains(meaning))
            return;
        const QString count = m_values[meaning].section(':', -1);
        if (count.toInt() > 0 && count.toInt() % ranks == 0)
            m_values["task.gpus"] =
                m_values[meaning].chopped(count.size()) + QString::number(count.toInt() / ranks);
        else
            m_options.arguments << m_originalOptions[meaning];
    }

    // Converts the scheduler-specific time formats to Batchdeck's duration format.
    [[nodiscard]] QString normalizeTimeLimit(const QString& value) const
    {
        static const QRegularExpression clock(R"(^\d{1,9}(:\d{1,9}){0,3}$)");
        const QStringList parts = value.split(':');
        if (!value.contains(clock))
            return value;
        qint64 seconds = parts.size() == 4 ? parts.first().toLongLong() * 24 + parts[1].toLongLong()
                                           : parts.first().toLongLong();
        for (const QString& part : parts.mid(parts.size() == 4 ? 2 : 1))
            seconds = seconds * 60 + part.toLongLong();
        return formatCompactDuration(Seconds(seconds * (parts.size() == 1   ? m_dialect.bareTimeUnit
                                                        : parts.size() == 2 ? m_dialect.twoPartTimeUnit
                                                                            : 1)));
    }

    const DirectiveDialect& m_dialect;
    QMap<QString, QString> m_values;               // by meaning; a later option overrides
    QHash<QString, QStringList> m_originalOptions; // the original options, by meaning
    SubmitOptions m_options;
};

} // namespace

SubmitOptions readSubmitOptions(const DirectiveDialect& dialect, const QStringList& lines)
{
    OptionReader reader(dialect);
    for (const QString& line : lines)
        reader.read(line);
    return reader.getResult();
}

bool isComponentSeparator(const QString& line)
{
    static const QRegularExpression separator(R"(^(hetjob|packjob)\s*(#|$))",
                                              QRegularExpression::CaseInsensitiveOption);
    return line.contains(separator);
}

} // namespace bd
