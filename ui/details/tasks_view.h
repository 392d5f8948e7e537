#pragma once

#include "backend/results/task_details.h"
#include "ui/details/journal_follower.h"
#include "ui/details/log_text.h"
#include "ui/details/task_grid.h"
#include "ui/jobs/job_actions.h"
#include "ui/jobs/state_pill.h"

#include <QTimer>

namespace bd {

// Shows the grid of a job's tasks or ranks, and the details of the selected one.
class TasksView : public QWidget {
    Q_OBJECT

public:
    TasksView(Services& services, JobActions& actions);

    void setJob(const Job& job);
    void choose(int task);

protected:
    void showEvent(QShowEvent*) override { m_journal.readNextChunk(); }

private:
    void applyJournalChunk(const JournalChunk& piece, State jobState);
    void updateCounts();
    void updateTaskHeader();
    void loadTaskDetails();

    Services& m_services;
    Job m_job;
    TaskTable m_tasks;
    JournalFollower m_journal;
    bool m_hasUserSelection = false;
    std::optional<std::pair<int, State>> m_loadedTask;
    QTimer m_loadTimer; // debounces queries while the user moves through the grid
    TaskGrid* m_grid = new TaskGrid(m_tasks);
    QHBoxLayout* m_legend = makeRow({});
    QPushButton* m_onlyFailed = makeButton("onlyFailed", tr("Show failed only"), "chip");
    QPushButton* m_rerunFailed;
    QPushButton* m_taskMenu = makeMenuButton("taskActions", tr("This task"));
    QLabel* m_title = makeLabel({}, "heading");
    StatePill* m_state = new StatePill;
    ElidedLabel* m_taskInfo = new ElidedLabel("muted");
    LogText m_text{makeCodeView("taskText", tr("The task’s input, output and errors"))};
};

} // namespace bd
