#pragma once

#include "ui/banner.h"
#include "ui/services.h"
#include <QTextBrowser>
#include <QTimer>

namespace bd {

// Shows a job's status reason, properties, history and resource usage.
class SummaryView : public QWidget {
    Q_OBJECT

public:
    explicit SummaryView(Services& services);

    void setJob(const Job& job, bool stale);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent*) override { updateDetails(); }
    void showEvent(QShowEvent*) override { m_usageTimer.start(); }

private:
    void loadUsage();
    void updateReasonBanner();
    void updateDetails();

    Services& m_services;
    Job m_job;
    bool m_stale = false;
    std::vector<JobEvent> m_events;
    Usage m_usage;
    Deadline m_usageExpiry;
    QTimer m_usageTimer; // debounces usage queries while the user moves through the job list
    Banner* m_reasonBanner = new Banner("jobWhy", {16, 8, 16, 0}, false);
    QTextBrowser* m_details = new QTextBrowser;
};

} // namespace bd
