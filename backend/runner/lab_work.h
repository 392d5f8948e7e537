#pragma once

#include "message_transport.h"
#include "work_description.h"

// The two modes in which a lab runs.
namespace runner {

// Runs the driver's calls as worker `number` of `count`, until the coordinator cancels the work. Throws if
// the interpreter exits.
void runLabWorker(MessageTransport& transport, int number, int count, const WorkDescription& work,
                  const Environment& environment);

// Runs `command` once, as lab `number` of a parallel job with `count` ranks. Returns 0 when all ranks have
// succeeded, or this rank's exit code if it fails. Throws Stopped if another lab fails or a stop is
// requested.
int runLabRank(MessageTransport& transport, int number, int count, const Strings& command);

} // namespace runner
