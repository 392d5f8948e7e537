#pragma once

#include "child.h"
#include "message_transport.h"

namespace runner {

// Thrown when the scheduler or the MPI launcher has signalled this process to stop.
struct Stopped {};

// After a stop signal, notifies the coordinator and throws Stopped. The coordinator may not have been
// signalled yet, and must not trust later results.
void throwIfStopRequested(MessageTransport& transport);

// Runs the work of successive jobs, until the coordinator sends "quit".
void runWorker(MessageTransport& transport, const Environment& environment);

} // namespace runner
