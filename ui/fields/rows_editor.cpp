#include "ui/fields/rows_editor.h"

#include "core/shell_words.h"
#include "ui/file_dialogs.h"
#include "ui/theme.h"
#include "ui/widgets.h"

#include <QDir>

namespace bd {

RowsEditor::RowsEditor(const Field& field, std::function<void()> edited)
    : m_field(field), m_edited(std::move(edited)), m_column(makeColumn({}, {}, 4))
{
    QHBoxLayout* layout = makeRow({});
    layout->addLayout(m_column, 1);
    m_widget = makePanel(layout);
    if (field.type != Field::LocalFiles)
        return;
    const auto add = [this](const QStringList& paths) { addFiles(paths); };
    for (const bool directory : {false, true}) {
        QPushButton* browseButton =
            makeButton(directory ? "addFolder" : "addFiles", directory ? tr("Directory…") : tr("Files…"));
        QObject::connect(browseButton, &QPushButton::clicked, m_widget,
                         [this, directory, add] { chooseFiles(m_widget, m_field.label, directory, add); });
        layout->addWidget(browseButton, 0, Qt::AlignBottom);
    }
    acceptDroppedFiles(m_widget, add);
}

Result<QStringList> RowsEditor::values() const
{
    QStringList values;
    for (const Row& row : m_rows) {
        const QString text = row.first->text();
        if (row.isEmpty())
            continue;
        if (row.second) {
            // NAME=value may be pasted into the name field.
            const bool isAssignment = text.contains('=') && row.second->text().isEmpty();
            const QString name = text.section('=', 0, 0).trimmed();
            if (std::ranges::any_of(values,
                                    [&](const QString& other) { return other.startsWith(name + '='); }))
                return fail(Error::BadInput, tr("%1 is set twice.").arg(name));
            values << (isAssignment ? text : text.trimmed() + '=' + row.second->text());
        } else if (auto arguments =
                       m_field.type == Field::List ? m_field.fromLine(text) : QStringList{text}) {
            values << *arguments;
        } else {
            return arguments;
        }
    }
    return values;
}

void RowsEditor::setValues(const QStringList& values)
{
    for (const Row& row : std::exchange(m_rows, {}))
        delete row.panel;
    for (const QString& value : values)
        addRow(m_field.type == Field::List ? quoteShellArgument(value) : value);
    updateRows();
}

void RowsEditor::setPlaceholder(const QString& text)
{
    if (std::exchange(m_placeholder, text) != text)
        updateRows();
}

void RowsEditor::suggest(const QStringList& choices)
{
    if (std::exchange(m_choices, choices) != choices)
        updateRows();
}

void RowsEditor::addRow(const QString& value)
{
    const bool isPair = m_field.type == Field::Variables;
    Row row{.first = new QLineEdit(isPair ? value.section('=', 0, 0) : value),
            .second = isPair ? new QLineEdit(value.section('=', 1)) : nullptr,
            .remove = makeButton("removeRow", {}, "link")};
    QHBoxLayout* layout = makeRow({row.first});
    layout->setSpacing(4);
    row.first->setAccessibleName(isPair ? tr("Variable’s name") : m_field.label);
    row.first->setAcceptDrops(m_field.type != Field::LocalFiles);
    QObject::connect(row.first, &QLineEdit::textChanged, m_widget, [this] { handleEdit(); });
    if (isPair) {
        layout->addWidget(makeLabel("=", "muted"));
        layout->addWidget(row.second);
        row.second->setAccessibleName(tr("Variable’s value"));
        row.second->setPlaceholderText(tr("Value"));
        QObject::connect(row.second, &QLineEdit::textChanged, m_widget, [this] { handleEdit(); });
    }
    row.remove->setIcon(Theme::icon("cross"));
    row.remove->setIconSize({11, 11});
    row.remove->setAccessibleName(tr("Remove this row"));
    row.remove->setToolTip(row.remove->accessibleName());
    layout->addWidget(row.remove);
    row.panel = makePanel(layout);
    QObject::connect(row.remove, &QPushButton::clicked, m_widget,
                     [this, panel = row.panel] { removeRow(panel); });
    m_column->addWidget(row.panel);

    // By default, a new widget is last in the window's tab order.
    QWidget* previous = m_rows.empty() ? m_widget : m_rows.back().remove;
    m_widget->setFocusProxy(nullptr);
    m_widget->setFocusPolicy(Qt::TabFocus);
    for (QWidget* next : std::initializer_list<QWidget*>{row.first, row.second, row.remove}) {
        if (next)
            QWidget::setTabOrder(std::exchange(previous, next), next);
    }
    m_widget->setFocusPolicy(Qt::NoFocus);
    m_rows.push_back(row);
}

void RowsEditor::addFiles(const QStringList& paths)
{
    const QString home = QDir::homePath() + '/';
    for (const QString& path : paths)
        m_rows.back().first->setText(path.startsWith(home) ? "~/" + path.mid(home.size()) : path);
}

void RowsEditor::removeRow(const QWidget* panel)
{
    const auto row = std::ranges::find(m_rows, panel, &Row::panel);
    row->panel->hide();
    row->panel->deleteLater();
    m_rows.erase(row)->first->setFocus();
    handleEdit();
}

void RowsEditor::handleEdit()
{
    updateRows();
    m_edited();
}

void RowsEditor::updateRows()
{
    if (m_rows.empty() || !m_rows.back().isEmpty())
        addRow({});
    const QString defaultPlaceholder = m_field.type == Field::Variables ? tr("Name")
                                       : m_rows.size() > 1              ? tr("Add another")
                                                                        : QString();
    for (int index = 0; const Row& row : m_rows) {
        row.first->setObjectName(QString("item%1").arg(index));
        if (row.second)
            row.second->setObjectName(QString("value%1").arg(index));
        const bool isLast = ++index == int(m_rows.size());
        row.first->setPlaceholderText(!isLast                                        ? QString()
                                      : m_rows.size() > 1 || m_placeholder.isEmpty() ? defaultPlaceholder
                                                                                     : m_placeholder);
        row.remove->setHidden(isLast);
        setSuggestions(row.first, m_choices);
    }
}

} // namespace bd
