#include "ui/two_line_list.h"

#include "ui/theme.h"
#include "ui/widgets.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace bd {
namespace {

enum ItemRole { KeyRole = Qt::UserRole, DotRole, DetailRole = Qt::AccessibleDescriptionRole };

class TwoLineDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {0, option.fontMetrics.height() * 2 + 14};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const bool selected = option.state & QStyle::State_Selected;
        const bool focused =
            (option.state & QStyle::State_HasFocus) && (option.state & QStyle::State_KeyboardFocusChange);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(focused ? QPen(Theme::colour("accent")) : Qt::NoPen);
        painter->setBrush(selected ? QBrush(Theme::colour("selection")) : Qt::NoBrush);
        painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), 6, 6);

        QRect line = option.rect.adjusted(10, 7, -6, 0);
        line.setHeight(option.fontMetrics.height());
        if (const QString dot = index.data(DotRole).toString(); !dot.isEmpty()) {
            Theme::icon("dot", dot).paint(painter, QRect(line.left(), line.center().y() - 7, 16, 16));
            line.setLeft(line.left() + 20);
        }
        const auto draw = [&](const QString& text, const QFont& font, const char* colour) {
            painter->setFont(font);
            painter->setPen(Theme::colour(colour));
            painter->drawText(line, Qt::AlignVCenter,
                              QFontMetrics(font).elidedText(text, Qt::ElideRight, line.width()));
            line.translate(0, line.height());
        };
        draw(index.data().toString(), Theme::scaledFont(1, selected ? QFont::DemiBold : QFont::Normal),
             selected ? "accent" : "text");
        draw(index.data(DetailRole).toString(), Theme::scaledFont(0.88), "muted");
        painter->restore();
    }
};

} // namespace

TwoLineList::TwoLineList(const QString& objectName, const QString& accessibleName)
{
    setObjectName(objectName);
    setAccessibleName(accessibleName);
    setItemDelegate(new TwoLineDelegate(this));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void TwoLineList::setItems(const std::vector<Item>& items)
{
    const QSignalBlocker blocker(this);
    const QString selected = selectedKey();
    while (size_t(count()) > items.size())
        delete item(count() - 1);
    for (int row = 0; const Item& content : items) {
        QListWidgetItem* entry = row < count() ? item(row) : new QListWidgetItem(this);
        entry->setText(content.title);
        entry->setData(KeyRole, content.key);
        entry->setData(DetailRole, content.detail);
        entry->setData(DotRole, content.dotColour);
        entry->setToolTip(makePlainToolTip(content.toolTip));
        ++row;
    }
    if (selectedKey() != selected)
        selectKey(selected);
}

void TwoLineList::selectKey(const QString& key)
{
    const QSignalBlocker blocker(this);
    clearSelection();
    for (int row = 0; row < count(); ++row) {
        if (item(row)->data(KeyRole) == key)
            setCurrentRow(row, QItemSelectionModel::Select);
    }
}

QString TwoLineList::selectedKey() const
{
    const auto selection = selectedItems();
    return selection.isEmpty() ? QString() : selection.first()->data(KeyRole).toString();
}

} // namespace bd
