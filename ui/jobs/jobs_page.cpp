#include "ui/jobs/jobs_page.h"

#include "backend/launch/examples.h"
#include "ui/site_formatting.h"
#include "ui/theme.h"
#include <QSplitter>

namespace bd {
namespace {

constexpr auto splitterSetting = "jobs_splitter";

} // namespace

JobsPage::JobsPage(Services& services, JobsModel& model)
    : m_services(services), m_model(model), m_transfers(new Transfers(services)),
      m_table(new JobsTable(model, services.settings)),
      m_actions(new JobActions(services, model, m_table, m_banner, m_transfers)),
      m_toolbar(new JobsToolbar(services, *m_actions, *m_table)),
      m_details(new JobDetails(services, *m_actions))
{
    m_content->addWidget(m_table);
    m_content->addWidget(makeEmptyState());
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_content);
    splitter->addWidget(m_details);
    splitter->setSizes({1000, 1000});
    splitter->restoreState(services.settings.value(splitterSetting).toByteArray());
    connect(splitter, &QSplitter::splitterMoved, this,
            [this, splitter] { m_services.settings.setValue(splitterSetting, splitter->saveState()); });
    m_content->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    m_content->setMinimumHeight(110);
    auto* paused = new Banner("pausedBanner", {16, 8, 16, 4}, false);
    // Action results go below the table, so that the rows do not move under the pointer.
    QVBoxLayout* layout = makeColumn({m_toolbar, paused, m_siteBanner, splitter, m_transfers, m_banner});
    layout->setStretchFactor(splitter, 1);
    setLayout(layout);

    QAction* pause = m_toolbar->pollingActions().last();
    connect(pause, &QAction::toggled, paused, [paused](bool on) {
        on ? paused->showMessage(Banner::Neutral,
                                 {.message = tr("Polling is paused, so the list may be out of date.")},
                                 tr("Resume"))
           : paused->hide();
    });
    connect(paused, &Banner::actionClicked, pause, &QAction::toggle);
    connect(m_toolbar, &JobsToolbar::filterChanged, this, [this] { showSite(m_model.filter().site); });
    connect(m_siteBanner, &Banner::actionClicked, this,
            [this] { m_services.monitor.logIn(m_bannerSite, m_services.prompter); });
    connect(m_siteBanner, &Banner::closed, this, [this] {
        m_dismissedSites << m_bannerSite.key;
        showSiteProblem();
    });
    connect(&m_services.monitor, &Monitor::sitesChanged, this, &JobsPage::showSiteProblem);
    connect(&model, &JobsModel::updated, this, &JobsPage::handleModelUpdate);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &JobsPage::showSelection);
    connect(m_table, &QTableView::activated, m_details, &JobDetails::showLog);
    handleModelUpdate();
}

QWidget* JobsPage::makeEmptyState()
{
    m_logo->setPixmap(Theme::icon("batchdeck").pixmap(64));
    m_emptyTitle->setObjectName("emptyTitle");
    m_emptyText->setAlignment(Qt::AlignCenter);
    QVBoxLayout* column = makeColumn({nullptr}, barMargins, 12);
    for (QWidget* widget : std::initializer_list<QWidget*>{
             m_logo, m_emptyTitle, m_emptyText,
             makePanel(makeRow({m_example, m_addCluster, m_showAll, m_newJob}, {0, 6, 0, 0}))})
        column->addWidget(widget, 0, Qt::AlignHCenter);
    column->addStretch(1);
    connect(m_example, &QPushButton::clicked, this, &JobsPage::runExample);
    connect(m_addCluster, &QPushButton::clicked, this, &JobsPage::newProfileRequested);
    connect(m_newJob, &QPushButton::clicked, this, &JobsPage::newJobRequested);
    connect(m_showAll, &QPushButton::clicked, this, [this] {
        m_toolbar->clearFilter();
        showSite(m_model.filter().site);
    });
    return makePanel(column);
}

