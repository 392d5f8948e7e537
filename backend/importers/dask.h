#pragma once

#include "backend/importers/draft.h"
#include "core/yaml_entries.h"

namespace bd {

bool isDaskJobqueue(const YamlEntry& root);
// Returns a draft for each scheduler that `root` configures. Fails if it has only Dask's defaults.
[[nodiscard]] Result<std::vector<Draft>> importDask(const YamlEntry& root);

} // namespace bd
