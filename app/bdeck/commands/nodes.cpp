#include "app/bdeck/commands/commands.h"
#include "backend/presentation/json.h"
#include "backend/services/checks/cluster_load.h"

namespace bd::cli {
namespace {

struct NodesOptions {
    QString profile;
    bool byQueue = false;
};

QString formatResourceCount(ResourceCount count)
{
    return count.total > 0 ? QString("%1/%2").arg(count.used).arg(count.total) : QString();
}

Result<ExitStatus> runNodes(Invocation& invocation, const NodesOptions& options)
{
    const auto load = invocation.loadProfile(options.profile).and_then([&](const Profile& profile) {
        return readClusterLoad(invocation.backend, Site::of(profile), invocation.context());
    });
    if (!load)
        return fail(load);
    if (load->nodes.empty())
        printDiagnostic(tr("This scheduler does not list its nodes."));
    std::vector<QStringList> rows;
    if (options.byQueue) {
        rows.push_back({tr("QUEUE"), tr("CPUS"), tr("GPUS"), tr("RUNNING"), tr("WAITING")});
        for (const ClusterLoad::Part& queue : load->queues) {
            rows.push_back({queue.name, formatResourceCount(queue.cpus), formatResourceCount(queue.gpus),
                            QString::number(queue.running), QString::number(queue.waiting)});
        }
    } else {
        rows.push_back(
            {tr("NODE"), tr("STATE"), tr("CPUS"), tr("GPUS"), tr("MEMORY"), tr("QUEUES"), tr("REASON")});
        for (const Node& node : load->nodes) {
            rows.push_back({node.name, Node::stateName(node.state), formatResourceCount(node.cpus),
                            formatResourceCount(node.gpus), formatSize(node.memory), node.queues.join(','),
                            node.reason});
        }
    }
    invocation.isJson ? printJson(options.byQueue ? queuesToJson(*load) : nodesToJson(*load))
                      : printTable(rows);
    return Done;
}

} // namespace

void addNodesCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("nodes", tr("List a cluster's nodes, with their states and load"),
                                           "bdeck nodes -p campus --queues");
    NodesOptions& options = command.setHandler(runNodes);
    command.addProfileOption(options.profile, tr("The cluster, instead of the default profile"))
        .addFlag("--queues", options.byQueue,
                 tr("List its queues instead, with everyone's running and waiting jobs"));
}

} // namespace bd::cli
