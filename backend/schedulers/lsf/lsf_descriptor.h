#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd::lsf {

SchedulerDescriptor makeDescriptor();

} // namespace bd::lsf
