#pragma once

#include "backend/remote/remote_executor.h"

namespace bd {

struct RemoteDirectory {
    QString path; // starts with ~ if it is in the home directory
    QStringList directories;
    QStringList files;
};
// Lists the first few thousand entries of `path`, except hidden ones. Fails if it cannot be opened.
[[nodiscard]] Result<RemoteDirectory> listRemoteDirectory(RemoteExecutor& connections,
                                                          const ConnectionSettings& settings,
                                                          const QString& path,
                                                          const OperationContext& context);

} // namespace bd
