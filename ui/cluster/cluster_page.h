#pragma once

#include "ui/banner.h"
#include "ui/cluster/charts.h"
#include "ui/cluster/node_map.h"
#include "ui/jobs/jobs_model.h"
#include "ui/services.h"
#include <QButtonGroup>
#include <QComboBox>
#include <QTimer>

namespace bd {

// Shows one cluster's nodes and load. It queries the cluster only while it is visible.
class ClusterPage : public QWidget {
    Q_OBJECT

public:
    ClusterPage(Services& services, const JobsModel& jobs);

    void choose(const QString& site);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    struct SiteState {
        std::optional<ClusterLoad> load;
        std::optional<Error> problem;
        std::vector<LoadSample> samples;
        Deadline nextReadTime;
        bool isLoading = false;
    };

    QWidget* makeBody();
    [[nodiscard]] const SiteStatus* site() const
    {
        return m_services.monitor.site(m_siteCombo->currentData().toString());
    }
    void updateSiteList();
    void readIfDue(Prompter* prompter = nullptr);
    void showLoad();
    void updateAgeLabel();
    void showLoadHistory();

    Services& m_services;
    const JobsModel& m_jobs;
    std::map<QString, SiteState> m_siteStates; // by site key
    QTimer m_refreshTimer;
    QComboBox* m_siteCombo = new QComboBox;
    ElidedLabel* m_summary = new ElidedLabel("muted");
    QLabel* m_age = makeLabel({}, "hint");
    Banner* m_banner = new Banner("clusterBanner", {16, 8, 16, 4}, false);
    NodeMap* m_nodes = new NodeMap;
    QLabel* m_nodeDetails = makeLabel({}, "hint");
    QLabel* m_unavailableNodes = makeLabel();
    Chart* m_cpus = new Chart("cpuChart", tr("CPUs in use on each queue’s nodes"));
    Chart* m_gpus = new Chart("gpuChart", tr("GPUs in use on each queue’s nodes"));
    Chart* m_historyChart = new Chart("loadChart", tr("Running and waiting jobs"));
    QWidget* m_nodePanel = nullptr;
    QWidget* m_gpuPanel = nullptr;
    QButtonGroup m_userFilter;
    QComboBox* m_periodCombo = new QComboBox;
    QLabel* m_historyHint = makeLabel({}, "hint");
    QWidget* m_body;
};

} // namespace bd
