#pragma once

#include "backend/remote/dialect.h"

// The Dialect of Windows hosts. Its remote side is in resources/powershell.
namespace bd::powershell {

const Dialect& getDialect();

} // namespace bd::powershell
