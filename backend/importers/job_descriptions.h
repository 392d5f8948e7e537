#pragma once

#include "backend/importers/draft.h"

// Importers for schedulers that use a job description file instead of a script with directives.
namespace bd {

std::vector<Draft> importCondorSubmitFile(const QString& text, const QString& name);

bool isHpcPackJob(const QString& text);
[[nodiscard]] Result<std::vector<Draft>> importHpcPackJob(const QString& text, const QString& name);

} // namespace bd
