#pragma once

#include "backend/formats/journal.h"

#include <QAbstractScrollArea>

namespace bd {

// A grid with a cell per task, whose shape and colour both show its state. Only visible cells are painted.
class TaskGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TaskGrid(const TaskTable& tasks);

    // Updates the grid. Call it after the task table changes.
    void refresh();
    void showOnlyFailed(bool only);
    // Returns the selected task number, or 0 if none is selected.
    [[nodiscard]] int current() const { return m_current; }
    void setCurrent(int task);
    static QPixmap renderStateIcon(State state, int size, qreal pixelRatio);

Q_SIGNALS:
    void currentChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent*) override { updateLayout(); }
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] int visibleTaskCount() const
    {
        return m_onlyFailed ? int(m_failedTasks.size()) : m_tasks.total();
    }
    [[nodiscard]] int taskAt(int index) const { return m_onlyFailed ? m_failedTasks[index] : index + 1; }
    [[nodiscard]] int findTaskIndex(int task) const;
    void updateLayout();

    const TaskTable& m_tasks;
    bool m_onlyFailed = false;
    std::vector<int> m_failedTasks;
    int m_current = 0;
    int m_pitch = 20;
    int m_columns = 1;
};

} // namespace bd
