#include "ui/details/job_details.h"

#include "backend/presentation/job_formatting.h"
#include "ui/script_view.h"

namespace bd {

JobDetails::JobDetails(Services& services, JobActions& actions)
    : m_services(services), m_summary(new SummaryView(services)), m_log(new LogView(services)),
      m_tasks(new TasksView(services, actions)), m_timeline(new TimelineView(services)),
      m_codeProfile(new CodeProfileView(services)), m_console(new ConsoleView(services)),
      m_outputs(new OutputsView(services, actions)), m_script(makeScriptView("jobScript")),
      m_poolButtons(
          makePanel(makeRow({makeActionButton(actions.usePool(), "usePool", tr("Submit to this pool…")),
                             makeActionButton(actions.closePool(), "closePool", tr("Close the pool"))})))
{
    setObjectName("jobDetails");
    m_tabs->setObjectName("detailTabs");
    m_tabs->addTab(m_summary, tr("Summary"));
    m_tabs->addTab(m_log, tr("Log"));
    m_tabs->addTab(m_tasks, tr("Tasks"));
    m_tabs->addTab(m_timeline, tr("Timeline"));
    m_tabs->addTab(m_codeProfile, tr("Profiler"));
    m_tabs->addTab(m_console, tr("Console"));
    m_tabs->addTab(m_outputs, tr("Outputs"));
    m_tabs->addTab(makePanel(makeColumn({m_script}, barMargins)), tr("Script"));

    QHBoxLayout* header = makeRow({m_name, m_state, m_subtitle, m_poolButtons}, {16, 10, 16, 2});
    header->setStretchFactor(m_subtitle, 1);
    m_name->setMaximumWidth(420);
    m_name->setMinimumWidth(20);
    QVBoxLayout* layout = makeColumn({m_tabs});
    layout->insertLayout(0, header);
    setLayout(layout);
    connect(m_tabs, &QTabWidget::currentChanged, this, &JobDetails::loadScript);
    connect(&m_subtitleTimer, &QTimer::timeout, this, &JobDetails::updateSubtitle);
    connect(m_timeline, &TimelineView::taskSelected, this, [this](int task) {
        m_tabs->setCurrentWidget(m_tasks);
        m_tasks->choose(task);
    });
}

void JobDetails::showProgress(const Job& job)
{
    setJob(job, false);
    m_tabs->setCurrentWidget(job.directory.isEmpty() || job.isOpenPool() ? static_cast<QWidget*>(m_summary)
                             : job.hasTasks()                            ? static_cast<QWidget*>(m_tasks)
                             : job.hasReturnValues                       ? static_cast<QWidget*>(m_outputs)
                                                                         : m_log);
}

void JobDetails::loadScript()
{
    if (!m_tabs->currentWidget()->isAncestorOf(m_script) || !m_script->document()->isEmpty())
        return;
    m_script->setPlaceholderText(tr("Loading…"));
    m_services.background.run(
        this,
        [&services = m_services, job = m_job](const std::stop_token& stop) {
            return readScript(services.backend, job, {&services.unattended, stop});
        },
        [this, key = m_job.key](const Result<QString>& script) {
            if (key != m_job.key)
                return;
            m_script->setPlaceholderText(script ? QString() : script.error().text());
            m_script->setPlainText(script.value_or(QString()));
            m_script->viewport()->update();
        });
}

void JobDetails::updateSubtitle()
{
    const Job& job = m_job;
    const SiteStatus* site = m_services.monitor.site(job.site);
    QStringList parts{job.isManaged()        ? job.label()
                      : job.isAnotherUsers() ? job.status.user
                                             : tr("Submitted outside Batchdeck"),
                      job.profile,
                      site && !job.status.id.isEmpty() && !site->site.descriptor().runsOnHost
                          ? site->site.descriptor().title + ' ' + job.status.id
                          : QString(),
                      usesPool(job.kind) && !job.isOpenPool() && job.ranks > 0
                          ? tr("pool of %L1").arg(job.ranks)
                          : QString(),
                      m_stale ? QString() : formatPoolStatus(job, m_services.backend.now()),
                      job.status.reason.text};
    parts.removeAll(QString());
    m_subtitle->setText(parts.join(" · "));
}

void JobDetails::setJob(const Job& job, bool stale)
{
    if (job == m_job && stale == m_stale)
        return;
    const bool isDifferentJob = job.key != m_job.key || job.script != m_job.script;
    m_job = job;
    m_stale = stale;
    if (isDifferentJob) {
        m_script->setPlainText(job.script);
        loadScript();
    }

    m_name->setText(job.status.name.simplified());
    m_state->setLook(StateLook::of(job.status.state, stale));
    updateSubtitle();
    usesPool(job.kind) && job.status.state == State::Running ? m_subtitleTimer.start(1000)
                                                             : m_subtitleTimer.stop();
    m_poolButtons->setVisible(job.isOpenPool() && isActive(job.status.state));
    QWidget* const previousTab = m_tabs->currentWidget();
    m_tabs->setTabText(m_tabs->indexOf(m_tasks), job.kind == JobKind::Parallel ? tr("Ranks") : tr("Tasks"));
    m_tabs->setTabVisible(m_tabs->indexOf(m_tasks), job.partCount() > 0 && !job.directory.isEmpty());
    m_tabs->setTabVisible(m_tabs->indexOf(m_outputs), !job.directory.isEmpty() && !job.isOpenPool());
    m_tabs->setTabVisible(m_tabs->indexOf(m_timeline),
                          usesPool(job.kind) && !job.isOpenPool() && !job.directory.isEmpty());
    m_tabs->setTabVisible(m_tabs->indexOf(m_codeProfile), canHaveCodeProfile(job));
    m_tabs->setTabVisible(m_tabs->indexOf(m_console), job.isOpenPool() && !job.directory.isEmpty());
    if (m_tabs->currentWidget() != previousTab)
        m_tabs->setCurrentWidget(m_summary);
    m_timeline->setJob(job);
    m_codeProfile->setJob(job);
    m_console->setJob(job);
    m_tasks->setJob(job);
    m_outputs->setJob(job);
    m_log->setJob(job);
    m_summary->setJob(job, stale);
}

} // namespace bd
