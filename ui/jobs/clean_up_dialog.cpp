#include "ui/jobs/clean_up_dialog.h"

#include "backend/presentation/job_formatting.h"
#include "ui/site_formatting.h"

namespace bd {

CleanUpDialog::CleanUpDialog(Services& services, const QString& site, QWidget* parent)
    : QDialog(parent), m_services(services), m_site(site)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Clean up old jobs"));
    setMinimumWidth(520);
    m_age->setObjectName("cleanUpAge");
    m_age->setAccessibleName(tr("Jobs that ended"));
    for (const int days : {90, 30, 7, 1})
        m_age->addItem(tr("more than %1 ago").arg(formatDuration(std::chrono::days(days))), days);
    m_age->addItem(tr("at any time"), 0);
    m_age->setCurrentIndex(1);
    m_unfetched->setObjectName("cleanUpUnfetched");
    m_summary->setObjectName("cleanUpSummary");
    m_details->setObjectName("cleanUpSpared");
    m_details->setWordWrap(true);
    const SiteStatus* status = services.monitor.site(site);
    QLabel* help = makeLabel(
        tr("Their records and job directories are deleted. Working directories are not affected."), "muted");
    QPushButton* cancel = makeButton("cancelCleanUp", tr("Cancel"));
    QVBoxLayout* layout = makeColumn(
        {makeLabel(status ? tr("Clean up on %1").arg(formatSiteTitle(*status))
                          : tr("Clean up on all clusters"),
                   "title"),
         help, makePanel(makeRow({makeLabel(m_age->accessibleName()), m_age, nullptr}, {0, 6, 0, 0})),
         m_unfetched, m_errorBanner, makePanel(makeColumn({m_summary, m_details}, {0, 10, 0, 0}, 4), "top"),
         nullptr},
        {20, 16, 20, 16}, 10);
    layout->addLayout(makeRow({nullptr, cancel, m_accept}));
    setLayout(layout);
    cancel->setDefault(true);

    connect(m_age, &QComboBox::currentIndexChanged, this, &CleanUpDialog::loadPlan);
    connect(m_unfetched, &QCheckBox::toggled, this, &CleanUpDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        Q_EMIT chosen(*m_plan, m_unfetched->isChecked());
        accept();
    });
    loadPlan();
}

void CleanUpDialog::loadPlan()
{
    m_plan.reset();
    refresh();
    const int days = m_age->currentData().toInt();
    m_services.background.run(
        this,
        [&services = m_services, days, site = m_site](const std::stop_token& stop) {
            return planCleanUp(services.backend, std::chrono::days(days), site, {&services.prompter, stop});
        },
        [this, days](const Result<CleanUp>& plan) {
            if (days != m_age->currentData().toInt())
                return;
            m_plan = plan ? *plan : CleanUp{.problems = {plan.error()}};
            refresh();
        });
}

void CleanUpDialog::refresh()
{
    const CleanUp::Selection choice =
        m_plan ? m_plan->selectJobs(m_unfetched->isChecked()) : CleanUp::Selection();
    if (!m_plan)
        m_summary->setText(tr("Measuring the directories…"));
    else
        m_summary->setText(choice.jobs.empty()
                               ? tr("There is nothing to clean up.")
                               : tr("This destroys %1, and frees %2.")
                                     .arg(formatJobCount(choice.jobs.size()), formatSize(choice.size)));
    QStringList lines;
    if (!choice.jobs.empty())
        lines << tr("Selected: %1.").arg(formatJobNames(choice.jobs));
    if (choice.skippedCount > 0)
        lines << tr("It skips %1 with results that have not been fetched.")
                     .arg(formatJobCount(choice.skippedCount));
    m_details->setText(lines.join('\n'));
    adjustSize();
    m_plan && !m_plan->problems.empty()
        ? m_errorBanner->showMessage(Banner::Warning, m_plan->problems.front())
        : m_errorBanner->hide();
    m_accept->setEnabled(!choice.jobs.empty());
}

} // namespace bd
