#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd::generic {

// Returns the template `text` as shell text, with its placeholders replaced by the shell-quoted `values`. An
// argument with an empty placeholder is omitted, and so is an option whose value it is.
QString expandTemplate(const QString& text, const QHash<QString, QString>& values);

// Parses `reply`: a line with the user name, then the output of the list command. Omits other users' jobs
// unless `includeAllUsers` is set.
[[nodiscard]] Result<Listing> parseList(const Reply& reply, const SchedulerTemplates& templates,
                                        bool includeAllUsers);

} // namespace bd::generic
