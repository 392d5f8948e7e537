#pragma once

#include "backend/formats/timeline.h"

#include <QAbstractScrollArea>

namespace bd {

// A chart with a lane per worker, whose fill height is the worker's utilisation over time.
class TimelineChart : public QAbstractScrollArea {
    Q_OBJECT

public:
    TimelineChart();

    void setTimeline(Timeline timeline);
    // Formats `seconds` as "0.25 s", "12 s" or "1:05:00".
    static QString formatSeconds(double seconds);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent*) override { updateLayout(); }

private:
    [[nodiscard]] int axisHeight() const { return fontMetrics().height() + 4; }
    [[nodiscard]] QString formatWorkerName(int index) const;
    [[nodiscard]] QString formatUtilisation(int index) const;
    void updateLayout();
    void paintLane(QPainter& painter, const Timeline::Worker& worker, const QRect& lane) const;
    void paintAxis(QPainter& painter, const QRect& axis) const;

    Timeline m_timeline;
    int m_pitch = 20;
};

} // namespace bd
