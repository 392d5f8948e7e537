#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd::pbs {

SchedulerDescriptor makeDescriptor(bool isTorque);

} // namespace bd::pbs
