#pragma once

#include "ui/background_slot.h"
#include "ui/cluster/charts.h"
#include "ui/details/code_profile_models.h"
#include "ui/services.h"
#include "ui/widgets.h"

#include <QComboBox>
#include <QStackedWidget>
#include <QTableView>

namespace bd {

// Shows a job's code profile: time by function, time by lab, and traffic between labs.
class CodeProfileView : public QWidget {
    Q_OBJECT

public:
    explicit CodeProfileView(Services& services);

    void setJob(const Job& job);

protected:
    void showEvent(QShowEvent*) override { reloadIfStale(); }
    void changeEvent(QEvent* event) override;

private:
    enum Section { Functions, Labs, Traffic, Empty };
    void reloadIfStale();
    void setProfile(const CodeProfile& profile, const QString& emptyReason);
    void updatePage();
    void updateLabChart();

    Services& m_services;
    Job m_job;
    bool m_isStale = false;
    BackgroundSlot m_loader{m_services.background, this};
    std::shared_ptr<const CodeProfile> m_profile = std::make_shared<const CodeProfile>();
    QButtonGroup m_sectionButtons;
    QWidget* m_bar = nullptr;
    QComboBox* m_lab = new QComboBox;
    QComboBox* m_function = new QComboBox;
    ElidedLabel* m_hint = new ElidedLabel("muted");
    QStackedWidget* m_pages = new QStackedWidget;
    FunctionsModel m_functionsModel;
    TrafficModel m_trafficModel;
    QTableView* m_functions = makeTable("profileFunctions", tr("Time by function"));
    Chart* m_chart = new Chart("profileLabs", tr("Time by lab"));
    QTableView* m_traffic = new QTableView;
    QLabel* m_empty = makeLabel({}, "muted");
};

} // namespace bd
