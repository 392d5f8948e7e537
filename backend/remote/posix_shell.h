#pragma once

#include "backend/remote/dialect.h"

// The Dialect of POSIX shells.
namespace bd::posix {

// Returns the dialect, which starts a login bash with a command that is valid in sh, bash, zsh, tcsh and
// fish.
const Dialect& getDialect();

} // namespace bd::posix
