#pragma once

#include "backend/schedulers/descriptor.h"

namespace bd {

SchedulerDescriptor makeSlurmDescriptor();

} // namespace bd
