#include "ui/details/timeline_chart.h"

#include "core/units.h"
#include "ui/theme.h"

#include <QPainter>
#include <QScrollBar>
#include <cmath>

namespace bd {
namespace {

constexpr int maxRowPitch = 34;
constexpr int columnWidth = 2;
constexpr int labelSpacing = 10;

// Returns the smallest step of 1, 2, 5, 10… seconds, minutes or hours that is at least `minStep`.
double roundStep(double minStep)
{
    const double unit = minStep > 1800 ? 3600 : minStep > 30 ? 60 : 1;
    const double power = std::pow(10, std::floor(std::log10(minStep / unit)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power * unit >= minStep)
            return factor * power * unit;
    }
    return 10 * power * unit;
}

} // namespace

TimelineChart::TimelineChart()
{
    setObjectName("timelineChart");
    setAccessibleName(tr("When each worker was busy"));
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::TabFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumHeight(40);
    setFont(Theme::scaledFont(0.9));
    viewport()->setAutoFillBackground(false);
}

QString TimelineChart::formatSeconds(double seconds)
{
    return seconds < 100 ? tr("%L1 s").arg(seconds, 0, 'g', 3)
                         : formatClockDuration(Seconds(qRound64(seconds)));
}

QString TimelineChart::formatWorkerName(int index) const
{
    const QString& host = m_timeline.workers()[index].host;
    return QString::number(index + 1) +
           (host.isEmpty() ? QString() : " · " + host.section('.', 0, 0).left(16));
}

QString TimelineChart::formatUtilisation(int index) const
{
    const Timeline::Worker& worker = m_timeline.workers()[index];
    return (worker.tasksDone == 1 ? tr("%1% busy · %L2 task") : tr("%1% busy · %L2 tasks"))
        .arg(qRound(100 * m_timeline.getBusyFraction(worker, 0, m_timeline.seconds())))
        .arg(worker.tasksDone);
}

void TimelineChart::setTimeline(Timeline timeline)
{
    m_timeline = std::move(timeline);
    QStringList lanes;
    for (int index = 0; index < std::min(int(m_timeline.workers().size()), 64); ++index)
        lanes << tr("Worker %1: %2").arg(formatWorkerName(index), formatUtilisation(index));
    setAccessibleDescription(lanes.join('\n'));
    updateLayout();
}

void TimelineChart::updateLayout()
{
    const int count = std::max(int(m_timeline.workers().size()), 1);
    const int availableHeight = height() - axisHeight();
    m_pitch = std::clamp(availableHeight / count, std::min(fontMetrics().height(), maxRowPitch), maxRowPitch);
    verticalScrollBar()->setPageStep(std::max(availableHeight / m_pitch, 1));
    verticalScrollBar()->setRange(0, std::max(count - verticalScrollBar()->pageStep(), 0));
    viewport()->update();
}

void TimelineChart::paintEvent(QPaintEvent*)
{
    if (m_timeline.seconds() <= 0)
        return;
    const int first = verticalScrollBar()->value();
    const int end = std::min(first + verticalScrollBar()->pageStep(), int(m_timeline.workers().size()));
    int left = 0;
    int right = 0;
    for (int index = first; index < end; ++index) {
        left = std::max(left, fontMetrics().horizontalAdvance(formatWorkerName(index)) + labelSpacing);
        right = std::max(right, fontMetrics().horizontalAdvance(formatUtilisation(index)) + 2 * labelSpacing);
    }
    QPainter painter(viewport());
    painter.setPen(Theme::colour("muted"));
    QRect row(0, 0, viewport()->width(), m_pitch);
    for (int index = first; index < end; ++index, row.translate(0, m_pitch)) {
        const int margin = m_pitch > 20 ? 3 : 1;
        painter.drawText(row, Qt::AlignVCenter, formatWorkerName(index));
        painter.drawText(row.adjusted(row.width() - right + labelSpacing, 0, 0, 0), Qt::AlignVCenter,
                         formatUtilisation(index));
        paintLane(painter, m_timeline.workers()[index], row.adjusted(left, margin, -right, -margin));
    }
    paintAxis(painter, QRect(left, row.top(), row.width() - left - right, axisHeight()));
    painter.setPen(Theme::colour("accent"));
    if (hasFocus())
        painter.drawRect(viewport()->rect().adjusted(0, 0, -1, -1));
}

void TimelineChart::paintLane(QPainter& painter, const Timeline::Worker& worker, const QRect& lane) const
{
    painter.fillRect(lane, Theme::colour("greyFill"));
    const QColor busy = Theme::colour("button");
    const double secondsPerPixel = m_timeline.seconds() / std::max(lane.width(), 1);
    for (int x = 0; x < lane.width(); x += columnWidth) {
        const int width = std::min(columnWidth, lane.width() - x);
        const int height = qRound(lane.height() * m_timeline.getBusyFraction(worker, x * secondsPerPixel,
                                                                             (x + width) * secondsPerPixel));
        painter.fillRect(lane.left() + x, lane.bottom() + 1 - height, width, height, busy);
    }
}

void TimelineChart::paintAxis(QPainter& painter, const QRect& axis) const
{
    const double seconds = m_timeline.seconds();
    const double step = roundStep(seconds * 70 / std::max(axis.width(), 1));
    for (int tick = 0; tick * step <= seconds; ++tick) {
        const int x = axis.left() + qRound(tick * step / seconds * axis.width());
        painter.drawLine(x, axis.top(), x, axis.top() + 2);
        painter.drawText(QRect(x - 40, axis.top() + 3, 80, axis.height() - 3), Qt::AlignHCenter,
                         step < 60 || tick == 0 ? formatSeconds(tick * step)
                                                : formatClockDuration(Seconds(qRound64(tick * step))));
    }
}

} // namespace bd
