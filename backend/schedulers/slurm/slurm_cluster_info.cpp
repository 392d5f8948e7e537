#include "backend/schedulers/slurm/slurm_cluster_info.h"

#include "backend/schedulers/slurm/slurm_commands.h"

#include <QRegularExpression>

namespace bd {
namespace {

enum NodeColumn {
    NodeName,
    NodePartition,
    NodeState,
    NodeCpus,
    NodeMemory,
    NodeGres,
    NodeGresUsed,
    PartitionLimit,
    SlurmVersion,
    NodeReason,
    NodeColumnCount
};

// Counts the GPUs in a list such as gpu:a100:4(S:0-1),gpu:2,shard:8.
int countGpus(const QString& gres)
{
    static const QRegularExpression gpu(R"((?:^|,)gpu(?::(?:\(null\)|[^:,(]+))?:(\d+)(?=[(,]|$))");
    int count = 0;
    for (const auto& match : gpu.globalMatch(gres))
        count += match.captured(1).toInt();
    return count;
}

// sinfo appends * to the state of a node that does not respond.
Node::State mapNodeState(const QString& state, ResourceCount cpus)
{
    static const QRegularExpression down("^(down|fail|inval|unk|future)");
    static const QRegularExpression drained("^(drain|maint|reboot)");
    if (state.contains('*'))
        return Node::Unreachable;
    if (state.contains(down))
        return Node::Down;
    if (state.contains(drained))
        return Node::Drained;
    return state.startsWith("reserved") ? Node::Reserved : Node::getState(cpus);
}

Result<ClusterInfo> parseClusterInfo(const Reply& reply, const QString& separator)
{
    if (reply.status == 127)
        return std::unexpected(makeSlurmNotFoundError("sinfo", reply.combinedOutput()));
    const QStringList cells = QString::fromUtf8(reply.out).split(separator);
    if (reply.status != 0 || cells.size() < NodeColumnCount) {
        // With PrivateData, the site runs jobs but hides its nodes and partitions.
        if (reply.err.contains("permission denied"))
            return ClusterInfo();
        if (isSlurmDownMessage(reply.combinedOutput()))
            return std::unexpected(makeSlurmDownError(reply.combinedOutput()));
        if (reply.err.contains("Could not establish a configuration source"))
            return fail(Error::Failed, tr("Slurm is installed on the host, but is not configured."),
                        tr("To run jobs on that host itself, choose the scheduler direct."),
                        reply.combinedOutput());
        return fail(Error::Failed, tr("sinfo lists no nodes."), tr("The site may hide them from its users."),
                    reply.combinedOutput());
    }

    ClusterInfo clusterInfo;
    QHash<QString, size_t> nodeIndexByName;
    for (qsizetype first = 0; first + NodeColumnCount <= cells.size(); first += NodeColumnCount) {
        const auto cell = [&](NodeColumn column) { return cells[first + column]; };
        const QString queueName = cell(NodePartition).remove('*');
        if (!std::ranges::contains(clusterInfo.queues, queueName, &Queue::name))
            clusterInfo.queues.push_back(
                {queueName, cell(NodePartition).endsWith('*'), parseSlurmDuration(cell(PartitionLimit))});
        // Allocated/idle/other/total.
        const ResourceCount cpus{cell(NodeCpus).section('/', 0, 0).toInt(),
                                 cell(NodeCpus).section('/', -1).toInt()};

        const QString name = cell(NodeName).section('\n', -1);
        if (!nodeIndexByName.contains(name)) {
            nodeIndexByName[name] = clusterInfo.nodes.size();
            clusterInfo.nodes.push_back(
                {.name = name,
                 .state = mapNodeState(cell(NodeState), cpus),
                 .nativeState = cell(NodeState),
                 .reason = cell(NodeReason) == "none" ? QString() : cell(NodeReason).simplified(),
                 .cpus = cpus,
                 .gpus = {countGpus(cell(NodeGresUsed)), countGpus(cell(NodeGres))},
                 .memory = {qint64(cell(NodeMemory).toUInt()) * 1024}});
        }
        clusterInfo.nodes[nodeIndexByName[name]].queues << queueName;
        static const QRegularExpression gpuType(R"((?:^|,)gpu:([A-Za-z][\w.-]*):\d)");
        for (const auto& match : gpuType.globalMatch(cell(NodeGres))) {
            if (!clusterInfo.gpuTypes.contains(match.captured(1)))
                clusterInfo.gpuTypes << match.captured(1);
        }
        if (clusterInfo.version.isEmpty() && cell(SlurmVersion).contains('.'))
            clusterInfo.version = cell(SlurmVersion);
    }
    clusterInfo.fillQueues();
    return clusterInfo;
}

} // namespace

QueryFor<ClusterInfo> buildSlurmClusterInfoQuery(const QString& separator)
{
    const QStringList columns{"NodeList", "Partition", "StateLong", "CPUsState", "Memory",
                              "Gres",     "GresUsed",  "Time",      "Version",   "Reason"};
    const QString format = columns.join(':' + separator + ',') + ':' + separator;
    return {withStableOutput({{"sinfo", "--Node", "--all", "--noheader", "--Format=" + format}}),
            [separator](const Reply& reply) { return parseClusterInfo(reply, separator); }};
}

} // namespace bd
