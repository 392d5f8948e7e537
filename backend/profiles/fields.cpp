#include "backend/profiles/fields.h"
#include "backend/schedulers/scheduler.h"

#include <numeric>

namespace bd {
namespace {

// Returns the edit distance, in which transposing adjacent characters is one edit.
qsizetype editDistance(const QString& a, const QString& b)
{
    std::vector<qsizetype> beforePrevious(b.size() + 1);
    std::vector<qsizetype> previous(b.size() + 1);
    std::vector<qsizetype> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (qsizetype i = 1; i <= a.size(); ++i) {
        std::swap(beforePrevious, previous);
        std::swap(previous, row);
        row[0] = i;
        for (qsizetype j = 1; j <= b.size(); ++j) {
            row[j] =
                std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], beforePrevious[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

const Field* findField(const QString& key)
{
    const auto found = std::ranges::find(fields(), key, &Field::key);
    return found == fields().end() ? nullptr : &*found;
}

QString findNearestKey(const QString& key)
{
    QString nearest;
    qsizetype minDistance = 3;
    for (const Field& field : fields()) {
        // The most common mistake is a valid key outside its section, caused by lost indentation.
        if (field.shortKey() == key)
            return field.key;
        if (std::abs(key.size() - field.key.size()) >= minDistance)
            continue;
        const qsizetype distance = editDistance(key, field.key);
        if (distance < minDistance && distance * 3 <= field.shortKey().size()) {
            minDistance = distance;
            nearest = field.key;
        }
    }
    return nearest;
}

QString findNearestMatch(const QString& word, const QStringList& candidates)
{
    const auto distance = [&](const QString& other) { return editDistance(word.left(40), other); };
    const QString nearest = *std::ranges::min_element(candidates, {}, distance);
    return distance(nearest) <= 2 ? nearest : QString();
}

Result<> applyAssignment(Profile& profile, const QString& assignment)
{
    if (!assignment.contains('=')) {
        return fail(Error::BadInput, tr("“%1” is not KEY=VALUE.").arg(assignment),
                    tr("For example: job.time_limit=2h."));
    }
    const QString key = assignment.section('=', 0, 0).trimmed().toLower();
    const Field* field = findField(key);
    if (!field) {
        const QString nearest = findNearestKey(key);
        return fail(Error::BadInput, tr("There is no key “%1”.").arg(key),
                    nearest.isEmpty() ? tr("“bdeck profile set --help” lists the keys.")
                                      : tr("Did you mean %1?").arg(nearest));
    }
    return field->setLine(profile, assignment.section('=', 1)).transform_error([&](Error error) {
        error.message.prepend(key + ": ");
        return error;
    });
}

Profile withDefaults(Profile profile)
{
    for (const Field& field : fields()) {
        if (const QStringList values = field.getDefaults(profile);
            !values.isEmpty() && field.get(profile).isEmpty())
            std::ignore = field.set(profile, values); // a test checks every default
    }
    profile.connection.isWindows = !profile.scheduler.type.isEmpty() && getDescriptor(profile).isWindows;
    return profile;
}

} // namespace bd
