#pragma once

#include <algorithm>

namespace runner {

// Adapts a worker's chunk and slice sizes to its measured task times. A chunk is the tasks that the worker
// gets from the coordinator, and a slice is those that it passes to its interpreter in one request.
class ChunkSizer {
public:
    static constexpr double chunkSeconds = 0.1;
    // After this time, the rest of a chunk is requeued for the other workers.
    static constexpr double overrunSeconds = 2 * chunkSeconds;

    [[nodiscard]] int chunkSize() const { return m_chunkSize; }
    [[nodiscard]] int sliceSize() const { return m_sliceSize; }

    void recordChunkTime(int count, double seconds)
    {
        m_chunkSize = estimateTaskCount(chunkSeconds, count, seconds, std::min(16 * m_chunkSize, 1000000));
    }

    // A task that runs alone has its own log and time, so tasks share a slice only if they print nothing and
    // are short relative to the request overhead.
    void recordSliceTime(int count, double seconds, double functionSeconds, bool wasQuiet)
    {
        m_overheadSeconds = std::min(m_overheadSeconds, seconds - functionSeconds);
        const bool isTiny =
            wasQuiet && functionSeconds > 0 && functionSeconds < 10 * m_overheadSeconds * count;
        m_sliceSize = isTiny ? estimateTaskCount(chunkSeconds / 5, count, seconds,
                                                 std::min(16 * m_sliceSize, maxSliceSize))
                             : 1;
    }

private:
    static constexpr int maxSliceSize = 16000; // keeps a slice's values within the CPU cache

    static int estimateTaskCount(double targetSeconds, int count, double seconds, int maxCount)
    {
        return int(std::clamp(targetSeconds * count / std::max(seconds, 1e-6), 1.0, double(maxCount)));
    }

    int m_chunkSize = 1;
    int m_sliceSize = 1;
    double m_overheadSeconds = 0.001;
};

} // namespace runner
