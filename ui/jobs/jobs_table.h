#pragma once

#include "ui/jobs/jobs_model.h"
#include <QMenu>
#include <QSettings>
#include <QTableView>
#include <QTimer>

namespace bd {

class JobsTable : public QTableView {
    Q_OBJECT

public:
    JobsTable(JobsModel& model, QSettings& settings);

    [[nodiscard]] JobList selectedJobs() const;
    // Returns the selected job whose details are shown, or null if none is selected.
    [[nodiscard]] JobRef currentJob() const;
    [[nodiscard]] std::vector<int> visibleColumns() const;
    [[nodiscard]] QMenu* columnMenu() const { return m_columnMenu; }
    // Forces the User column to be visible, for lists of all users' jobs.
    void setShowsUsers(bool shown);

protected:
    void selectionChanged(const QItemSelection&, const QItemSelection&) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void updateColumns();
    void saveViewState();
    void restoreViewState(const std::vector<int>& movedTo);

    JobsModel& m_model;
    QSettings& m_settings;
    QMenu* m_columnMenu = new QMenu(tr("C&olumns"), this);
    std::vector<int> m_widths;
    bool m_showsUsers = false;
    QTimer m_repaintTimer;
    std::vector<int> m_selectedRows; // sorted
    int m_savedTopRow = 0;
};

} // namespace bd
