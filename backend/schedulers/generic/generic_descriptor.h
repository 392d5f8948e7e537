#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd::generic {

SchedulerDescriptor makeDescriptor();
SchedulerDescriptor makeSuppzDescriptor();

} // namespace bd::generic
