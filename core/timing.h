#pragma once

#include <chrono>

namespace bd {

using Milliseconds = std::chrono::milliseconds;
using Seconds = std::chrono::seconds;
using Deadline = std::chrono::steady_clock::time_point;

inline Deadline steadyNow()
{
    return std::chrono::steady_clock::now();
}

inline Deadline makeDeadline(Milliseconds timeout)
{
    return steadyNow() + timeout;
}

inline Milliseconds getTimeSince(Deadline start)
{
    return std::chrono::duration_cast<Milliseconds>(steadyNow() - start);
}

} // namespace bd
