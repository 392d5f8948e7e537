#include "ui/main_window.h"

#include "ui/jobs/jobs_page.h"
#include "ui/launcher/launcher_page.h"
#include "ui/profiles/profiles_page.h"
#include "ui/site_formatting.h"

#include "backend/services/diagnostics.h"
#include "ui/cluster/cluster_page.h"
#include "ui/desktop/notifier.h"
#include "ui/file_dialogs.h"
#include <QActionGroup>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QStatusBar>
#include <QTimer>

namespace bd {
namespace {

// Prefix of the sidebar key of a profile that has no site because its file is invalid.
constexpr QChar brokenProfilePrefix = u'!';
constexpr auto traySetting = "tray";

} // namespace

MainWindow::MainWindow(Backend& backend) : m_services(backend, this)
{
    m_theme.setMode(Theme::Mode(m_services.settings.value("theme").toInt()));
    setWindowTitle("Batchdeck");
    setWindowIcon(Theme::icon("batchdeck"));
    resize(QSize(1280, 800).boundedTo(screen()->availableSize() * 0.92));
    restoreGeometry(m_services.settings.value("geometry").toByteArray());

    m_model = new JobsModel(m_services.monitor, m_services.background, backend.now, this);
    new Notifier(m_services.monitor, m_services.settings, this);
    m_sidebar = new Sidebar;
    m_notice = new Banner("windowBanner", {16, 10, 16, 0}, true);
    m_pages = new QStackedWidget;
    m_pages->addWidget(m_jobs = new JobsPage(m_services, *m_model));
    m_pages->addWidget(m_profiles = new ProfilesPage(m_services, *m_model));
    m_pages->addWidget(m_launcher = new LauncherPage(m_services, *m_model));
    QHBoxLayout* layout = makeRow({m_sidebar, makePanel(makeColumn({m_notice, m_pages}))});
    layout->setSpacing(0);
    setCentralWidget(makePanel(layout));

    m_counts = makeLabel({}, "hint");
    m_counts->setContentsMargins(10, 2, 0, 2);
    statusBar()->addWidget(m_counts);
    m_olderJobsButton = makeButton("olderJobs", tr("Show older jobs"), "link");
    m_olderJobsButton->setToolTip(
        tr("The list shows the last %L1 ended jobs").arg(JobStore::defaultHistorySize));
    statusBar()->addPermanentWidget(m_olderJobsButton);
    m_olderJobsButton->hide();
    connect(m_olderJobsButton, &QPushButton::clicked, &m_services.monitor, &Monitor::loadOlderJobs);
    statusBar()->setSizeGripEnabled(false);
    addMenus();
    connectPages();
    showPage(Page::Jobs);
    QTimer::singleShot(0, this, &MainWindow::updateTrayIcon);
}

MainWindow::~MainWindow()
{
    hide();
    // Delete the pages before m_services, which they use.
    delete takeCentralWidget();
}

void MainWindow::connectPages()
{
    connect(m_sidebar, &Sidebar::chosen, this, &MainWindow::showPage);
    connect(m_jobs, &JobsPage::newJobRequested, this, [this] { showPage(Page::NewJob); });
    connect(m_jobs, &JobsPage::newProfileRequested, this, [this] {
        showPage(Page::Profiles);
        m_profiles->startNewProfile();
    });
    connect(&m_jobs->jobActions(), &JobActions::editRequested, this, [this](const Job& job) {
        showPage(Page::NewJob);
        m_launcher->loadJob(job);
    });
    connect(m_profiles, &ProfilesPage::created, this,
            [this](const QString& name) { m_launcher->preferProfile(m_addedProfile = name); });
    connect(&m_jobs->jobActions(), &JobActions::poolJobRequested, this, [this](const Job& pool) {
        showPage(Page::NewJob);
        m_launcher->runOn(pool);
    });
    const auto follow = [this](const Submission& submission) {
        showPage(Page::Jobs);
        m_jobs->follow(submission);
    };
    connect(m_launcher, &LauncherPage::submitted, this, follow);
    connect(&m_jobs->jobActions(), &JobActions::submitted, this, follow);

    connect(&m_services.monitor, &Monitor::storeFailed, m_notice, &Banner::showError);
    connect(&m_services.keychain, &Keychain::failed, this,
            [this](const Error& error) { m_notice->showMessage(Banner::Warning, error); });
    connect(&m_services.prompter, &LoginPrompter::notice, this, [this](const QString& text) {
        text.isEmpty() ? m_notice->hide() : m_notice->showMessage(Banner::Neutral, {.message = text});
    });

    auto* statusTimer = new QTimer(this);
    connect(statusTimer, &QTimer::timeout, this, &MainWindow::updateStatus);
    connect(m_model, &JobsModel::updated, this, &MainWindow::updateStatus);
    statusTimer->start(1000);
}

void MainWindow::addMenus()
{
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&Quit"), QKeySequence(tr("Ctrl+Q")), this, &MainWindow::quit);

    QMenu* job = menuBar()->addMenu(tr("&Job"));
    job->addAction(tr("&New job"), QKeySequence::New, this, [this] { showPage(Page::NewJob); });
    job->addAction(tr("Run the &example job"), this, [this] {
        showPage(Page::Jobs);
        m_jobs->runExample();
    });
    job->addSeparator();
    job->addActions(m_jobs->jobActions().selectionActions());
    job->addSeparator();
    job->addActions(m_jobs->jobActions().listActions());

    QMenu* profile = menuBar()->addMenu(tr("&Profile"));
    profile->addAction(tr("&New profile"), m_jobs, &JobsPage::newProfileRequested);
    QAction* forget = profile->addAction(tr("&Forget saved passwords"), this, [this] {
        for (const QString& account : m_services.keychain.accounts())
            m_services.keychain.forget(account);
    });
    forget->setObjectName("forgetPasswords");
    connect(profile, &QMenu::aboutToShow, this,
            [this, forget] { forget->setEnabled(!m_services.keychain.accounts().isEmpty()); });

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addAction(tr("&Jobs"), QKeySequence(tr("Ctrl+1")), this, [this] {
        showPage(Page::Jobs);
        m_jobs->focusList();
    });
    view->addAction(tr("C&luster"), QKeySequence(tr("Ctrl+2")), this, [this] { showPage(Page::Cluster); });
    view->addAction(tr("&Profiles"), QKeySequence(tr("Ctrl+3")), this, [this] { showPage(Page::Profiles); });
    view->addSeparator();
    view->addActions(m_jobs->pollingActions());
    addSettingToggle(view, Notifier::setting, tr("&Notify when jobs end"));
    if (QSystemTrayIcon::isSystemTrayAvailable())
        addSettingToggle(view, traySetting, tr("Keep running in the &tray when closed"));
    view->addSeparator();
    view->addMenu(m_jobs->columnMenu());
    view->addMenu(m_jobs->sortMenu());
    addThemeMenu(view->addMenu(tr("&Colours")));

    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("Save &diagnostics…"), this, &MainWindow::saveDiagnostics)
        ->setObjectName("action.saveDiagnostics");
    help->addAction(tr("&About Batchdeck"), this, [this] {
        auto* about = new QMessageBox(
            QMessageBox::NoIcon, tr("About Batchdeck"),
            tr("<h3>Batchdeck %1</h3><p>Run jobs on this computer or on a cluster, and watch them.</p>"
               "<p>Free software under the GNU General Public License, version 3.</p>")
                .arg(BATCHDECK_VERSION),
            QMessageBox::Close, this);
        about->setAttribute(Qt::WA_DeleteOnClose);
        about->setIconPixmap(windowIcon().pixmap(56));
        about->open();
    });
}

