#pragma once

#include "ui/jobs/job_actions.h"
#include <QButtonGroup>
#include <QLineEdit>

namespace bd {

// The toolbar of the Jobs page: search field, state filters, user filter and action buttons.
class JobsToolbar : public QFrame {
    Q_OBJECT

public:
    JobsToolbar(Services& services, const JobActions& actions, JobsTable& table);

    [[nodiscard]] JobListSnapshot::Filter filter(const QString& site) const;
    void clearFilter();
    void showCounts(const JobListSnapshot::Totals& totals);
    // Returns the refresh and pause actions, for the View menu.
    [[nodiscard]] QList<QAction*> pollingActions() const { return m_pollingActions; }

Q_SIGNALS:
    void filterChanged();

protected:
    void resizeEvent(QResizeEvent*) override { layOutChips(); }

private:
    QPushButton* makeUserFilterButton(JobsTable& table);
    void makePollingActions();
    void layOutChips();

    Services& m_services;
    QLineEdit* m_search = new QLineEdit;
    QButtonGroup m_chips;
    QWidget* m_chipPanel;
    QWidget* m_buttons;
    QHBoxLayout* m_firstRow;
    QHBoxLayout* m_secondRow = makeRow({nullptr});
    QList<QAction*> m_pollingActions;
};

} // namespace bd
