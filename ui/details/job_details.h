#pragma once

#include "ui/details/code_profile_view.h"
#include "ui/details/console_view.h"
#include "ui/details/log_view.h"
#include "ui/jobs/state_pill.h"

#include "ui/details/outputs_view.h"
#include "ui/details/summary_view.h"
#include "ui/details/tasks_view.h"
#include "ui/details/timeline_view.h"
#include <QTabWidget>

namespace bd {

// The pane below the job table, with tabs for the selected job.
class JobDetails : public QWidget {
    Q_OBJECT

public:
    JobDetails(Services& services, JobActions& actions);

    void setJob(const Job& job, bool stale);
    // Shows the newly submitted `job` on the tab that best shows its progress.
    void showProgress(const Job& job);
    void showLog() { m_tabs->setCurrentWidget(m_log); }

private:
    void loadScript();
    void updateSubtitle();

    Services& m_services;
    Job m_job;
    bool m_stale = false;
    ElidedLabel* m_name = new ElidedLabel("title");
    StatePill* m_state = new StatePill;
    ElidedLabel* m_subtitle = new ElidedLabel("muted");
    QTabWidget* m_tabs = new QTabWidget;
    SummaryView* m_summary;
    LogView* m_log;
    TasksView* m_tasks;
    TimelineView* m_timeline;
    CodeProfileView* m_codeProfile;
    ConsoleView* m_console;
    OutputsView* m_outputs;
    QPlainTextEdit* m_script;
    QWidget* m_poolButtons;
    QTimer m_subtitleTimer; // updates a pool's remaining time
};

} // namespace bd
