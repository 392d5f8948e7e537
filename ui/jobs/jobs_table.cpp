#include "ui/jobs/jobs_table.h"

#include "ui/jobs/state_pill.h"
#include "ui/theme.h"

#include <QHeaderView>
#include <QPaintEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <ranges>

namespace bd {
namespace {

constexpr int cellPadding = 12;
constexpr int barWidth = 44;
constexpr auto widthsSetting = "column_widths/";
constexpr auto columnsSetting = "columns";

// On every paint, QHeaderView checks row by row whether a whole column is selected; this header has no
// selection model.
class PlainHeader : public QHeaderView {
public:
    PlainHeader() : QHeaderView(Qt::Horizontal) { setSectionsClickable(true); }
    void setSelectionModel(QItemSelectionModel*) override {}
};

class JobsDelegate : public QStyledItemDelegate {
public:
    JobsDelegate(const JobsModel& model, QObject* parent) : QStyledItemDelegate(parent), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        painter->save();
        if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, Theme::colour("selection"));
        painter->fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), Theme::colour("line"));

        const Job& job = *m_model.jobAt(index.row());
        QRect area =
            option.rect.adjusted(cellPadding, 0, index.column() == JobColumn::Note ? -cellPadding : 0, -1);
        if (index.column() == JobColumn::StateKey) {
            StateLook::of(job.status.state, m_model.moment().isStale(job)).paint(*painter, area);
        } else {
            if (index.column() == JobColumn::Progress)
                paintBar(*painter, area, getJobProgress(job, m_model.moment()));
            painter->setPen(Theme::colour(index.column() == JobColumn::Id ? "muted" : "text"));
            painter->drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                              option.fontMetrics.elidedText(index.data().toString().simplified(),
                                                            Qt::ElideRight, area.width()));
        }
        painter->restore();
    }

private:
    static void paintBar(QPainter& painter, QRect& area, std::optional<double> fraction)
    {
        if (!fraction)
            return;
        QRectF bar(area.left(), area.center().y() - 2, barWidth, 6);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(Theme::colour("border"));
        painter.drawRoundedRect(bar, 3, 3);
        bar.setWidth(barWidth * *fraction);
        painter.setBrush(Theme::colour("button"));
        painter.drawRoundedRect(bar, 3, 3);
        area.setLeft(area.left() + barWidth + 8);
    }

    const JobsModel& m_model;
};

} // namespace

JobsTable::JobsTable(JobsModel& model, QSettings& settings) : m_model(model), m_settings(settings)
{
    setObjectName("jobsTable");
    setAccessibleName(tr("Jobs"));
    setHorizontalHeader(new PlainHeader);
    setModel(&model);
    setItemDelegate(new JobsDelegate(model, this));
    setSelectionBehavior(SelectRows);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerItem);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 14);

    QHeaderView* header = horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setHighlightSections(false);
    header->setStretchLastSection(true);
    header->setSortIndicator(JobColumn::JobKey, Qt::DescendingOrder);
    setSortingEnabled(true);

    // Measure sample strings, because measuring the rows takes time proportional to the job count.
    const auto measureText = [this](const char* sample) { return fontMetrics().horizontalAdvance(sample); };
    const int dateWidth = measureText("0000-00-00 00:00");
    m_widths = {measureText("00000000"),
                measureText("00000000"),
                measureText("typical-job-name-0"),
                measureText("username0"),
                measureText("campus-gpu"),
                measureText("interactive"),
                StateLook::of(bd::State::Finishing, true).size().width(),
                barWidth + 8 + measureText("0,000 of 0,000"),
                measureText("CPUs 00"),
                measureText("node[001-004]"),
                measureText("00:00:00 of 00:00:00"),
                dateWidth,
                dateWidth,
                dateWidth,
                measureText("Exit 000"),
                measureText("Waiting for free nodes")};
    for (int column = 0; column < JobColumn::Count; ++column) {
        m_widths[column] =
            settings.value(widthsSetting + getJobColumns()[column].name, m_widths[column] + cellPadding)
                .toInt();
        setColumnWidth(column, m_widths[column]);
        QAction* toggle = m_columnMenu->addAction(getJobColumns()[column].title, this, [this] {
            QStringList names;
            for (const QAction* action : m_columnMenu->actions())
                names << (action->isChecked() ? action->data().toStringList() : QStringList());
            m_settings.setValue(columnsSetting, names);
            updateColumns();
        });
        toggle->setObjectName("column." + getJobColumns()[column].name);
        toggle->setData(getJobColumns()[column].name);
        toggle->setCheckable(true);
        toggle->setEnabled(column != JobColumn::JobKey);
    }
    m_columnMenu->addSeparator();
    m_columnMenu->addAction(tr("Reset columns"), this, [this] {
        m_settings.remove(columnsSetting);
        updateColumns();
    });
    updateColumns();

    connect(header, &QHeaderView::sortIndicatorChanged, this, &QTableView::scrollToTop);
    connect(header, &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        // Ignore hidden columns, whose width is 0, and the last column, which stretches.
        if (width > 0 && width != m_widths[column] && column != visibleColumns().back())
            m_settings.setValue(widthsSetting + getJobColumns()[column].name, m_widths[column] = width);
    });
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QWidget::customContextMenuRequested, this, [this](const QPoint& position) {
        m_columnMenu->popup(horizontalHeader()->mapToGlobal(position));
    });
    connect(&model, &JobsModel::aboutToRearrange, this, &JobsTable::saveViewState);
    connect(&model, &JobsModel::rearranged, this, &JobsTable::restoreViewState);
    connect(&model, &JobsModel::updated, viewport(), qOverload<>(&QWidget::update));
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, viewport(),
            qOverload<>(&QWidget::update));
    // Elapsed times and progress bars advance between polls.
    connect(&m_repaintTimer, &QTimer::timeout, this, [this] {
        const auto& counts = m_model.totals().countByGroup;
        for (const int column : {JobColumn::Progress, JobColumn::Time}) {
            if (counts[JobListSnapshot::Running] + counts[JobListSnapshot::Queued] > 0)
                viewport()->update(columnViewportPosition(column), 0, columnWidth(column), height());
        }
    });
    m_repaintTimer.start(1000);
}

