#pragma once

#include "backend/store/backend.h"

namespace bd {

// One command of a generic scheduler, with its output and the parsed result.
struct TemplateCheckStep {
    QString title;
    QString command;
    QString output;
    QString parsed;
    bool hasPassed = true;
};

// Runs the list command of `profile`. With `withJob`, also submits a job that sleeps, checks that it is
// listed, cancels it and removes its directory. Fails with BadInput if a required command is empty.
[[nodiscard]] Result<std::vector<TemplateCheckStep>>
checkTemplates(Backend& backend, const Profile& profile, bool withJob, const OperationContext& context);

} // namespace bd
