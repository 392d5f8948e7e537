#pragma once

#include "backend/model/cluster_info.h"
#include <QListWidget>

namespace bd {

// Shows a tile per node: with its name and load for a small cluster, or as a small square for a large one.
class NodeMap : public QListWidget {
    Q_OBJECT

public:
    NodeMap();

    void setNodes(std::vector<Node> nodes);
    // Returns a widget that shows the icon and node count of each state.
    [[nodiscard]] QWidget* legend() const { return m_legend; }

Q_SIGNALS:
    void nodeDescriptionChanged(const QString& text);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void updateHeight();

    std::vector<Node> m_nodes;
    QWidget* m_legend;
};

} // namespace bd