void MainWindow::saveDiagnostics()
{
    saveToChosenFile(
        this, m_services.background, "batchdeck-diagnostics.txt",
        [&backend = m_services.backend] { return buildDiagnosticsReport(backend, {}).toUtf8(); },
        [this](const Result<>& saved) {
            saved ? m_notice->showMessage(Banner::Good,
                                          {.message = tr("Diagnostics saved."),
                                           .hint = tr("The file has host and user names, but no passwords "
                                                      "or variables. Attach it to your bug report.")})
                  : m_notice->showError(saved.error());
        });
}

void MainWindow::addSettingToggle(QMenu* menu, const char* setting, const QString& text)
{
    QAction* action = menu->addAction(text, this, [this, setting](bool on) {
        m_services.settings.setValue(setting, on);
        updateTrayIcon();
    });
    action->setObjectName(QString("action.") + setting);
    action->setCheckable(true);
    action->setChecked(m_services.settings.value(setting, true).toBool());
}

void MainWindow::updateTrayIcon()
{
    if (!m_tray && QSystemTrayIcon::isSystemTrayAvailable()) {
        m_tray = new QSystemTrayIcon(windowIcon().pixmap(64), this);
        auto* menu = new QMenu(this);
        menu->addAction(tr("&Show Batchdeck"), this, &MainWindow::bringToFront);
        menu->addActions(m_jobs->pollingActions());
        menu->addAction(tr("&Quit"), this, &MainWindow::quit);
        m_tray->setContextMenu(menu);
        connect(m_tray, &QSystemTrayIcon::activated, this, [this](QSystemTrayIcon::ActivationReason reason) {
            if (reason == QSystemTrayIcon::Trigger)
                bringToFront();
        });
    }
    if (m_tray)
        m_tray->setVisible(m_services.settings.value(traySetting, true).toBool());
}

void MainWindow::bringToFront()
{
    setWindowState(windowState() & ~Qt::WindowMinimized);
    show();
    raise();
    activateWindow();
}

void MainWindow::openFiles(const QStringList& paths)
{
    bringToFront();
    if (paths.isEmpty())
        return;
    showPage(Page::Profiles);
    m_profiles->importFiles(paths);
}

