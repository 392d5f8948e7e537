#pragma once

#include "core/result.h"
#include "core/timing.h"

#include <optional>

namespace bd {

struct Size {
    qint64 kibibytes = 0;
    bool operator==(const Size&) const = default;
};

// Parses a duration such as 90s, 2h30m or 2:30:00. A number without a unit is in `defaultUnit`, and is an
// error if that is unset.
[[nodiscard]] Result<Seconds> parseDuration(const QString& text, std::optional<Seconds> defaultUnit = {});
QString formatCompactDuration(Seconds duration); // 2h30m
QString formatDuration(Seconds duration);        // 2 hours 30 minutes
QString formatClockDuration(Seconds duration);   // 2:30:00

[[nodiscard]] Result<Size> parseSize(const QString& text);
QString formatCompactSize(Size size); // 1536M
QString formatSize(Size size);        // 1.5 GiB
QString formatByteCount(qint64 bytes);

[[nodiscard]] Result<bool> parseSwitch(const QString& text);

} // namespace bd
