#pragma once

#include <QStringList>

namespace bd {

// Returns the host aliases in the SSH configuration file `path`; an empty path means ~/.ssh/config. ssh
// cannot list hosts, so this is the only function that parses such a file.
QStringList listSshAliases(const QString& path);

} // namespace bd