void JobsPage::updateEmptyState()
{
    const JobListSnapshot::Filter& filter = m_model.filter();
    const Monitor& monitor = m_services.monitor;
    QStringList pendingSites;
    QStringList failedSites;
    for (const SiteStatus& status : monitor.sites()) {
        if (!filter.site.isEmpty() && filter.site != status.site.key)
            continue;
        if (status.problem && !status.connecting)
            failedSites << formatSiteTitle(status);
        else if (!status.paused &&
                 (status.connecting || (monitor.pollingOptions().includesOtherUsers && !status.ofOtherUsers)))
            pendingSites << formatSiteTitle(status);
    }
    const bool isFirstRun = m_model.hasLoaded() && m_model.totals().jobs == 0 && monitor.sites().size() <= 1;
    const bool isFiltered = filter.group != JobListSnapshot::All || !filter.text.isEmpty();
    const auto setEmptyText = [this](const QString& title, const QString& text) {
        m_emptyTitle->setText(title);
        m_emptyText->setText(text);
    };
    if (isFirstRun)
        setEmptyText(tr("Welcome to Batchdeck"),
                     tr("Your jobs will show here, on this computer and on your clusters.\n"
                        "The example runs on this computer, needs no set-up and takes a few seconds."));
    else if (!m_model.hasLoaded())
        setEmptyText(tr("Loading…"), {});
    else if (isFiltered)
        setEmptyText(tr("No jobs match"), tr("No job matches the selected state and search text."));
    else if (!pendingSites.isEmpty())
        setEmptyText(tr("Querying %1…").arg(pendingSites.mid(0, 3).join(", ")),
                     tr("The jobs will appear as soon as it responds."));
    else if (!failedSites.isEmpty())
        setEmptyText(
            tr("No jobs are known yet"),
            tr("%1 could not be queried. Click it in the sidebar to see why.").arg(failedSites.first()));
    else
        setEmptyText(tr("You have no jobs here"),
                     tr("Jobs appear here however you submit them, and remain after they end."));
    m_emptyTitle->setFont(Theme::scaledFont(isFirstRun ? 1.7 : 1.2, QFont::Bold));
    m_toolbar->setHidden(isFirstRun);
    m_logo->setVisible(isFirstRun);
    m_addCluster->setVisible(isFirstRun);
    m_example->setVisible(m_model.hasLoaded() && m_model.totals().jobs == 0 &&
                          (isFirstRun || (filter.site.isEmpty() && !isFiltered)));
    m_showAll->setVisible(!isFirstRun && isFiltered);
    m_newJob->setVisible(!isFirstRun && !isFiltered && m_model.hasLoaded());
}

void JobsPage::showSite(const QString& key)
{
    if (key != m_model.filter().site)
        m_dismissedSites.remove(key);
    const JobListSnapshot::Filter filter = m_toolbar->filter(key);
    m_model.setFilter(filter);
    // Older jobs may match the filter too.
    if (!filter.site.isEmpty() || !filter.text.isEmpty() || filter.group > JobListSnapshot::Queued)
        m_services.monitor.loadOlderJobs();
    showSiteProblem();
}

void JobsPage::handleModelUpdate()
{
    m_toolbar->showCounts(m_model.totals());
    m_content->setCurrentIndex(m_model.rowCount() == 0 ? 1 : 0);
    m_model.rowCount() == 0 ? updateEmptyState() : m_toolbar->show();
    if (m_model.hasLoaded() && !std::exchange(m_hasShownList, true))
        focusList();
    if (m_pendingSelectionKey != 0 && m_model.isCurrent()) {
        m_table->selectRow(m_model.rowOf(std::exchange(m_pendingSelectionKey, 0)));
        m_table->setFocus();
    }
    showSelection();
}

void JobsPage::focusList()
{
    if (m_table->isVisible())
        m_table->setFocus();
}

void JobsPage::showSelection()
{
    const JobRef job = m_table->currentJob();
    m_details->setHidden(!job);
    if (job)
        m_details->setJob(*job, m_model.moment().isStale(*job));
    m_actions->refresh();
}

void JobsPage::showSiteProblem()
{
    const SiteStatus* problemSite = nullptr;
    for (const SiteStatus& status : m_services.monitor.sites()) {
        const QString& key = status.site.key;
        if (!status.problem && !status.warning)
            m_dismissedSites.remove(key);
        else if (!problemSite && !status.connecting && !m_dismissedSites.contains(key) &&
                 (m_model.filter().site.isEmpty() || m_model.filter().site == key))
            problemSite = &status;
    }
    if (!problemSite)
        return m_siteBanner->hide();
    Error problem = problemSite->problem.value_or(problemSite->warning.value_or(Error()));
    problem.message.prepend(formatSiteTitle(*problemSite) + ": ");
    m_bannerSite = problemSite->site;
    m_siteBanner->showProblem(problem, !problemSite->problem);
}

void JobsPage::follow(const Submission& submission)
{
    if (submission.problem)
        m_banner->showError(*submission.problem);
    else if (!submission.notes.isEmpty())
        m_banner->showMessage(Banner::Neutral, {.message = submission.notes.join(' ')});
    else
        m_banner->hide();
    m_toolbar->clearFilter();
    showSite({});
    m_pendingSelectionKey = submission.job.key;
    m_model.updateJobs({std::make_shared<const Job>(submission.job)});
    m_details->showProgress(submission.job);
    m_services.monitor.pollNow(submission.job.site);
}

void JobsPage::runExample()
{
    m_services.background.runAction(
        this,
        [&services = m_services](const std::stop_token& stop) {
            return loadExampleRequest(listExampleNames().first(), {}).and_then([&](JobRequest request) {
                request.profile = makeBuiltInProfile().name;
                return submitRequest(services.backend, request, {&services.prompter, stop});
            });
        },
        [this](const Result<Submission>& submission) {
            submission ? follow(*submission) : m_banner->showError(submission.error());
        });
}

} // namespace bd
