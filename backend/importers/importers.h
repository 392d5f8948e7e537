#pragma once

#include "backend/importers/draft.h"

// Imports profiles, and detects the format from the content: Batchdeck, MATLAB, dask-jobqueue, AiiDA or a job
// script.
namespace bd {

[[nodiscard]] Result<std::vector<Draft>> importFile(const QString& path);
// Imports `bytes`. `path` supplies the name of an unnamed profile, and may be empty.
[[nodiscard]] Result<std::vector<Draft>> importBytes(const QByteArray& bytes, const QString& path);

// Returns `draft` with its missing fields copied from `existing`, the profile that it will update.
Draft completeDraft(Draft draft, const Profile& existing);

} // namespace bd
