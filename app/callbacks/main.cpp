// Runs the callbacks that are due. It is a separate process, so that neither the window nor bdeck waits for a
// callback, and none is interrupted when they exit.
#include "backend/tracking/callbacks.h"
#include "core/logging.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug could throw, and should then end the program.
int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    if (argc != 2)
        return 2;
    const bd::JobStore store(QCoreApplication::arguments().last());
    bd::startLogging(store.directory(), false);
    bd::runCallbacks(store);
}