void MainWindow::quit()
{
    m_isQuitting = true;
    close();
    m_isQuitting = false;
}

bool MainWindow::event(QEvent* event)
{
    const bool handled = QMainWindow::event(event);
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide ||
        event->type() == QEvent::WindowStateChange) {
        PollingOptions options = m_services.monitor.pollingOptions();
        options.hidden = event->type() == QEvent::Hide || isMinimized();
        m_services.monitor.setPollingOptions(options);
    }
    return handled;
}

void MainWindow::addThemeMenu(QMenu* menu)
{
    auto* modes = new QActionGroup(menu);
    for (int mode = Theme::System; const QString& name : {tr("&System default"), tr("&Light"), tr("&Dark")}) {
        QAction* action = menu->addAction(name, this, [this, mode] {
            m_theme.setMode(Theme::Mode(mode));
            m_services.settings.setValue("theme", mode);
        });
        action->setObjectName(QString("theme%1").arg(mode));
        action->setCheckable(true);
        action->setChecked(mode++ == m_services.settings.value("theme").toInt());
        modes->addAction(action);
    }
}

void MainWindow::showPage(Page page, const QString& site)
{
    if (site.startsWith(brokenProfilePrefix)) {
        showPage(Page::Profiles);
        return m_profiles->choose(site.mid(1));
    }
    if (const SiteStatus* filteredSite = m_services.monitor.site(m_model->filter().site);
        page == Page::NewJob && m_pages->currentWidget() == m_jobs && filteredSite &&
        !filteredSite->site.profiles.isEmpty())
        m_launcher->preferProfile(filteredSite->site.profiles.first());
    if (page == Page::Cluster)
        prepareClusterPage();
    m_pages->setCurrentIndex(int(page));
    m_sidebar->setCurrentPage(page, site);
    if (page == Page::Jobs)
        m_jobs->showSite(site);
}

// Selects the cluster that the user last viewed or added.
void MainWindow::prepareClusterPage()
{
    if (!m_cluster)
        m_pages->addWidget(m_cluster = new ClusterPage(m_services, *m_model));
    m_services.monitor.loadOlderJobs(); // for the load history chart
    const QString added = std::exchange(m_addedProfile, {});
    for (const SiteStatus& status : m_services.monitor.sites()) {
        if (status.site.profiles.contains(added))
            m_cluster->choose(status.site.key);
    }
    if (m_pages->currentWidget() == m_jobs && !m_model->filter().site.isEmpty())
        m_cluster->choose(m_model->filter().site);
}

void MainWindow::updateStatus()
{
    const JobListSnapshot::Totals& totals = m_model->totals();
    std::vector<TwoLineList::Item> clusters;
    for (const SiteStatus& status : m_services.monitor.sites()) {
        clusters.push_back(
            {status.site.key, formatSiteTitle(status),
             formatSiteDetail(status, totals.busyCpus.value(status.site.key), m_services.backend.now()),
             getSiteColour(status), status.problem ? status.problem->text() : formatSiteTitle(status)});
    }
    for (const StoredProfile& stored : m_services.monitor.profiles()) {
        if (!stored.profile)
            clusters.push_back({brokenProfilePrefix + stored.name, stored.name, tr("Broken profile"),
                                "redDot", stored.profile.error().text()});
    }
    m_sidebar->setClusters(clusters);
    m_olderJobsButton->setVisible(m_services.monitor.hasOlderJobs() && m_pages->currentWidget() == m_jobs);
    m_counts->setText(tr("Your jobs: %L1 running · %L2 queued").arg(totals.running).arg(totals.queued));
    if (const QString tip = m_counts->text(); m_tray && m_tray->toolTip() != tip)
        m_tray->setToolTip(tip);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    m_services.settings.setValue("geometry", saveGeometry());
    const bool staysInTray =
        !m_isQuitting && m_tray && m_tray->isVisible() && QSystemTrayIcon::isSystemTrayAvailable();
    if (m_profiles->hasUnsavedChanges()) {
        event->ignore();
        bringToFront();
        showPage(Page::Profiles);
        m_profiles->confirmDiscard([this, staysInTray] { staysInTray ? void(close()) : quit(); });
    } else if (staysInTray) {
        if (!m_services.settings.contains(traySetting))
            Notifier::notify(tr("Batchdeck is still running in the tray"),
                             tr("Quit it from the tray icon, or turn this off in the View menu."));
        m_services.settings.setValue(traySetting, true);
        // Hide instead, because a closed window gets no close event when the user quits.
        event->ignore();
        hide();
    } else if (m_services.background.hasActions() && !m_isQuitConfirmed) {
        event->ignore();
        bringToFront();
        showConfirmation(this, tr("Quit before your last action is done?"),
                         tr("It is still in progress. If you quit now, it may not be completed."), tr("Quit"),
                         tr("Wait"), [this] {
                             m_isQuitConfirmed = true;
                             quit();
                         });
    } else {
        Q_EMIT ended();
    }
}

} // namespace bd
