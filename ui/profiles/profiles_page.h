#pragma once

#include "ui/jobs/jobs_model.h"
#include "ui/profiles/connection_banner.h"
#include "ui/profiles/profile_editor.h"
#include "ui/profiles/profile_importer.h"
#include "ui/profiles/validation_panel.h"
#include "ui/services.h"
#include "ui/two_line_list.h"

namespace bd {

class ProfilesPage : public QWidget {
    Q_OBJECT

public:
    ProfilesPage(Services& services, const JobsModel& jobs);

    void choose(const QString& name);
    void startNewProfile();
    void importFiles(const QStringList& paths) { m_importer->importFiles(paths); }
    [[nodiscard]] bool hasUnsavedChanges() const;
    // Calls `proceed`, after confirmation if there are unsaved changes to discard.
    void confirmDiscard(const std::function<void()>& proceed);

Q_SIGNALS:
    void created(const QString& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeToolbar();
    void detect();
    void duplicate();
    void handleImported(const StoredProfile& stored, const QString& notice);
    void handleProfilesChanged();
    void open(const QString& name);
    void open(const std::optional<StoredProfile>& stored);
    void updateList();
    void updateControls();
    void save();
    void confirmAndDelete();
    // Runs `work(backend)` in the background and reloads the profiles. Calls `done` on success, or shows the
    // error.
    template <typename Work, typename Done>
    void modifyProfiles(const Work& work, const Done& done);

    Services& m_services;
    const JobsModel& m_jobs;
    std::optional<StoredProfile> m_stored; // unset while a new profile is being edited
    bool m_isNew = false;
    bool m_busy = false;
    TwoLineList* m_list = new TwoLineList("profileList", tr("Profiles"));
    QPushButton* m_duplicate = makeButton("duplicateProfile", tr("Duplicate"));
    QPushButton* m_export = makeButton("exportProfile", tr("Export…"));
    QAction* m_makeDefault = nullptr;
    QAction* m_delete = nullptr;
    QLabel* m_unsaved = makeLabel(tr("Unsaved changes"), "hint");
    QPushButton* m_revert = makeButton("revertProfile", tr("Revert"));
    QPushButton* m_save = makeButton("saveProfile", tr("Save"), "primary");
    ElidedLabel* m_title = new ElidedLabel("title");
    ElidedLabel* m_description = new ElidedLabel("muted");
    Banner* m_banner = new Banner("profileBanner", {16, 6, 16, 4}, true);
    ConnectionBanner* m_connection;
    QPushButton* m_detect = makeButton("detect", tr("Read from the cluster"));
    ProfileEditor* m_editor;
    ValidationPanel* m_validation;
    QWidget* m_sidePanel = makePanel(makeColumn({}), "left");
    ProfileImporter* m_importer;
};

} // namespace bd
