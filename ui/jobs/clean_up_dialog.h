#pragma once

#include "backend/services/actions/clean_up.h"
#include "ui/banner.h"
#include "ui/services.h"
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>

namespace bd {

// Previews the disk space that destroying old jobs would free, and asks for confirmation.
class CleanUpDialog : public QDialog {
    Q_OBJECT

public:
    // An empty `site` selects all sites.
    CleanUpDialog(Services& services, const QString& site, QWidget* parent);

Q_SIGNALS:
    void chosen(const bd::CleanUp& plan, bool includeUnfetched);

private:
    void loadPlan();
    void refresh();

    Services& m_services;
    QString m_site;
    std::optional<CleanUp> m_plan;
    QComboBox* m_age = new QComboBox;
    QCheckBox* m_unfetched = new QCheckBox(tr("Include jobs whose results have not been fetched"));
    QLabel* m_summary = makeLabel({}, "heading");
    QLabel* m_details = makeLabel({}, "muted");
    Banner* m_errorBanner = new Banner("cleanUpProblem", {}, false);
    QPushButton* m_accept = makeButton("acceptCleanUp", tr("Destroy them"), "primary");
};

} // namespace bd
