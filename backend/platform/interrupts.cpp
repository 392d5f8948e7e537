#include "backend/platform/interrupts.h"

#include "backend/platform/io.h"

#include <array>
#include <atomic>
#include <csignal>

namespace bd {
namespace {

std::atomic_bool hasReceivedSignal = false;

const Waker& getSignalWaker()
{
    static const Waker waker;
    return waker;
}

} // namespace

InterruptHandler::InterruptHandler()
    : m_listener([this, descriptor = getSignalWaker().fd()](const std::stop_token& stop) {
          std::array descriptors{pollfd{descriptor, POLLIN, 0}};
          if (waitFor(descriptors, Deadline::max(), stop) == WaitResult::Ready)
              m_stopSource.request_stop();
      })
{
    struct sigaction action {};
    action.sa_handler = [](int) {
        hasReceivedSignal = true;
        getSignalWaker().wake();
    };
    action.sa_flags = SA_RESETHAND;
    for (const int signalNumber : {SIGINT, SIGTERM, SIGHUP}) {
        // Keep SIGHUP ignored under nohup.
        if (signalNumber != SIGHUP || std::signal(signalNumber, SIG_IGN) != SIG_IGN)
            ::sigaction(signalNumber, &action, nullptr);
    }
}

bool InterruptHandler::wasInterrupted()
{
    return hasReceivedSignal;
}

} // namespace bd
