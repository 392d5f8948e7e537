#include "backend/platform/memory.h"

#include <cstdint>
#include <malloc.h>
#include <sys/mman.h>

namespace bd {

void preferReleasingMemory()
{
    ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

void preferFewerAllocationCalls()
{
    ::mallopt(M_TOP_PAD, 16 << 20);
}

void trimHeap()
{
    ::malloc_trim(0);
}

void adviseHugePages(std::span<char> buffer)
{
    constexpr size_t hugePageSize = size_t(2) << 20;
    if (const size_t skipped = 2 * hugePageSize - uintptr_t(buffer.data()) % hugePageSize;
        buffer.size() > skipped)
        ::madvise(buffer.data() + skipped, buffer.size() - skipped, MADV_HUGEPAGE);
}

} // namespace bd
