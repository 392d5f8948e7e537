#pragma once

#include "backend/importers/draft.h"
#include "core/yaml_entries.h"

namespace bd {

// Whether `root` is an AiiDA computer's setup file or its transport configuration file.
bool isAiidaComputer(const YamlEntry& root);
// Converts `root`, read from `path`, to a draft. Also reads the companion file, if it is in the same
// directory under its conventional name. Fails if that file is invalid or neither is a setup file.
[[nodiscard]] Result<std::vector<Draft>> importAiida(const YamlEntry& root, const QString& path);

} // namespace bd
