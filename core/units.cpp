#include "core/units.h"

#include <QLocale>
#include <QRegularExpression>
#include <array>
#include <cmath>

namespace bd {
namespace {

struct TimeUnit {
    qint64 seconds;
    const char* letter;
    const char* singular;
    const char* plural;
};

constexpr std::array timeUnits{
    TimeUnit{86400, "d", QT_TR_NOOP("1 day"), QT_TR_NOOP("%1 days")},
    TimeUnit{3600, "h", QT_TR_NOOP("1 hour"), QT_TR_NOOP("%1 hours")},
    TimeUnit{60, "m", QT_TR_NOOP("1 minute"), QT_TR_NOOP("%1 minutes")},
    TimeUnit{1, "s", QT_TR_NOOP("1 second"), QT_TR_NOOP("%1 seconds")},
};
constexpr double maxDurationSeconds = 3650.0 * 86400;
constexpr QStringView sizeLetters = u"KMGT";
constexpr double maxKibibytes = 1024.0 * 1024 * 1024 * 1024;

std::optional<double> parseClockDuration(const QString& text)
{
    static const QRegularExpression withDays(R"(^(\d+)-(\d+)(?::([0-5]?\d)(?::([0-5]?\d))?)?$)");
    static const QRegularExpression withoutDays(R"(^()(\d+):([0-5]?\d):([0-5]?\d)$)");
    const auto match = (text.contains('-') ? withDays : withoutDays).match(text);
    if (!match.hasMatch())
        return {};
    double total = 0;
    int group = 1;
    for (const TimeUnit& unit : timeUnits)
        total += match.captured(group++).toDouble() * double(unit.seconds);
    return total;
}

std::optional<double> parseUnitDuration(const QString& text)
{
    static const QRegularExpression part(
        R"(\G\s*(\d+(?:\.\d+)?)\s*(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z]))");
    double total = 0;
    qsizetype end = 0;
    for (const auto& match : part.globalMatch(text)) {
        for (const TimeUnit& unit : timeUnits) {
            if (match.captured(2).startsWith(unit.letter))
                total += match.captured(1).toDouble() * double(unit.seconds);
        }
        end = match.capturedEnd();
    }
    return end > 0 && end == text.size() ? std::optional(total) : std::nullopt;
}

} // namespace

Result<Seconds> parseDuration(const QString& text, std::optional<Seconds> defaultUnit)
{
    static const QRegularExpression unitless(R"(^\d+$)");
    static const QRegularExpression twoParts(R"(^(\d+):(\d+)$)");
    const QString normalized = text.trimmed().toLower();

    if (const auto match = twoParts.match(normalized); match.hasMatch()) {
        return fail(Error::BadInput, tr("“%1” could mean hours or minutes.").arg(normalized),
                    tr("Write %1h%2m or %1m%2s.").arg(match.captured(1), match.captured(2)));
    }
    std::optional<double> seconds;
    if (unitless.match(normalized).hasMatch()) {
        if (!defaultUnit)
            return fail(Error::BadInput, tr("“%1” has no unit.").arg(normalized),
                        tr("Write %1s, %1m, %1h or %1d.").arg(normalized));
        seconds = normalized.toDouble() * double(defaultUnit->count());
    } else {
        seconds = normalized.contains(':') || normalized.contains('-') ? parseClockDuration(normalized)
                                                                       : parseUnitDuration(normalized);
    }
    if (!seconds) {
        return fail(Error::BadInput, tr("“%1” is not a duration.").arg(text),
                    tr("For example: 90s, 20 min, 2h30m, 1d or 2:30:00."));
    }
    if (*seconds < 1 || *seconds > maxDurationSeconds)
        return fail(Error::BadInput, tr("“%1” is not between 1 second and 10 years.").arg(text));
    return Seconds(std::llround(*seconds));
}

QString formatCompactDuration(Seconds duration)
{
    QString text;
    qint64 rest = duration.count();
    for (const TimeUnit& unit : timeUnits) {
        if (rest >= unit.seconds)
            text += QString::number(rest / unit.seconds) + unit.letter;
        rest %= unit.seconds;
    }
    return text.isEmpty() ? "0s" : text;
}

QString formatDuration(Seconds duration)
{
    QStringList parts;
    qint64 rest = duration.count();
    for (const TimeUnit& unit : timeUnits) {
        if (const qint64 count = rest / unit.seconds; count > 0)
            parts << (count == 1 ? tr(unit.singular) : tr(unit.plural).arg(count));
        rest %= unit.seconds;
    }
    return parts.isEmpty() ? tr(timeUnits.back().plural).arg(0) : parts.join(' ');
}

QString formatClockDuration(Seconds duration)
{
    const qint64 total = std::max<qint64>(duration.count(), 0);
    return QString::asprintf("%lld:%02lld:%02lld", total / 3600, total / 60 % 60, total % 60);
}

Result<Size> parseSize(const QString& text)
{
    static const QRegularExpression pattern(R"(^(\d+(?:\.\d+)?)\s*(?:([KMGT])(?:I?B)?)?$)");
    const auto match = pattern.match(text.trimmed().toUpper());
    if (!match.hasMatch())
        return fail(Error::BadInput, tr("“%1” is not a size.").arg(text), tr("For example: 500M or 2G."));
    if (match.captured(2).isEmpty()) {
        return fail(Error::BadInput, tr("“%1” has no unit.").arg(text),
                    tr("Write %1M or %1G.").arg(match.captured(1)));
    }
    const double kibibytes =
        match.captured(1).toDouble() * std::pow(1024.0, double(sizeLetters.indexOf(match.captured(2))));
    if (kibibytes < 1 || kibibytes > maxKibibytes)
        return fail(Error::BadInput, tr("“%1” is not between 1K and 1024T.").arg(text));
    return Size{qint64(std::ceil(kibibytes))};
}

QString formatCompactSize(Size size)
{
    qint64 count = size.kibibytes;
    qsizetype unit = 0;
    for (; count % 1024 == 0 && unit + 1 < sizeLetters.size(); ++unit)
        count /= 1024;
    return QString::number(count) + sizeLetters[unit];
}

QString formatSize(Size size)
{
    auto count = double(size.kibibytes);
    qsizetype unit = 0;
    for (; count >= 1024 && unit + 1 < sizeLetters.size(); ++unit)
        count /= 1024;
    return QString::number(count, 'g', count < 999 ? 3 : 4) + ' ' + sizeLetters[unit] + "iB";
}

QString formatByteCount(qint64 bytes)
{
    return QLocale().formattedDataSize(bytes, 1);
}

Result<bool> parseSwitch(const QString& text)
{
    const qsizetype index = QStringList{"false", "true", "no", "yes", "off", "on"}.indexOf(text.toLower());
    if (index < 0)
        return fail(Error::BadInput, tr("“%1” is neither true nor false.").arg(text));
    return index % 2 == 1;
}

} // namespace bd
