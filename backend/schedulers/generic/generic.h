#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// These create a scheduler defined by the profile's templates. SUPPZ is one with presets.
std::shared_ptr<const Scheduler> makeGeneric();
std::shared_ptr<const Scheduler> makeSuppz();

} // namespace bd
