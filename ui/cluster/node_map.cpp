#include "ui/cluster/node_map.h"

#include "ui/jobs/state_pill.h"
#include "ui/theme.h"
#include "ui/widgets.h"
#include <QPainter>
#include <QStyledItemDelegate>

namespace bd {
namespace {

constexpr size_t maxNamedTiles = 60;
constexpr int tileSpacing = 3;

StateLook getNodeLook(Node::State state)
{
    static const std::array<StateLook, Node::StateCount> looks{{{tr("Idle"), "dash", "green"},
                                                                {tr("Partly used"), "dots", "blue"},
                                                                {tr("Full"), "play", "blue"},
                                                                {tr("Reserved"), "clock", "grey"},
                                                                {tr("Drained"), "pause", "amber"},
                                                                {tr("Down"), "cross", "red"},
                                                                {tr("Unreachable"), "question", "red"}}};
    return looks.at(state);
}

QString formatNode(const Node& node)
{
    QStringList parts{node.formatState(),
                      tr("%1 of %2 CPUs in use").arg(node.cpus.used).arg(node.cpus.total)};
    if (node.gpus.total > 0)
        parts << tr("%1 of %2 GPUs in use").arg(node.gpus.used).arg(node.gpus.total);
    if (node.memory.kibibytes > 1024)
        parts << formatSize(node.memory);
    return node.name + ": " + (parts << tr("in %1").arg(node.queues.join(", "))).join(" · ");
}

class NodeTile : public QStyledItemDelegate {
    Q_DECLARE_TR_FUNCTIONS(bd::NodeTile)

public:
    NodeTile(const std::vector<Node>& nodes, QObject* parent) : QStyledItemDelegate(parent), m_nodes(nodes) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return m_nodes.size() > maxNamedTiles
                   ? QSize(20, 20)
                   : QSize(option.fontMetrics.averageCharWidth() * 22, option.fontMetrics.height() * 2 + 22);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Node& node = m_nodes.at(index.row());
        const StateLook look = getNodeLook(node.state);
        const bool showsName = m_nodes.size() <= maxNamedTiles;
        const bool isSolid = !showsName && node.state == Node::Full;
        const QRect tile = option.rect.adjusted(1, 1, -tileSpacing, -tileSpacing);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state & QStyle::State_Selected ? QPen(Theme::colour("text"), 1.5) : Qt::NoPen);
        painter->setBrush(Theme::colour(isSolid ? "button" : look.colour + "Fill"));
        painter->drawRoundedRect(tile, showsName ? 6 : 3, showsName ? 6 : 3);
        QRect line =
            showsName ? QRect(tile.left() + 9, tile.top() + 6, tile.width() - 18, option.fontMetrics.height())
                      : tile;
        Theme::icon(look.icon, isSolid ? "white" : look.colour)
            .paint(painter, QRect(showsName ? line.left() : line.left() + 3, line.center().y() - 4, 10, 10));
        if (showsName) {
            const auto draw = [&](const QString& text, int indent, const QFont& font, const QString& colour) {
                painter->setFont(font);
                painter->setPen(Theme::colour(colour));
                painter->drawText(line.adjusted(indent, 0, 0, 0), Qt::AlignVCenter,
                                  QFontMetrics(font).elidedText(text, Qt::ElideRight, line.width() - indent));
                line.translate(0, line.height() + 1);
            };
            const QString gpus =
                node.gpus.total > 0 ? tr(" · %1/%2 GPU").arg(node.gpus.used).arg(node.gpus.total) : QString();
            draw(node.name, 15, Theme::scaledFont(1, QFont::DemiBold), "text");
            draw(node.state < Node::Reserved ? tr("%1/%2 CPU").arg(node.cpus.used).arg(node.cpus.total) + gpus
                                             : look.text,
                 0, Theme::scaledFont(0.88), look.colour);
        }
        painter->restore();
    }

private:
    const std::vector<Node>& m_nodes;
};

} // namespace

NodeMap::NodeMap() : m_legend(makePanel(makeRow({})))
{
    setObjectName("nodeMap");
    setAccessibleName(tr("Nodes"));
    setItemDelegate(new NodeTile(m_nodes, this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (int state = 0; state < Node::StateCount; ++state)
        m_legend->layout()->addWidget(new StatePill);
    connect(this, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        Q_EMIT nodeDescriptionChanged(item ? item->data(Qt::AccessibleDescriptionRole).toString()
                                           : QString());
    });
}

void NodeMap::setNodes(std::vector<Node> nodes)
{
    if (nodes.size() != m_nodes.size())
        clear();
    m_nodes = std::move(nodes);
    for (int row = 0; const Node& node : m_nodes) {
        QListWidgetItem* tile = row < count() ? item(row) : new QListWidgetItem(this);
        tile->setText(node.name);
        tile->setData(Qt::AccessibleDescriptionRole, formatNode(node));
        tile->setToolTip(makePlainToolTip(formatNode(node)));
        if (row++ == currentRow())
            Q_EMIT nodeDescriptionChanged(formatNode(node));
    }
    for (int state = 0; state < Node::StateCount; ++state) {
        auto* pill = static_cast<StatePill*>(m_legend->layout()->itemAt(state)->widget());
        const auto count = std::ranges::count(m_nodes, state, &Node::state);
        StateLook look = getNodeLook(Node::State(state));
        look.text += tr(" %L1").arg(count);
        pill->setLook(look);
        pill->setVisible(count > 0);
    }
    updateHeight();
}

void NodeMap::resizeEvent(QResizeEvent* event)
{
    QListWidget::resizeEvent(event);
    updateHeight();
}

void NodeMap::updateHeight()
{
    const QSize tile = count() > 0 ? sizeHintForIndex(model()->index(0, 0)) : QSize(1, 0);
    const int tilesPerRow = std::max((width() - 16) / tile.width(), 1);
    setFixedHeight(std::min((count() + tilesPerRow - 1) / tilesPerRow * tile.height(), 260) + 4);
}

} // namespace bd
