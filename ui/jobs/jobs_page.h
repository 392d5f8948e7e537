#pragma once

#include "backend/launch/submit.h"
#include "ui/details/job_details.h"
#include "ui/jobs/jobs_toolbar.h"
#include <QStackedWidget>

namespace bd {

class JobsPage : public QWidget {
    Q_OBJECT

public:
    JobsPage(Services& services, JobsModel& model);

    // Filters the list by the site `key`. An empty `key` selects all sites.
    void showSite(const QString& key);
    // Selects the job of `submission` and shows its progress.
    void follow(const Submission& submission);
    void runExample();
    void focusList();
    [[nodiscard]] const JobActions& jobActions() const { return *m_actions; }
    [[nodiscard]] QList<QAction*> pollingActions() const { return m_toolbar->pollingActions(); }
    [[nodiscard]] QMenu* columnMenu() const { return m_table->columnMenu(); }
    [[nodiscard]] QMenu* sortMenu() const { return makeSortMenu(m_table); }

Q_SIGNALS:
    void newJobRequested();
    void newProfileRequested();

protected:
    void showEvent(QShowEvent*) override { showSelection(); }
    void hideEvent(QHideEvent*) override { m_actions->refresh(); }

private:
    QWidget* makeEmptyState();
    void updateEmptyState();
    void handleModelUpdate();
    void showSelection();
    void showSiteProblem();

    Services& m_services;
    JobsModel& m_model;
    Banner* m_siteBanner = new Banner("siteBanner", {16, 8, 16, 4}, true);
    Banner* m_banner = new Banner("jobsBanner", {16, 4, 16, 8}, true);
    Transfers* m_transfers;
    JobsTable* m_table;
    JobActions* m_actions;
    JobsToolbar* m_toolbar;
    JobDetails* m_details;
    QStackedWidget* m_content = new QStackedWidget;
    QLabel* m_logo = makeLabel();
    QLabel* m_emptyTitle = makeLabel();
    QLabel* m_emptyText = makeLabel({}, "muted");
    QPushButton* m_example = makeButton("runExample", tr("Run an example job"), "primary");
    QPushButton* m_addCluster = makeButton("addCluster", tr("Add a cluster"));
    QPushButton* m_showAll = makeButton("clearFilter", tr("Clear the search and state"));
    QPushButton* m_newJob = makeButton("emptyNewJob", tr("New job"));
    qint64 m_pendingSelectionKey = 0;
    bool m_hasShownList = false;
    Site m_bannerSite;
    QSet<QString> m_dismissedSites;
};

} // namespace bd
