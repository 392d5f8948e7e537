#pragma once

#include "ui/details/journal_follower.h"
#include "ui/details/timeline_chart.h"
#include "ui/widgets.h"

#include <QListWidget>

namespace bd {

// Shows the utilisation of a pool's workers and its slowest tasks.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(Services& services);

    void setJob(const Job& job);

Q_SIGNALS:
    void taskSelected(int task);

protected:
    void showEvent(QShowEvent*) override { m_journal.readNextChunk(); }

private:
    void refresh(bool isLive);
    void updateSlowestTasks();

    Services& m_services;
    JournalFollower m_journal;
    Timeline m_timeline;
    bool m_hasTasks = false; // false for a driver's calls, which are not in the task grid
    ElidedLabel* m_summary = new ElidedLabel("muted");
    TimelineChart* m_chart = new TimelineChart;
    QListWidget* m_slowest = new QListWidget;
    QWidget* m_sidePanel;
};

} // namespace bd
