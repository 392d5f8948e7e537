#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// Creates the Microsoft HPC Pack adapter. Its host side is resources/powershell/hpcpack.ps1.
std::shared_ptr<const Scheduler> makeHpcPack();

} // namespace bd
