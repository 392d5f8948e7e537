#pragma once

#include "backend/results/code_profile.h"
#include "backend/services/checks/cluster_load.h"
#include <QWidget>

class QChart;
class QChartView;

namespace bd {

// A bar or line chart. This is the only class that depends on Qt Charts.
class Chart : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(bd::Chart)

public:
    Chart(const QString& objectName, const QString& accessibleName);

    // Draws a bar of used and free `resource` for each of `queues` whose total is not 0.
    void showResourceUsage(const std::vector<ClusterLoad::Part>& queues,
                           ResourceCount ClusterLoad::Part::*resource);
    // Plots running and waiting jobs between `from` and `to`. The lines break where `samples` are more than
    // `maxInterval` seconds apart.
    void showLoad(const std::vector<LoadSample>& samples, qint64 from, qint64 to, qint64 maxInterval);
    // Draws a bar of computing, communication and waiting time for each lab in `costs`.
    void showTimes(const CodeProfile& profile, const std::map<int, CodeProfile::Costs>& costs);

private:
    QChart* resetChart();

    QChartView* m_view;
};

} // namespace bd
