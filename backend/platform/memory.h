#pragma once

#include <span>

// Tuning of glibc's allocator and the kernel's paging.
namespace bd {

// Returns large buffers to the system when they are freed. For a process that runs for a long time.
void preferReleasingMemory();
// Grows the heap in large steps. For a process that exits soon.
void preferFewerAllocationCalls();
// Returns the heap's free pages to the system.
void trimHeap();
// Backs `buffer` with huge pages, except its first one, which is all that a small content touches.
void adviseHugePages(std::span<char> buffer);

} // namespace bd
