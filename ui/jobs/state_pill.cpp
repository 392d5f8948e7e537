#include "ui/jobs/state_pill.h"

#include "core/result.h"
#include "ui/theme.h"

#include <QPainter>

namespace bd {
namespace {

constexpr int pillPadding = 8;
constexpr int pillIconSize = 11;
constexpr int pillTextOffset = pillPadding + pillIconSize + 5;

QFont getPillFont()
{
    return Theme::scaledFont(0.92, QFont::DemiBold);
}

} // namespace

StateLook StateLook::of(State state, bool stale)
{
    static const QMap<State, StateLook> looks{
        {State::Draft, {tr("Draft"), "dots", "grey"}},
        {State::Submitting, {tr("Submitting"), "dots", "amber"}},
        {State::Queued, {tr("Queued"), "clock", "amber"}},
        {State::Held, {tr("Held"), "pause", "amber"}},
        {State::Running, {tr("Running"), "play", "blue"}},
        {State::Suspended, {tr("Suspended"), "pause", "amber"}},
        {State::Finishing, {tr("Finishing"), "dots", "blue"}},
        {State::Finished, {tr("Finished"), "check", "green"}},
        {State::Failed, {tr("Failed"), "cross", "red"}},
        {State::Cancelled, {tr("Cancelled"), "ban", "grey"}},
        {State::Unknown, {tr("Unknown"), "question", "grey"}},
    };
    return stale ? StateLook{tr("Was %1").arg(looks[state].text.toLower()), "question", "grey"}
                 : looks[state];
}

QSize StateLook::size() const
{
    const QFontMetrics metrics(getPillFont());
    return {pillTextOffset + metrics.horizontalAdvance(text) + pillPadding + 1, metrics.height() + 5};
}

void StateLook::paint(QPainter& painter, const QRect& area) const
{
    QRect pill({}, size().boundedTo(area.size()));
    pill.moveTopLeft({area.left(), area.top() + (area.height() - pill.height()) / 2});
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::colour(colour + "Fill"));
    painter.drawRoundedRect(pill, pill.height() / 2.0, pill.height() / 2.0);
    Theme::icon(icon, colour)
        .paint(&painter, QRect(pill.left() + pillPadding, pill.top() + (pill.height() - pillIconSize) / 2,
                               pillIconSize, pillIconSize));
    painter.setFont(getPillFont());
    painter.setPen(Theme::colour(colour));
    painter.drawText(pill.adjusted(pillTextOffset, 0, 0, 0), Qt::AlignVCenter, text);
    painter.restore();
}

void StatePill::setLook(const StateLook& look)
{
    m_look = look;
    setAccessibleName(look.text);
    setFixedSize(look.size());
    update();
}

void StatePill::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    m_look.paint(painter, rect());
}

} // namespace bd
