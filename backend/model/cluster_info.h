#pragma once

#include "core/units.h"

#include <QMap>
#include <QStringList>
#include <vector>

namespace bd {

// The used and total number of CPUs or GPUs.
struct ResourceCount {
    int used = 0;
    int total = 0;
};

struct Node {
    enum State { Idle, Mixed, Full, Reserved, Drained, Down, Unreachable, StateCount };

    QString name;
    QStringList queues;
    State state = Idle;
    QString nativeState;
    QString reason;
    ResourceCount cpus;
    ResourceCount gpus;
    Size memory;

    static State getState(ResourceCount cpus)
    {
        return cpus.used == 0 ? Idle : cpus.used < cpus.total ? Mixed : Full;
    }
    static QString stateName(State state);
    [[nodiscard]] bool acceptsJobs() const { return state < Drained; }
    // Returns the state and its reason, such as "drained (disk full)".
    [[nodiscard]] QString formatState() const;
};

// Returns the names of the nodes that accept no jobs, keyed by formatState().
QMap<QString, QStringList> groupUnavailableNodesByState(const std::vector<Node>& nodes);

struct Queue {
    QString name;
    bool isDefault = false;
    qint64 timeLimit = 0; // seconds; 0 for none
    int maxCpus = 0;      // of its largest node
    Size maxMemory;
};

struct ClusterInfo {
    QString version;
    std::vector<Queue> queues;
    std::vector<Node> nodes;
    QStringList gpuTypes;
    QString warning;
    bool countsGpus = true;

    // Assigns each node without a queue to all queues, and sets each queue's maxCpus and maxMemory from its
    // nodes.
    void fillQueues();
};

} // namespace bd
