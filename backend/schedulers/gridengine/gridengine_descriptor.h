#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd::gridengine {

SchedulerDescriptor makeDescriptor();

} // namespace bd::gridengine
