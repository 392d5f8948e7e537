#include "ui/details/timeline_view.h"

namespace bd {

TimelineView::TimelineView(Services& services)
    : m_services(services), m_journal(services, this),
      m_sidePanel(makePanel(makeColumn({makeLabel(tr("Slowest tasks"), "heading"), m_slowest}, {}, 6)))
{
    m_summary->setObjectName("timelineSummary");
    m_slowest->setObjectName("slowestTasks");
    m_slowest->setAccessibleName(tr("Slowest tasks"));
    m_slowest->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_slowest->setSpacing(2);
    m_slowest->setMinimumHeight(30);
    m_sidePanel->setFixedWidth(fontMetrics().horizontalAdvance(tr("Task 1,000,000 · 0.0123 s · worker 100")) +
                               30);
    QHBoxLayout* layout = makeRow({m_sidePanel}, {16, 8, 16, 8});
    layout->setSpacing(12);
    layout->insertLayout(0, makeColumn({m_summary, m_chart}, {}, 6), 1);
    setLayout(layout);

    connect(&m_journal, &JournalFollower::read, this, [this](const JournalChunk& piece, State state) {
        m_timeline.add(piece.entries);
        refresh(state == State::Running && !piece.hasMore);
    });
    connect(&m_journal, &JournalFollower::failed, this,
            [this](const Error& error) { m_summary->setText(tr("Not up to date: %1").arg(error.message)); });
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(m_slowest, signal, this, [this](const QListWidgetItem* item) {
            if (m_hasTasks)
                Q_EMIT taskSelected(item->data(Qt::UserRole).toInt());
        });
    }
}

void TimelineView::setJob(const Job& job)
{
    m_hasTasks = job.hasTasks();
    if (!m_journal.setJob(job))
        return;
    m_timeline = Timeline(job.ranks);
    refresh(false);
    m_summary->setText(tr("Loading…"));
}

void TimelineView::refresh(bool isLive)
{
    Timeline snapshot = m_timeline.extendedTo(isLive ? double(m_services.backend.now()) : 0);
    double utilisation = 0;
    for (const Timeline::Worker& worker : snapshot.workers())
        utilisation +=
            snapshot.getBusyFraction(worker, 0, snapshot.seconds()) / double(snapshot.workers().size());
    m_summary->setText(snapshot.seconds() <= 0
                           ? tr("No worker has had a task.")
                           : tr("The workers were busy for %1% of %2, and idle for the rest")
                                 .arg(qRound(100 * utilisation))
                                 .arg(TimelineChart::formatSeconds(snapshot.seconds())));
    m_chart->setTimeline(std::move(snapshot));
    updateSlowestTasks();
}

// Reuses the items, which preserves the current item for keyboard navigation.
void TimelineView::updateSlowestTasks()
{
    const std::vector<JournalEntry>& slowest = m_timeline.slowest();
    if (m_slowest->count() > int(slowest.size()))
        m_slowest->clear();
    for (int row = 0; const JournalEntry& entry : slowest) {
        QListWidgetItem* item =
            row < m_slowest->count() ? m_slowest->item(row) : new QListWidgetItem(m_slowest);
        item->setText((m_hasTasks ? tr("Task %L1 · %2 · worker %3") : tr("Call %L1 · %2 · worker %3"))
                          .arg(entry.first)
                          .arg(TimelineChart::formatSeconds(entry.seconds))
                          .arg(entry.worker));
        item->setData(Qt::UserRole, entry.first);
        ++row;
    }
    m_sidePanel->setHidden(slowest.empty());
}

} // namespace bd
