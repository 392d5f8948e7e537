#include "ui/widgets.h"

#include "core/result.h"
#include "ui/theme.h"

#include <QHeaderView>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QScrollArea>
#include <QStyle>

namespace bd {
namespace {

void applyLabelRole(QLabel* label, const QByteArray& role)
{
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", QString(role));
    if (role == "title")
        label->setFont(Theme::scaledFont(1.2, QFont::Bold));
    else if (role == "heading")
        label->setFont(Theme::scaledFont(1, QFont::DemiBold));
    else if (role == "hint")
        label->setFont(Theme::scaledFont(0.9));
    else if (role == "caption")
        label->setFont(Theme::scaledFont(0.85, QFont::DemiBold));
}

template <typename Layout>
Layout* makeBox(std::initializer_list<QWidget*> widgets, const QMargins& margins, int spacing)
{
    auto* layout = new Layout;
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    for (QWidget* widget : widgets)
        widget ? layout->addWidget(widget) : layout->addStretch(1);
    return layout;
}

} // namespace

QLabel* makeLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    applyLabelRole(label, role);
    label->setText(text);
    return label;
}

QPushButton* makeButton(const QString& objectName, const QString& text, const char* role)
{
    auto* button = new QPushButton(text);
    button->setObjectName(objectName);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QHBoxLayout* makeChips(QButtonGroup& group, const QString& prefix, const QStringList& titles)
{
    QHBoxLayout* row = makeRow({});
    row->setSpacing(6);
    for (int id = 0; id < titles.size(); ++id) {
        QPushButton* chip = makeButton(prefix + QString::number(id), titles[id], "chip");
        chip->setCheckable(true);
        chip->setChecked(id == 0);
        group.addButton(chip, id);
        row->addWidget(chip);
    }
    return row;
}

QPushButton* makeMenuButton(const QString& objectName, const QString& text)
{
    QPushButton* button = makeButton(objectName, text);
    button->setProperty("popup", true);
    button->setMenu(new QMenu(button));
    return button;
}

QPushButton* makeActionButton(QAction* action, const QString& objectName, const QString& text)
{
    QPushButton* button = makeButton(objectName, text);
    const QString shortcutText = action->shortcut().toString(QKeySequence::NativeText);
    button->setToolTip(action->iconText().remove("…") +
                       (shortcutText.isEmpty() ? QString() : " (" + shortcutText + ')'));
    button->setEnabled(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

QPlainTextEdit* makeCodeView(const QString& objectName, const QString& accessibleName)
{
    auto* view = new QPlainTextEdit;
    view->setObjectName(objectName);
    view->setAccessibleName(accessibleName);
    view->setProperty("role", "code");
    view->setFont(Theme::fixedFont());
    view->setReadOnly(true);
    view->setUndoRedoEnabled(false);
    view->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    return view;
}

QTableView* makeTable(const QString& objectName, const QString& accessibleName)
{
    auto* table = new QTableView;
    table->setObjectName(objectName);
    table->setAccessibleName(accessibleName);
    table->setSelectionBehavior(QTableView::SelectRows);
    table->setSelectionMode(QTableView::SingleSelection);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table->horizontalHeader()->setStretchLastSection(true);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setResizeContentsPrecision(50);
    table->horizontalHeader()->setMinimumSectionSize(table->fontMetrics().horizontalAdvance("100000") + 28);
    table->horizontalHeader()->setMaximumSectionSize(220);
    return table;
}

QMenu* makeSortMenu(QTableView* table)
{
    auto* menu = new QMenu(tr("&Sort by"), table);
    QObject::connect(menu, &QMenu::aboutToShow, table, [menu, table] {
        menu->clear();
        const QHeaderView* header = table->horizontalHeader();
        for (int column = 0; column < header->count(); ++column) {
            const bool isSorted = column == header->sortIndicatorSection();
            const bool sortsDescending = isSorted && header->sortIndicatorOrder() == Qt::AscendingOrder;
            QAction* action =
                menu->addAction(table->model()->headerData(column, Qt::Horizontal).toString(), table, [=] {
                    table->sortByColumn(column, sortsDescending ? Qt::DescendingOrder : Qt::AscendingOrder);
                });
            action->setCheckable(true);
            action->setChecked(isSorted);
            action->setVisible(!table->isColumnHidden(column));
        }
    });
    return menu;
}

QHBoxLayout* makeRow(std::initializer_list<QWidget*> widgets, const QMargins& margins)
{
    return makeBox<QHBoxLayout>(widgets, margins, 8);
}

QVBoxLayout* makeColumn(std::initializer_list<QWidget*> widgets, const QMargins& margins, int spacing)
{
    return makeBox<QVBoxLayout>(widgets, margins, spacing);
}

QWidget* makePanel(QLayout* layout, const char* edge)
{
    auto* panel = new QFrame;
    panel->setProperty("edge", edge);
    panel->setLayout(layout);
    return panel;
}

QWidget* makeScrollArea(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value)
{
    if (widget->property(name) == value)
        return;
    widget->setProperty(name, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

QString makePlainToolTip(const QString& text)
{
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

void showConfirmation(QWidget* parent, const QString& question, const QString& detail,
                      const QString& acceptText, const QString& rejectText, std::function<void()> accepted)
{
    auto* box = new QMessageBox(QMessageBox::NoIcon, "Batchdeck", {}, QMessageBox::NoButton, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setObjectName("question");
    box->setText("<p><b>" + question.toHtmlEscaped() + "</b></p><p>" + detail.toHtmlEscaped() + "</p>");
    QPushButton* confirm = box->addButton(acceptText, QMessageBox::AcceptRole);
    confirm->setObjectName("confirm");
    box->setDefaultButton(box->addButton(rejectText, QMessageBox::RejectRole));
    QObject::connect(confirm, &QPushButton::clicked, parent, std::move(accepted), Qt::QueuedConnection);
    box->open();
}

void StatusIcon::setIcon(const QIcon& icon, const QString& description)
{
    m_icon = icon;
    setAccessibleName(description);
    setToolTip(description);
    update();
}

void StatusIcon::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    m_icon.paint(&painter, rect().adjusted(1, 1, -1, -1));
}

ElidedLabel::ElidedLabel(const char* role)
{
    applyLabelRole(this, role);
}

void ElidedLabel::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.drawText(rect(), int(alignment()),
                     fontMetrics().elidedText(text().simplified(), Qt::ElideRight, width()));
}

} // namespace bd
