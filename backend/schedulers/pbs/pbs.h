#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

// PBS Pro and Torque share their commands and most of their syntax. PBS Pro includes OpenPBS.
std::shared_ptr<const Scheduler> makePbsPro();
std::shared_ptr<const Scheduler> makeTorque();

} // namespace bd
