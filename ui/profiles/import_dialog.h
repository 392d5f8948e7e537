#pragma once

#include "backend/profiles/import.h"
#include "backend/profiles/profile_store.h"
#include "ui/banner.h"
#include "ui/fields/field_form.h"

#include "backend/importers/draft.h"
#include <QCheckBox>
#include <QDialog>

namespace bd {

// Previews one imported profile, and asks for its name, missing and personal settings, and whether to trust
// its commands.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    // `remainingCount` is the number of profiles to import after this one.
    ImportDialog(Draft draft, int remainingCount, std::vector<StoredProfile> existing, QWidget* parent);

    [[nodiscard]] const Profile& profile() const { return m_result; }
    // Returns the existing profile that the import updates, if any.
    [[nodiscard]] const std::optional<StoredProfile>& original() const { return m_original; }

    [[nodiscard]] bool dropsCommands() const { return m_dropsCommands; }

Q_SIGNALS:
    void skipped();

private:
    [[nodiscard]] std::optional<StoredProfile> findExistingProfile(const QString& name) const;
    void refresh();

    Draft m_draft;
    std::vector<StoredProfile> m_existing;
    std::optional<StoredProfile> m_original;
    Profile m_result;
    bool m_dropsCommands = false;
    FieldForm* m_form;
    QLabel* m_previewTitle = makeLabel({}, "heading");
    QPlainTextEdit* m_preview = makeCodeView("importPreview", tr("What will be imported"));
    QLabel* m_commandsTitle = makeLabel(tr("These settings run commands or read your files"), "heading");
    QPlainTextEdit* m_commands = makeCodeView("importCommands", m_commandsTitle->text());
    QCheckBox* m_trust = new QCheckBox(tr("I trust them; otherwise they are omitted"));
    Banner* m_banner = new Banner("importBanner", {}, false);
    QPushButton* m_accept = makeButton("acceptImport", {}, "primary");
};

} // namespace bd
