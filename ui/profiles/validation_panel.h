#pragma once

#include "backend/services/checks/validation.h"
#include "ui/banner.h"
#include "ui/services.h"

namespace bd {

// Validates a profile and shows the progress of each stage. It keeps the last run of every profile.
class ValidationPanel : public QFrame {
    Q_OBJECT

public:
    explicit ValidationPanel(Services& services);

    // Sets the `profile` to validate, including unsaved edits. An unset value disables validation.
    void setProfile(const std::optional<Profile>& profile);
    // Returns a status such as "validated", or an empty string unless a run completed with exactly these
    // settings.
    [[nodiscard]] QString summary(const Profile& profile) const;

Q_SIGNALS:
    void finished();
    void launcherAccepted(const QString& launcher);

private:
    struct Run {
        Profile profile;
        Stages stages = makeValidationStages();
        std::stop_source stop;
        bool isRunning = true;
    };
    struct StageRow {
        StatusIcon* icon;
        QLabel* time;
        QLabel* detail;
        Banner* advice;
    };

    [[nodiscard]] std::shared_ptr<Run> currentRun() const
    {
        return m_profile ? m_runs.value(m_profile->name) : nullptr;
    }
    void toggleValidation();
    void refresh();

    Services& m_services;
    std::optional<Profile> m_profile;
    QHash<QString, std::shared_ptr<Run>> m_runs;
    QPushButton* m_validate = makeButton("validate", {});
    QPushButton* m_report = makeButton("saveReport", tr("Save report"));
    QLabel* m_hint = makeLabel({}, "hint");
    Banner* m_banner = new Banner("reportBanner", {12, 8, 12, 0}, true);
    std::vector<StageRow> m_rows;
};

} // namespace bd
