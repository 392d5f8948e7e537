#include "backend/schedulers/shared/options.h"

#include <QRegularExpression>

namespace bd {

Command buildWhichCommand(const char* program)
{
    return {{program}, loadShellScript("which")};
}

Command withCLocale(Command command)
{
    command.environment << "LC_ALL=C"
                        << "TZ=UTC0";
    return command;
}

QString sanitizeJobName(const QString& name, qsizetype maxLength)
{
    static const QRegularExpression unsafe("[^A-Za-z0-9_+-]+");
    const QString sanitized = QString(name).replace(unsafe, "_");
    return (sanitized.isEmpty() || !sanitized.front().isLetter() ? 'j' + sanitized : sanitized)
        .left(maxLength);
}

QString makeTaggedJobName(const QString& name, const QString& directory)
{
    return sanitizeJobName(name, 40) + '.' + directory.section('/', -1);
}

QStringList collectUserArguments(const Allocation& allocation)
{
    return allocation.settings.scheduler.submitArguments + allocation.scriptArguments + allocation.arguments;
}

Result<> makeReservedArgumentError(const QString& argument)
{
    return fail(Error::BadInput,
                tr("The submit argument “%1” would prevent Batchdeck from tracking the job.").arg(argument),
                tr("Remove it."));
}

Result<> checkReservedArguments(const Allocation& allocation, const QRegularExpression& reserved)
{
    if (const QStringList rejected = collectUserArguments(allocation).filter(reserved); !rejected.isEmpty())
        return makeReservedArgumentError(rejected.first());
    return {};
}

QStringList buildProfileOptions(const Profile& settings, const QString& accountOption,
                                const QStringList& mailOptions)
{
    QStringList options = settings.scheduler.submitArguments;
    if (!settings.job.queue.isEmpty())
        options << "-q" << settings.job.queue;
    if (!settings.job.account.isEmpty())
        options << accountOption << settings.job.account;
    if (!settings.job.email.isEmpty())
        options << mailOptions << settings.job.email;
    return options;
}

QStringList deduplicateOptions(const QStringList& options, const QStringList& additiveOptions)
{
    static const QRegularExpression option("^-[A-Za-z]");
    QStringList kept;
    bool isKept = true;
    for (qsizetype index = 0; index < options.size(); ++index) {
        if (options[index].contains(option))
            isKept = additiveOptions.contains(options[index]) || options.lastIndexOf(options[index]) == index;
        if (isKept)
            kept << options[index];
    }
    return kept;
}

QStringList omitScriptOptions(const QStringList& options, const Allocation& allocation,
                              const QStringList& additiveOptions)
{
    QStringList kept;
    bool isKept = true;
    for (const QString& argument : deduplicateOptions(options, additiveOptions)) {
        if (argument.startsWith('-'))
            isKept = additiveOptions.contains(argument) || !allocation.scriptArguments.contains(argument);
        if (isKept)
            kept << argument;
    }
    return kept;
}

QString formatArrayLimit(const Allocation& allocation)
{
    return allocation.maxConcurrentElements > 0 ? '%' + QString::number(allocation.maxConcurrentElements)
                                                : QString();
}

QString extractJobDirectory(const QString& commandLine)
{
    static const QRegularExpression path(R"((?:^|.* )(/.*/job\d+-[a-z][a-z0-9]{11})/\.batchdeck/origin/)");
    return path.match(commandLine).captured(1);
}

QStringList formatDirectiveLines(const QString& prefix, const QStringList& options,
                                 QString (*quoteArgument)(const QString&))
{
    QStringList lines;
    for (const QString& option : options) {
        if (lines.isEmpty() || option.startsWith('-'))
            lines << prefix;
        lines.last() += ' ' + quoteArgument(option);
    }
    return lines;
}

std::optional<Seconds> getTimeLimit(const Allocation& allocation)
{
    return allocation.packedTimeLimit ? allocation.packedTimeLimit : allocation.settings.job.timeLimit;
}

QString formatWallTime(Seconds limit)
{
    const qint64 seconds = limit.count();
    return QString::asprintf("%02lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

int getRanksPerNode(const Allocation& allocation)
{
    return allocation.nodes > 0
               ? (std::max(allocation.processes(), 1) + allocation.nodes - 1) / allocation.nodes
               : 1;
}

Scheduler::ParallelStart makeMpirunStart(const Allocation& allocation, const QString& hostFileVariable,
                                         const QString& onNode)
{
    // mpirun treats each CPU as a slot for a rank, and would put all ranks on the first node.
    const QStringList byNode{
        "OMPI_MCA_rmaps_base_mapping_policy=node", "OMPI_MCA_hwloc_base_binding_policy=none",
        "PRTE_MCA_rmaps_default_mapping_policy=node", "PRTE_MCA_hwloc_default_binding_policy=none"};
    return {"mpirun", allocation.settings.task.cpus > 1 ? byNode : QStringList(),
            QString(R"(awk -v here="${HOSTNAME%%.*}" 'index($1 ".", here ".") != 1 { print $1, $1 }' "$%1")")
                .arg(hostFileVariable),
            onNode};
}

void addHostFile(Scheduler::ParallelStart& start, const QString& variable, const QString& remoteShells)
{
    const QString hostFile = "$BATCHDECK_FOLDER/.batchdeck/hosts";
    // Without "slots", Open MPI would fill all the cores of each host in turn.
    start.beforeAnyLauncher =
        QString(
            R"(awk '!count[$1]++ { order[++n] = $1 } END { for (i = 1; i <= n; i++) print order[i], "slots=" count[order[i]] }' "$%1" >"%2")")
            .arg(variable, hostFile);
    start.defaults +=
        {"OMPI_MCA_orte_default_hostfile=" + hostFile, "PRTE_MCA_prte_default_hostfile=" + hostFile,
         "OMPI_MCA_plm_rsh_agent=" + remoteShells,     "PRTE_MCA_plm_ssh_agent=" + remoteShells,
         "OMPI_MCA_plm_rsh_no_tree_spawn=1",           "PRTE_MCA_plm_ssh_no_tree_spawn=1"};
}

QStringList listOversubscribeVariables()
{
    return {"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
            "OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none"};
}

qint64 toMebibytes(Size size, qint64 parts)
{
    return (size.kibibytes + 1024 * parts - 1) / (1024 * parts);
}

qint64 computeReorderPriority(Action::Type action, const PendingQueue& pendingQueue)
{
    return pendingQueue.empty()        ? 0
           : action == Action::Promote ? pendingQueue.front().priority + 1
                                       : pendingQueue.back().priority - 1;
}

QueryFor<int> buildNumberQuery(Command command, const QString& label, int defaultValue)
{
    const QRegularExpression pattern("^\\s*" + label + R"([\s=]*(\d{1,9})\s*$)",
                                     QRegularExpression::MultilineOption);
    return {std::move(command), [pattern, defaultValue](const Reply& reply) {
                const int number = pattern.match(QString::fromUtf8(reply.out)).captured(1).toInt();
                return number > 0 ? number : defaultValue;
            }};
}

} // namespace bd
