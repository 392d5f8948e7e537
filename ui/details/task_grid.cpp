#include "ui/details/task_grid.h"

#include "ui/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

namespace bd {
namespace {

constexpr int maxPitch = 24;
constexpr int minPitch = 9;

} // namespace

TaskGrid::TaskGrid(const TaskTable& tasks) : m_tasks(tasks)
{
    setObjectName("taskGrid");
    setAccessibleName(tr("Tasks"));
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumHeight(30);
    viewport()->setAutoFillBackground(false);
}

QPixmap TaskGrid::renderStateIcon(State state, int size, qreal pixelRatio)
{
    QPixmap pixmap(QSize(size, size) * pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF box(0, 0, size, size);
    const QRectF inner = box.adjusted(1, 1, -1, -1);
    painter.setPen(Qt::NoPen);
    if (state == State::Finished) {
        painter.setBrush(Theme::colour("greenDot"));
        painter.drawRoundedRect(box, size / 6.0, size / 6.0);
    } else if (state == State::Running) {
        painter.setBrush(Theme::colour("button"));
        painter.drawPolygon(QPolygonF{box.topLeft(), QPointF(size, size / 2.0), box.bottomLeft()});
    } else if (state == State::Failed) {
        painter.setPen(QPen(Theme::colour("redDot"), std::max(size / 5.0, 2.0), Qt::SolidLine, Qt::RoundCap));
        const QRectF cross = inner.adjusted(size / 10.0, size / 10.0, -size / 10.0, -size / 10.0);
        painter.drawLines(
            {QLineF(cross.topLeft(), cross.bottomRight()), QLineF(cross.topRight(), cross.bottomLeft())});
    } else if (state == State::Queued) {
        painter.setPen(Theme::colour("faint"));
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), size / 6.0, size / 6.0);
    } else {
        painter.fillRect(QRectF(1, size / 2.0 - 1, size - 2, 2), Theme::colour("faint"));
    }
    return pixmap;
}

void TaskGrid::refresh()
{
    m_failedTasks.clear();
    for (int task = 1; m_onlyFailed && task <= m_tasks.total(); ++task) {
        if (m_tasks.getState(task) == State::Failed)
            m_failedTasks.push_back(task);
    }
    updateLayout();
}

void TaskGrid::showOnlyFailed(bool only)
{
    m_onlyFailed = only;
    refresh();
    if (only && !m_failedTasks.empty() && !std::ranges::binary_search(m_failedTasks, m_current))
        setCurrent(m_failedTasks.front());
}

// Shrinks the cells until all fit, down to the smallest size at which the shapes are distinguishable.
void TaskGrid::updateLayout()
{
    const int availableWidth = width() - verticalScrollBar()->sizeHint().width() - 2;
    const auto countRows = [&](int pitch) {
        return (visibleTaskCount() - 1) / std::max(availableWidth / pitch, 1) + 1;
    };
    m_pitch = maxPitch;
    while (m_pitch > minPitch && qint64(countRows(m_pitch)) * m_pitch > height() - 2)
        --m_pitch;
    m_columns = std::max(availableWidth / m_pitch, 1);
    const int visibleRowCount = (height() - 2) / m_pitch;
    verticalScrollBar()->setRange(0, std::max(countRows(m_pitch) - visibleRowCount, 0));
    verticalScrollBar()->setPageStep(visibleRowCount);
    viewport()->update();
}

int TaskGrid::findTaskIndex(int task) const
{
    return m_onlyFailed ? int(std::ranges::lower_bound(m_failedTasks, task) - m_failedTasks.begin())
                        : task - 1;
}

void TaskGrid::setCurrent(int task)
{
    QScrollBar* scroll = verticalScrollBar();
    const int row = std::max(findTaskIndex(task), 0) / m_columns;
    scroll->setValue(std::clamp(scroll->value(), row - std::max(scroll->pageStep(), 1) + 1, row));
    viewport()->update();
    if (std::exchange(m_current, task) != task)
        Q_EMIT currentChanged();
}

void TaskGrid::paintEvent(QPaintEvent*)
{
    const int size = m_pitch - (m_pitch > 14 ? 4 : 2);
    QMap<State, QPixmap> pixmapByState;
    QPainter painter(viewport());
    const qint64 first = qint64(verticalScrollBar()->value()) * m_columns;
    const qint64 end =
        std::min<qint64>(first + qint64(height() / m_pitch + 1) * m_columns, visibleTaskCount());
    for (auto index = int(first); index < end; ++index) {
        const QPoint corner(2 + index % m_columns * m_pitch, 2 + int(index - first) / m_columns * m_pitch);
        const State state = m_tasks.getState(taskAt(index));
        QPixmap& pixmap = pixmapByState[state];
        if (pixmap.isNull())
            pixmap = renderStateIcon(state, size, devicePixelRatio());
        painter.drawPixmap(corner, pixmap);
        if (taskAt(index) == m_current) {
            painter.setPen(QPen(Theme::colour(hasFocus() ? "accent" : "text"), 2));
            painter.drawRect(QRect(corner, QSize(size, size)).adjusted(-1, -1, 1, 1));
        }
    }
}

void TaskGrid::mousePressEvent(QMouseEvent* event)
{
    const int column = (event->pos().x() - 1) / m_pitch;
    const int index = (verticalScrollBar()->value() + (event->pos().y() - 1) / m_pitch) * m_columns + column;
    if (column < m_columns && index < visibleTaskCount())
        setCurrent(taskAt(index));
}

void TaskGrid::keyPressEvent(QKeyEvent* event)
{
    const int page = m_columns * verticalScrollBar()->pageStep();
    const QHash<int, int> steps{{Qt::Key_Left, -1},
                                {Qt::Key_Right, 1},
                                {Qt::Key_Up, -m_columns},
                                {Qt::Key_Down, m_columns},
                                {Qt::Key_PageUp, -page},
                                {Qt::Key_PageDown, page},
                                {Qt::Key_Home, -visibleTaskCount()},
                                {Qt::Key_End, visibleTaskCount()}};
    if (!steps.contains(event->key()) || visibleTaskCount() == 0)
        return QAbstractScrollArea::keyPressEvent(event);
    setCurrent(taskAt(std::clamp(findTaskIndex(m_current) + steps[event->key()], 0, visibleTaskCount() - 1)));
}

} // namespace bd
