#pragma once

#include "backend/remote/archive_stream.h"
#include "backend/store/backend.h"

namespace bd {

// Runs `command` on the site of `job`, and passes each entry of the archive that it prints to `handleEntry`.
// Fails if the job has no directory.
[[nodiscard]] Result<Reply> receiveJobArchive(Backend& backend, const Job& job, const Command& command,
                                              const OperationContext& context,
                                              const std::function<Result<>(ArchiveStream&)>& handleEntry);

} // namespace bd
