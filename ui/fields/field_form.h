#pragma once

#include "backend/profiles/fields.h"
#include "backend/services/checks/detection.h"

#include "ui/fields/field_editor.h"
#include <QGridLayout>
#include <QLabel>

namespace bd {

// A form whose rows have a label, an editor and a hint, with the same column widths on every page.
class FormRows : public QWidget {
public:
    struct Row {
        QLabel* label = nullptr;
        QWidget* editor = nullptr;
        QLabel* hint = nullptr;

        void setVisible(bool visible) const;
        void setHint(const QString& text, bool invalid = false) const;
    };

    FormRows();
    Row addRow(const QString& label, QWidget* editor);
    QWidget* addHeading(const QString& text);

private:
    QGridLayout* m_grid = new QGridLayout(this);
};

// A form of editors for profile fields, validated as the user types.
class FieldForm : public FormRows {
    Q_OBJECT

public:
    // Creates an editor for each of `fields`, with the object name `prefix` + key. Headings are shown only if
    // `prefix` is empty.
    explicit FieldForm(const std::vector<const Field*>& fields, const QString& prefix = {});

    void load(const Profile& profile);
    // Sets `values`, by field key, as user input, and clears the other fields.
    void setInputValues(const QMap<QString, QStringList>& values);
    // Writes the valid edited fields to `profile`, and returns the errors of the invalid ones.
    std::vector<FieldProblem> store(Profile& profile) const;
    // Shows the fields that apply to `profile`, each with its error, formatted value or help text. Empty
    // fields show the value in `inherited`, if given. Returns true if any of `problems` is shown.
    bool refresh(const Profile& profile, const std::vector<FieldProblem>& problems,
                 const Profile* inherited = nullptr);

    // Sets the completion `values` of the text field `key`. Does nothing for other fields.
    void suggest(const QString& key, const QStringList& values);
    // Suggests values from `detected` and shows the selected queue's limits. Call it after refresh().
    void showDetected(const DetectedEnvironment* detected, const Profile& settings);
    // Sets the values in which `after` differs from `before` as user input, and emits edited().
    void applyChanges(const Profile& before, const Profile& after);

    // Replaces the help text of the field `key` with `text`, unless the field is invalid. Call it after
    // refresh().
    void setFieldHint(const QString& key, const QString& text);
    void setFieldPlaceholder(const QString& key, const QString& text);
    // Hides the field `key`. Call it after refresh().
    void hideField(const QString& key);
    [[nodiscard]] QWidget* editor(const QString& key) const;

Q_SIGNALS:
    void edited();

private:
    struct Entry {
        const Field* field = nullptr;
        std::unique_ptr<FieldEditor> editor;
        Row row;
        Result<QStringList> loaded;
    };

    std::vector<Entry> m_entries;
    std::vector<std::pair<const Field*, QWidget*>> m_headings; // each with the first field below it
};

} // namespace bd
