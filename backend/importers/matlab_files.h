#pragma once

#include "backend/importers/draft.h"

namespace bd {

// These import the three formats of MATLAB cluster profiles: .mlsettings, .settings and a discovery .conf.
[[nodiscard]] Result<std::vector<Draft>> importMatlabArchive(const QByteArray& zip);
[[nodiscard]] Result<std::vector<Draft>> importMatlabXml(const QString& text);
[[nodiscard]] Result<std::vector<Draft>> importMatlabConf(const QString& text, const QString& name);

} // namespace bd
