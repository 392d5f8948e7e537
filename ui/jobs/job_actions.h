#pragma once

#include "backend/launch/submit.h"
#include "backend/results/result_files.h"
#include "backend/services/actions/actions.h"
#include "ui/banner.h"
#include "ui/jobs/jobs_table.h"
#include "ui/services.h"
#include "ui/transfers.h"
#include <QAction>

namespace bd {

// The actions on the job table, shared by the toolbar, the menus and the keyboard shortcuts.
class JobActions : public QObject {
    Q_OBJECT

public:
    // Results are shown in `banner`, and progress in `transfers`.
    JobActions(Services& services, JobsModel& model, JobsTable* table, Banner* banner, Transfers* transfers);

    [[nodiscard]] QAction* getAction(Action::Type action) const { return m_actions[action]; }
    [[nodiscard]] QAction* fetch() const { return m_fetch; }
    [[nodiscard]] QAction* rerun(bool failedOnly) const { return m_reruns.at(failedOnly ? 1 : 0); }
    [[nodiscard]] QAction* usePool() const { return m_usePool; }
    [[nodiscard]] QAction* closePool() const { return m_closePool; }
    // Asks for a destination directory and downloads `file`, or all results of `job` if `file` is unset.
    void fetch(const Job& job, const std::optional<WrittenFile>& file);
    // Applies `action` to the task `index` of `job`; a cancel asks first.
    void runOnTask(Action::Type action, const Job& job, int index);
    // Returns the actions on the selected jobs, including separators.
    [[nodiscard]] QList<QAction*> selectionActions() const { return m_selectionActions; }
    [[nodiscard]] QList<QAction*> listActions() const { return m_listActions; }
    // Enables the actions that apply to the selection. The selection counts as empty while the table is
    // hidden.
    void refresh();

Q_SIGNALS:
    void submitted(const bd::Submission& submission);
    void editRequested(const bd::Job& job);
    void poolJobRequested(const bd::Job& pool);

private:
    [[nodiscard]] bool isApplicable(Action::Type action, const Job& job) const;
    void addLaunchActions();
    void addPoolActions();
    QAction* addAction(QList<QAction*>& list, const char* name, const QString& text, const QString& shortcut,
                       const std::function<void()>& handler);
    void confirmAndRun(Action::Type action);
    void confirmAndForget();
    void run(const Action& action, const JobList& jobs,
             const std::function<QString(const std::vector<ActionOutcome>&)>& summary = {});
    void fetchInto(const Job& job, const std::optional<WrittenFile>& file, const QString& directory,
                   bool overwrite);
    void exportList();

    Services& m_services;
    JobsModel& m_model;
    JobsTable* m_table;
    Banner* m_banner;
    QMap<Action::Type, QAction*> m_actions;
    Transfers* m_transfers;
    std::vector<QAction*> m_reruns;
    QAction* m_forget = nullptr;
    QAction* m_edit = nullptr;
    QAction* m_usePool = nullptr;
    QAction* m_closePool = nullptr;
    QAction* m_fetch;
    QAction* m_copy;
    QList<QAction*> m_selectionActions;
    QList<QAction*> m_listActions;
};

} // namespace bd
