#include "backend/schedulers/descriptor.h"

namespace bd {

QHash<QString, QString> mapMeanings(std::initializer_list<std::pair<const char*, const char*>> groups)
{
    QHash<QString, QString> byOption;
    for (const auto& [meaning, options] : groups) {
        for (const QString& option : QString(options).split(' '))
            byOption[option] = meaning;
    }
    return byOption;
}

QString SchedulerDescriptor::formatTestCoverageWarning() const
{
    if (testCoverage == Real)
        return {};
    return (testCoverage == CapturedOutput
                ? tr("%1 is tested on captured output and stand-ins, not on a real cluster.")
                : tr("%1 is tested only on stand-ins, not on a real cluster."))
        .arg(title);
}

} // namespace bd
