#include "backend/model/cluster_info.h"

namespace bd {

QString Node::stateName(State state)
{
    return QStringList{"idle", "mixed", "full", "reserved", "drained", "down", "unreachable"}.at(state);
}

QString Node::formatState() const
{
    const QString label = QStringList{tr("idle"),    tr("mixed"), tr("full"),       tr("reserved"),
                                      tr("drained"), tr("down"),  tr("unreachable")}
                              .at(state);
    return reason.isEmpty() ? label : QString(label + " (" + reason + ')');
}

QMap<QString, QStringList> groupUnavailableNodesByState(const std::vector<Node>& nodes)
{
    QMap<QString, QStringList> names;
    for (const Node& node : nodes) {
        if (!node.acceptsJobs())
            names[node.formatState()] << node.name;
    }
    return names;
}

void ClusterInfo::fillQueues()
{
    QStringList queueNames;
    std::ranges::sort(queues, {}, &Queue::name);
    std::ranges::transform(queues, std::back_inserter(queueNames), &Queue::name);
    for (Node& node : nodes) {
        if (node.queues.isEmpty())
            node.queues = queueNames;
        for (const QString& name : node.queues) {
            const auto queue = std::ranges::lower_bound(queues, name, {}, &Queue::name);
            if (queue == queues.end() || queue->name != name)
                continue;
            queue->maxCpus = std::max(queue->maxCpus, node.cpus.total);
            queue->maxMemory.kibibytes = std::max(queue->maxMemory.kibibytes, node.memory.kibibytes);
        }
    }
}

} // namespace bd
