#pragma once

#include "backend/remote/attachments.h"
#include "backend/remote/remote_shell.h"

#include <functional>

namespace bd {

// Sends the attachments as one archive to the command that `shell` has begun, and returns that command's
// reply. The last entry is the manifest, which is left out if a file changes during the upload.
[[nodiscard]] Result<Reply> sendAttachments(RemoteShell& shell, const std::vector<Attachment>& attachments,
                                            const std::function<void(qint64, qint64)>& progress);

} // namespace bd
