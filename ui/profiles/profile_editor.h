#pragma once

#include "ui/fields/field_form.h"
#include "ui/services.h"

#include <QTabWidget>

namespace bd {

// Edits all fields of one profile, with a tab per section.
class ProfileEditor : public QTabWidget {
    Q_OBJECT

public:
    explicit ProfileEditor(Services& services);

    void load(const Profile& profile, bool isNew);
    // Returns the profile with the valid edits applied.
    [[nodiscard]] const Profile& profile() const { return m_edited; }
    [[nodiscard]] bool isModified() const { return m_edited != m_loaded || m_hasInvalidInput; }
    [[nodiscard]] bool isValid() const
    {
        return !m_hasInvalidInput && checkCrossFieldRules(m_edited).empty();
    }
    // Validates all fields. On an error, focuses the first invalid field and returns false.
    bool check();
    void focusField(const QString& key);
    // Sets the field `key` to `value` as user input.
    void setValue(const QString& key, const QString& value);
    // Fills in fields from `detected`.
    void applyDetected(const DetectedEnvironment& detected);

Q_SIGNALS:
    void edited();

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    void refresh();
    void updateHostSuggestions();
    void updateSchedulerHints();
    QWidget* makeTemplateCheckBar();

    Services& m_services;
    std::optional<QString> m_sshConfigPath; // the SSH configuration whose hosts are listed
    std::vector<FieldForm*> m_forms;
    QWidget* m_templateCheckBar = nullptr;
    Profile m_loaded;
    Profile m_edited;
    std::vector<FieldProblem> m_problems;
    bool m_hasInvalidInput = false;
    bool m_checksCrossFields = false; // false for a new profile until the user tries to save
};

} // namespace bd