void JobsTable::setShowsUsers(bool shown)
{
    m_showsUsers = shown;
    updateColumns();
}

void JobsTable::updateColumns()
{
    QStringList names =
        m_settings
            .value(columnsSetting, QString("job id name profile state progress cpus time note").split(' '))
            .toStringList();
    names << "job" << (m_showsUsers ? "user" : "");
    const auto isRequested = [&](int column) { return names.contains(getJobColumns()[column].name); };
    int requiredWidth = 0;
    for (int column = 0; column < JobColumn::Count; ++column)
        requiredWidth += isRequested(column) ? m_widths[column] : 0;
    // In a narrow window, hide these columns to fit the note, unless the user has chosen the columns.
    for (const int column : {JobColumn::Cpus, JobColumn::Progress, JobColumn::ProfileKey}) {
        if (requiredWidth > width() && !m_settings.contains(columnsSetting) &&
            names.removeOne(getJobColumns()[column].name))
            requiredWidth -= m_widths[column];
    }
    for (int column = 0; column < JobColumn::Count; ++column) {
        setColumnHidden(column, !isRequested(column));
        m_columnMenu->actions().at(column)->setChecked(isRequested(column));
    }
}

std::vector<int> JobsTable::visibleColumns() const
{
    std::vector<int> columns;
    for (int column = 0; column < JobColumn::Count; ++column) {
        if (!isColumnHidden(column))
            columns.push_back(column);
    }
    return columns;
}

void JobsTable::resizeEvent(QResizeEvent* event)
{
    updateColumns();
    QTableView::resizeEvent(event);
}

void JobsTable::saveViewState()
{
    m_savedTopRow = verticalScrollBar()->value();
    const QSignalBlocker blocker(selectionModel());
    selectionModel()->clearSelection();
}

void JobsTable::restoreViewState(const std::vector<int>& movedTo)
{
    std::vector<int> rows;
    for (const int oldRow : m_selectedRows) {
        if (movedTo[oldRow] >= 0)
            rows.push_back(movedTo[oldRow]);
    }
    std::ranges::sort(rows);
    QItemSelection selection;
    for (const auto run : rows | std::views::chunk_by([](int a, int b) { return b == a + 1; }))
        selection.append({m_model.index(run.front(), 0), m_model.index(run.back(), JobColumn::Count - 1)});
    const QSignalBlocker blocker(selectionModel());
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    m_selectedRows = rows;

    // At the top, new jobs should become visible. Elsewhere, keep the same job in the top row.
    if (m_savedTopRow > 0 && size_t(m_savedTopRow) < movedTo.size() && movedTo[m_savedTopRow] >= 0) {
        executeDelayedItemsLayout();
        verticalScrollBar()->setValue(movedTo[m_savedTopRow]);
    }
}

void JobsTable::selectionChanged(const QItemSelection&, const QItemSelection&)
{
    m_selectedRows.clear();
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(), last = range.isValid() ? range.bottom() : -2; row <= last; ++row)
            m_selectedRows.push_back(row);
    }
    std::ranges::sort(m_selectedRows);
    m_selectedRows.erase(std::ranges::unique(m_selectedRows).begin(), m_selectedRows.end());
    viewport()->update();
}

// QTableView::paintEvent() would search every selection range for each cell.
void JobsTable::paintEvent(QPaintEvent* event)
{
    QPainter painter(viewport());
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    for (int row = std::max(rowAt(0), 0); row < m_model.rowCount() && rowViewportPosition(row) < height();
         ++row) {
        option.state.setFlag(QStyle::State_Selected, std::ranges::binary_search(m_selectedRows, row));
        for (const int column : visibleColumns()) {
            option.rect = visualRect(m_model.index(row, column));
            if (event->region().intersects(option.rect))
                itemDelegate()->paint(&painter, option, m_model.index(row, column));
        }
    }
    if (const int row = currentIndex().row(); hasFocus() && row >= 0) {
        painter.setPen(Theme::colour("accent"));
        painter.drawRect(0, rowViewportPosition(row), viewport()->width() - 1, rowHeight(row) - 1);
    }
}

JobList JobsTable::selectedJobs() const
{
    JobList jobs;
    for (const int row : m_selectedRows)
        jobs.push_back(m_model.jobAt(row));
    return jobs;
}

JobRef JobsTable::currentJob() const
{
    if (std::ranges::binary_search(m_selectedRows, currentIndex().row()))
        return m_model.jobAt(currentIndex().row());
    return m_selectedRows.empty() ? nullptr : m_model.jobAt(m_selectedRows.front());
}

} // namespace bd
