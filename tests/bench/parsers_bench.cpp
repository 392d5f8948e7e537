#include "tests/bench/bench.h"
#include "tests/bench/running_program.h"
#include "tests/support/generated_listings.h"

#include <malloc.h>

namespace bd::test {
namespace {

// Returns the peak resident memory of `work`, above the process's current usage.
double measurePeakMebibytes(const Work& work)
{
    ::malloc_trim(0);
    QFile clearRefs("/proc/self/clear_refs");
    require(clearRefs.open(QIODevice::WriteOnly | QIODevice::Unbuffered) && clearRefs.write("5") == 1,
            "Resetting the peak");
    const double before = getResidentMebibytes(QCoreApplication::applicationPid());
    require(work(), "Parsing");
    return getResidentMebibytes(QCoreApplication::applicationPid(), "VmHWM") - before;
}

} // namespace

void benchParsers()
{
    printHeader("| Parser | 5,000 jobs | 50,000 jobs | Growth in time (linear: 10) | Growth in memory "
                "(linear: 10) |");
    for (const QString& type : getListingTypes()) {
        std::vector<Work> workloads;
        for (const size_t jobs : {5'000, 50'000})
            workloads.emplace_back([type, jobs, out = generateListing(type, int(jobs))] {
                return parseListing(type, out)->jobs.size() == jobs;
            });
        const std::vector<double> times = measureInterleaved(5, workloads);
        const std::array memory{measurePeakMebibytes(workloads[0]), measurePeakMebibytes(workloads[1])};
        std::printf("| `%s` | %.0f ms, %.1f MiB | %.0f ms, %.0f MiB | %.1f | %.1f |\n", qPrintable(type),
                    times[0], memory[0], times[1], memory[1], times[1] / times[0], memory[1] / memory[0]);
    }
}

} // namespace bd::test
