#pragma once

#include "ui/fields/field_editor.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace bd {

// Edits a list with a row per item or name-value pair. The last row is always empty, for adding an item.
class RowsEditor : public FieldEditor {
public:
    RowsEditor(const Field& field, std::function<void()> edited);

    QWidget* widget() override { return m_widget; }
    [[nodiscard]] Result<QStringList> values() const override;
    void setValues(const QStringList& values) override;
    void setPlaceholder(const QString& text) override;
    void suggest(const QStringList& choices) override;

private:
    struct Row {
        QWidget* panel = nullptr;
        QLineEdit* first = nullptr;
        QLineEdit* second = nullptr; // a variable's value
        QPushButton* remove = nullptr;

        [[nodiscard]] bool isEmpty() const
        {
            return first->text().isEmpty() && (!second || second->text().isEmpty());
        }
    };

    void addRow(const QString& value);
    void addFiles(const QStringList& paths);
    void removeRow(const QWidget* panel);
    void handleEdit();
    void updateRows();

    const Field& m_field;
    std::function<void()> m_edited;
    QVBoxLayout* m_column;
    QWidget* m_widget;
    std::vector<Row> m_rows;
    QString m_placeholder;
    QStringList m_choices;
};

} // namespace bd
