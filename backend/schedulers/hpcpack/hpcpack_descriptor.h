#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd::hpcpack {

SchedulerDescriptor makeDescriptor();

} // namespace bd::hpcpack
