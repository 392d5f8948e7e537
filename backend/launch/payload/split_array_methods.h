#pragma once

#include "backend/launch/job_spec.h"

namespace bd {

// Adds a method of resources/labs/@batchdeck_split_array for each Octave function that would otherwise
// silently evaluate the wrapper object instead of the distributed array. Each method needs its own file.
void addSplitArrayMethods(JobSpec& spec);

} // namespace bd
