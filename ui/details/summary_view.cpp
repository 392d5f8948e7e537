#include "ui/details/summary_view.h"

#include "backend/presentation/job_formatting.h"
#include "backend/results/usage.h"
#include "ui/theme.h"
#include <QApplication>
#include <QScrollBar>

namespace bd {
namespace {

using SummaryRows = std::vector<std::pair<QString, QString>>;

QString formatRowCells(const SummaryRows& rows, size_t index, const QString& whiteSpace = "pre")
{
    const auto [label, value] = index < rows.size() ? rows[index] : SummaryRows::value_type();
    return QString("<td width=%1 style='color:%2; white-space:pre'>%3</td><td style='white-space:%4; "
                   "padding-right:32px'>%5</td>")
        .arg(QString::number(QFontMetrics(QApplication::font()).horizontalAdvance("Scheduler’s id___")),
             Theme::colour("muted").name(), label.toHtmlEscaped(), whiteSpace,
             value.left(2000).toHtmlEscaped());
}

} // namespace

SummaryView::SummaryView(Services& services) : m_services(services)
{
    m_details->setObjectName("jobSummary");
    m_details->setAccessibleName(tr("Summary"));
    m_details->document()->setDocumentMargin(13);
    m_details->setMinimumHeight(40);
    setLayout(makeColumn({m_reasonBanner, m_details}));
    m_usageTimer.setSingleShot(true);
    m_usageTimer.setInterval(300);
    connect(&m_usageTimer, &QTimer::timeout, this, &SummaryView::loadUsage);
}

void SummaryView::setJob(const Job& job, bool stale)
{
    if (job.key != m_job.key)
        m_events.clear();
    if (job.key != m_job.key || job.status.state != m_job.status.state) {
        m_usage = {};
        m_usageExpiry = {};
        m_usageTimer.start();
    }
    m_job = job;
    m_stale = stale;
    updateReasonBanner();
    updateDetails();
    m_services.background.run(
        this, [&store = m_services.backend.jobs, job](const std::stop_token&) { return store.events(job); },
        [this, job](const Result<std::vector<JobEvent>>& events) {
            if (events && job == m_job) {
                m_events = *events;
                updateDetails();
            }
        });
}

void SummaryView::loadUsage()
{
    if (!isVisible() || steadyNow() < m_usageExpiry || m_job.status.started == 0 || m_job.isAnotherUsers() ||
        m_stale)
        return;
    m_usageExpiry = makeDeadline(Seconds(60));
    m_services.background.run(
        this,
        [&services = m_services, job = m_job](const std::stop_token& stop) {
            return readUsage(services.backend, job, {&services.unattended, stop});
        },
        [this, key = m_job.key, state = m_job.status.state](const Result<Usage>& usage) {
            if (key != m_job.key || state != m_job.status.state)
                return;
            m_usage = usage.value_or(Usage());
            // Accounting lags behind the end of a job, and a running job's usage keeps changing.
            const bool mayChange = isActive(state) || (m_usage.cpuSeconds == 0 &&
                                                       m_services.backend.now() - m_job.status.ended < 120);
            if (mayChange && !isActive(state))
                m_usageExpiry = {};
            if (mayChange)
                QTimer::singleShot(Seconds(isActive(state) ? 300 : 20), &m_usageTimer,
                                   qOverload<>(&QTimer::start));
            updateDetails();
        });
}

void SummaryView::updateReasonBanner()
{
    const JobStatus& status = m_job.status;
    const qint64 now = m_services.backend.now();
    QString hint = m_job.isAnotherUsers() ? QString() : status.reason.hint;
    if (status.expectedStart > now)
        hint.prepend(
            tr("The scheduler expects it to start at %1.").arg(formatTimestamp(status.expectedStart, now)) +
            ' ');
    if (status.reason.text.isEmpty() && hint.isEmpty())
        return m_reasonBanner->hide();
    m_reasonBanner->showMessage(status.state == State::Failed ? Banner::Bad : Banner::Neutral,
                                {.message = status.reason.text, .hint = hint.trimmed()});
}

void SummaryView::updateDetails()
{
    const qint64 now = m_services.backend.now();
    // These rows are already in the header and the banner.
    const QStringList excludedLabels{bd::tr("Name"), bd::tr("Job"), bd::tr("Note"), bd::tr("What to do"),
                                     bd::tr("Expected start")};
    SummaryRows narrow;
    SummaryRows wide;
    if (const QString advice = formatUsageAdvice(m_usage, m_job.status); !advice.isEmpty())
        wide.emplace_back(tr("Suggestion"), advice);
    for (const SummaryRows& part :
         {buildJobSummary(m_job, m_stale, now), formatUsage(m_usage, m_job.status)}) {
        for (const auto& row : part) {
            if (!excludedLabels.contains(row.first))
                (row.second.size() <= 30 ? narrow : wide).push_back(row);
        }
    }
    SummaryRows history;
    for (const JobEvent& event : buildJobHistory(m_job, m_events)) {
        if (event.state)
            history.emplace_back(history.empty() ? tr("History") : QString(), formatEvent(event, now));
        else
            wide.emplace_back(tr("Message"), formatEvent(event, now));
    }

    // In a narrow window, the history goes below the other rows.
    if (width() < 900)
        wide.append_range(std::exchange(history, {}));
    const size_t half = (narrow.size() + 1) / 2;
    QString html = "<table cellspacing=0 cellpadding=2>";
    for (size_t row = 0; row < std::max(half, history.size()); ++row)
        html += "<tr>" + formatRowCells(narrow, row < half ? row : narrow.size()) +
                formatRowCells(narrow, half + row) +
                (history.empty() ? QString() : formatRowCells(history, row)) + "</tr>";
    html += "</table><table cellspacing=0 cellpadding=2>";
    for (size_t row = 0; row < wide.size(); ++row)
        html += "<tr>" + formatRowCells(wide, row, "pre-wrap") + "</tr>";
    const int scrollPosition = m_details->verticalScrollBar()->value();
    m_details->setHtml(html + "</table>");
    m_details->verticalScrollBar()->setValue(scrollPosition);
}

void SummaryView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange)
        updateDetails();
    QWidget::changeEvent(event);
}

} // namespace bd
