#pragma once

#include <stop_token>
#include <thread>

namespace bd {

// After construction, the first SIGINT, SIGTERM or SIGHUP requests a stop and interrupts a blocking read, so
// that the program can clean up. A second one terminates the program.
class InterruptHandler {
public:
    InterruptHandler();

    [[nodiscard]] std::stop_token getStopToken() const { return m_stopSource.get_token(); }
    // Unlike the token, this is true as soon as the signal has been handled.
    [[nodiscard]] static bool wasInterrupted();

private:
    std::stop_source m_stopSource;
    std::jthread m_listener;
};

} // namespace bd
