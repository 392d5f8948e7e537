#pragma once

#include "child.h"
#include "message_transport.h"

namespace runner {

// Runs the work of the job in `directory`, and then tells the workers to quit. If `idleSeconds` is positive,
// that job is an open pool, which runs the jobs listed in its inbox. `hosts` has each worker's host name.
void runCoordinator(MessageTransport& transport, const Strings& hosts, const std::string& directory,
                    int idleSeconds, const Environment& environment);

} // namespace runner
