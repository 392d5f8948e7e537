#include "backend/launch/inputs.h"

#include "backend/launch/job_spec.h"
#include "core/files.h"

#include <QRegularExpression>

namespace bd {
namespace {

constexpr qint64 maxTaskFileBytes = qint64(128) << 20;
// An input must fit into one argument and one environment variable.
constexpr qsizetype maxInputBytes = 100'000;

Result<TaskList> listLines(const QString& path, int maxTasks)
{
    const auto failTooLarge = [&] {
        return fail(Error::BadInput, tr("%1 is larger than the limit of 128 MiB.").arg(path));
    };
    if (QFileInfo(path).size() > maxTaskFileBytes)
        return failTooLarge();
    const auto bytes = readFile(path, maxTaskFileBytes);
    if (!bytes || bytes->size() > maxTaskFileBytes)
        return bytes ? failTooLarge() : fail(bytes);
    const auto text = decodeText(*bytes);
    if (!text)
        return fail(Error::BadInput, tr("%1 is not a list of tasks. %2").arg(path, text.error().message),
                    text.error().hint);
    TaskList list(TaskList::Lines);
    for (const QStringView line : QStringTokenizer(*text, u'\n')) {
        if (line.size() > maxInputBytes / 4 && line.toUtf8().size() > maxInputBytes)
            return fail(
                Error::BadInput,
                tr("A line of %1 is longer than the limit of %L2 bytes.").arg(path).arg(maxInputBytes));
        if (!line.trimmed().isEmpty())
            list.add({line.toString()});
        if (list.count() > maxTasks)
            break;
    }
    if (list.count() == 0)
        return fail(Error::BadInput, tr("%1 is empty, so there are no tasks.").arg(path));
    return checkTaskCount(list.count(), maxTasks).transform([&] { return std::move(list); });
}

// As in bash: if either end has a leading zero, all numbers get the width of the longer end.
int getPaddedWidth(QString first, QString last)
{
    static const QRegularExpression leadingZero(R"(^-?0\d)");
    first.remove('+');
    last.remove('+');
    return first.contains(leadingZero) || last.contains(leadingZero)
               ? int(std::max(first.size(), last.size()))
               : 0;
}

Result<TaskList> listRange(const QString& range, const QString& stepText, bool keepsPadding, int maxTasks)
{
    // Numbers of up to 15 digits are exact in every language that receives them.
    static const QRegularExpression rangePattern(R"(^\s*([+-]?\d{1,15})\s*:\s*([+-]?\d{1,15})\s*$)");
    static const QRegularExpression integerPattern(R"(^\s*[+-]?\d{1,15}\s*$)");
    const auto match = rangePattern.match(range);
    if (!match.hasMatch())
        return fail(Error::BadInput, tr("“%1” is not a range of integers.").arg(range),
                    tr("Use a range such as 1:100, and set the step with --step."));
    const qint64 step = stepText.isEmpty() ? 1 : stepText.toLongLong();
    if (step == 0 || !(stepText.isEmpty() || stepText.contains(integerPattern)))
        return fail(Error::BadInput, tr("The step “%1” is not a nonzero integer.").arg(stepText));
    const qint64 first = match.captured(1).toLongLong();
    const qint64 span = match.captured(2).toLongLong() - first;
    if (span != 0 && (span < 0) != (step < 0))
        return fail(Error::BadInput, tr("The range %1 is empty, so there are no tasks.").arg(range),
                    tr("To count down, give a negative step."));
    const qint64 count = span / step + 1;
    return checkTaskCount(double(count), maxTasks).transform([&] {
        return TaskList::fromRange(first, step, int(count),
                                   keepsPadding ? getPaddedWidth(match.captured(1), match.captured(2)) : 0);
    });
}

// Splits `text` at each comma that is not escaped with a backslash.
QStringList splitValues(const QString& text)
{
    QStringList values{QString()};
    for (qsizetype index = 0; index < text.size(); ++index) {
        const bool escapes = text[index] == '\\' && index + 1 < text.size() &&
                             (text[index + 1] == ',' || text[index + 1] == '\\');
        if (text[index] == ',')
            values << QString();
        else
            values.last() += text[escapes ? ++index : index];
    }
    std::ranges::for_each(values, [](QString& value) { value = value.trimmed(); });
    return values;
}

Result<TaskList> listGrid(const QStringList& parameters, int maxTasks)
{
    static const QRegularExpression parameterPattern(R"(^\s*([A-Za-z_][A-Za-z0-9_]*)\s*=(.*)$)",
                                                     QRegularExpression::DotMatchesEverythingOption);
    QStringList names;
    QList<QStringList> axes;
    double count = 1;
    for (const QString& parameter : parameters) {
        const auto match = parameterPattern.match(parameter);
        axes << splitValues(match.captured(2));
        if (!match.hasMatch() || axes.last().contains(QString()))
            return fail(Error::BadInput, tr("“%1” is not a parameter of the form NAME=V1,V2.").arg(parameter),
                        tr("For example: rate=0.1,0.2."));
        if (names.contains(match.captured(1)))
            return fail(Error::BadInput, tr("The parameter %1 is given twice.").arg(match.captured(1)));
        names << match.captured(1);
        count *= double(axes.last().size());
    }
    return checkTaskCount(count, maxTasks).transform([&] {
        TaskList list(TaskList::Grid, names);
        QStringList point(axes.size());
        for (int task = 0; task < int(count); ++task) {
            // The last parameter changes fastest.
            for (qsizetype axis = axes.size() - 1, rest = task; axis >= 0; rest /= axes[axis--].size())
                point[axis] = axes[axis][rest % axes[axis].size()];
            list.add(point);
        }
        return list;
    });
}

} // namespace

Result<> checkTaskCount(double count, int maxTasks)
{
    if (count > maxTasks)
        return fail(Error::BadInput, tr("There are more tasks than the limit of %L1.").arg(maxTasks),
                    maxTasks < maxTasksInPool ? tr("A pool (--pool) accepts up to %L1.").arg(maxTasksInPool)
                                              : tr("Split them over several jobs."));
    return {};
}

Result<TaskList> listInputs(const JobRequest& request, const QString& directory, int maxTasks)
{
    if (!request.each.isEmpty())
        return listLines(resolveLocalPath(request.each, directory), maxTasks);
    if (!request.range.isEmpty())
        return listRange(request.range, request.step, request.function.isEmpty(), maxTasks);
    return request.parameters.isEmpty() ? TaskList() : listGrid(request.parameters, maxTasks);
}

} // namespace bd
