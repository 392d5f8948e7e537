#include "ui/cluster/charts.h"

#include "ui/theme.h"
#include "ui/widgets.h"
#include <QBarCategoryAxis>
#include <QBarSet>
#include <QChartView>
#include <QDateTimeAxis>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QLegendMarker>
#include <QLineSeries>
#include <QStackedBarSeries>
#include <QValueAxis>

namespace bd {
namespace {

template <typename Axis>
Axis* addAxis(QChart* chart, Qt::Alignment side)
{
    auto* axis = new Axis;
    axis->setLabelsColor(Theme::colour("muted"));
    axis->setLabelsFont(Theme::scaledFont(0.9));
    axis->setGridLineColor(Theme::colour("line"));
    axis->setLineVisible(false);
    axis->setTruncateLabels(false);
    chart->addAxis(axis, side);
    return axis;
}

// Adds an axis from 0 to at least `maxValue`, with round integer steps.
QValueAxis* addCountAxis(QChart* chart, Qt::Alignment side, int maxValue)
{
    int step = 1;
    for (int iteration = 0; step * 4 < maxValue; ++iteration)
        step = iteration % 3 == 1 ? step * 5 / 2 : step * 2;
    const int stepCount = std::max((maxValue + step - 1) / step, 1);
    auto* axis = addAxis<QValueAxis>(chart, side);
    axis->setRange(0, stepCount * step);
    axis->setTickCount(stepCount + 1);
    axis->setLabelFormat("%d");
    return axis;
}

void addSeries(QChart* chart, QAbstractSeries* series)
{
    chart->addSeries(series);
    for (QAbstractAxis* axis : chart->axes())
        series->attachAxis(axis);
}

} // namespace

Chart::Chart(const QString& objectName, const QString& accessibleName) : m_view(new QChartView)
{
    setObjectName(objectName);
    setAccessibleName(accessibleName);
    m_view->setRenderHint(QPainter::Antialiasing);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLayout(makeColumn({m_view}));
}

QChart* Chart::resetChart()
{
    QChart* chart = m_view->chart();
    chart->removeAllSeries();
    for (QAbstractAxis* axis : chart->axes()) {
        chart->removeAxis(axis);
        delete axis;
    }
    chart->setBackgroundVisible(false);
    chart->setMargins({0, 0, 12, 0});
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    chart->legend()->setLabelColor(Theme::colour("muted"));
    chart->legend()->setFont(Theme::scaledFont(0.9));
    chart->legend()->setAlignment(Qt::AlignBottom);
    chart->legend()->layout()->setContentsMargins(0, 0, 0, 0);
    chart->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    return chart;
}

void Chart::showResourceUsage(const std::vector<ClusterLoad::Part>& queues,
                              ResourceCount ClusterLoad::Part::*resource)
{
    QChart* chart = resetChart();
    auto* used = new QBarSet(tr("In use"));
    auto* free = new QBarSet(tr("Free"));
    QStringList labels;
    int maxValue = 0;
    for (auto queue = queues.rbegin(); queue != queues.rend(); ++queue) {
        const ResourceCount usage = (*queue).*resource;
        if (usage.total == 0)
            continue;
        *used << usage.used;
        *free << usage.total - usage.used;
        // The axis interprets labels as rich text.
        labels << tr("%1: %L2 of %L3")
                      .arg(queue->name.left(24).toHtmlEscaped())
                      .arg(usage.used)
                      .arg(usage.total);
        maxValue = std::max(maxValue, usage.total);
    }
    for (const auto& [set, colour] : {std::pair(used, "button"), std::pair(free, "border")}) {
        set->setColor(Theme::colour(colour));
        set->setBorderColor(Qt::transparent);
    }
    chart->legend()->hide(); // the labels already have both values
    auto* names = addAxis<QBarCategoryAxis>(chart, Qt::AlignLeft);
    names->append(labels);
    names->setGridLineVisible(false);
    names->setLabelsColor(Theme::colour("text"));
    QValueAxis* counts = addCountAxis(chart, Qt::AlignBottom, maxValue);
    const double axisMax = counts->max();
    auto* bars = new QHorizontalStackedBarSeries;
    bars->append({used, free});
    bars->setBarWidth(0.55);
    addSeries(chart, bars);
    counts->setRange(0, axisMax);
    setAccessibleDescription(labels.join("; "));
    setFixedHeight(46 + 30 * int(labels.size()));
}

void Chart::showTimes(const CodeProfile& profile, const std::map<int, CodeProfile::Costs>& costs)
{
    QChart* chart = resetChart();
    const QList<QBarSet*> parts{new QBarSet(tr("Computing")), new QBarSet(tr("Communicating")),
                                new QBarSet(tr("Waiting"))};
    QStringList labels;
    QStringList descriptions;
    double maxSeconds = 0.001;
    for (const auto& [lab, labCosts] : costs) {
        *parts[0] << labCosts.computing();
        *parts[1] << labCosts.communicating;
        *parts[2] << labCosts.waiting;
        labels << (costs.size() > 10 ? QString::number(lab) : profile.formatLabName(lab));
        descriptions << tr("%1: %L2 s computing, %L3 s communicating and %L4 s waiting")
                            .arg(profile.formatLabName(lab))
                            .arg(labCosts.computing(), 0, 'f', 3)
                            .arg(labCosts.communicating, 0, 'f', 3)
                            .arg(labCosts.waiting, 0, 'f', 3);
        maxSeconds = std::max(maxSeconds, labCosts.computing() + labCosts.communicating + labCosts.waiting);
    }
    for (int index = 0; const char* colour : {"button", "amberDot", "border"}) {
        parts[index]->setColor(Theme::colour(colour));
        parts[index++]->setBorderColor(Qt::transparent);
    }
    // A pattern distinguishes the segments without relying on colour.
    parts[1]->setBorderColor(parts[1]->color());
    parts[1]->setBrush({parts[1]->color(), Qt::DiagCrossPattern});
    chart->legend()->setAlignment(Qt::AlignRight);
    chart->legend()->setMarkerShape(QLegend::MarkerShapeRectangle);
    auto* names = addAxis<QBarCategoryAxis>(chart, Qt::AlignBottom);
    names->append(labels);
    names->setGridLineVisible(false);
    auto* seconds = addAxis<QValueAxis>(chart, Qt::AlignLeft);
    auto* bars = new QStackedBarSeries;
    bars->append(parts);
    bars->setBarWidth(std::min(0.12 * double(costs.size() + 1), 0.7));
    addSeries(chart, bars);
    seconds->setRange(0, maxSeconds);
    seconds->setTickCount(5);
    seconds->applyNiceNumbers();
    seconds->setLabelFormat("%g s");
    setAccessibleDescription(descriptions.mid(0, 64).join('\n'));
}

void Chart::showLoad(const std::vector<LoadSample>& samples, qint64 from, qint64 to, qint64 maxInterval)
{
    QChart* chart = resetChart();
    int maxValue = 0;
    for (const LoadSample& sample : samples)
        maxValue = std::max({maxValue, sample.running, sample.waiting});
    auto* times = addAxis<QDateTimeAxis>(chart, Qt::AlignBottom);
    times->setFormat(to - from > 86400 ? "ddd HH:mm" : "HH:mm");
    times->setTickCount(7);
    QValueAxis* counts = addCountAxis(chart, Qt::AlignLeft, maxValue);
    const double axisMax = counts->max();

    for (const bool running : {false, true}) {
        for (auto first = samples.begin(); first != samples.end();) {
            QList<QPointF> points;
            auto sample = first;
            for (; sample != samples.end() &&
                   (sample == first || sample->time - (sample - 1)->time <= maxInterval);
                 ++sample)
                points << QPointF(double(sample->time) * 1000, running ? sample->running : sample->waiting);
            auto* line = new QLineSeries;
            line->replace(points);
            line->setName(running ? tr("Running") : tr("Waiting"));
            line->setPen(QPen(Theme::colour(running ? "button" : "amberDot"), 2,
                              running ? Qt::SolidLine : Qt::DashLine));
            line->setPointsVisible(points.size() < 20);
            line->setMarkerSize(3);
            addSeries(chart, line);
            chart->legend()->markers(line).first()->setVisible(first == samples.begin());
            first = sample;
        }
    }
    times->setRange(QDateTime::fromSecsSinceEpoch(from), QDateTime::fromSecsSinceEpoch(to));
    counts->setRange(0, axisMax);
    const LoadSample last = samples.empty() ? LoadSample() : samples.back();
    setAccessibleDescription(
        tr("Now %L1 running and %L2 waiting; at most %L3").arg(last.running).arg(last.waiting).arg(maxValue));
    setMinimumHeight(210);
}

} // namespace bd
