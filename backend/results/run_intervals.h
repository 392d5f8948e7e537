#pragma once

#include "backend/store/backend.h"

// Nothing records which files a job writes outside its own directory, so they are selected by time.
namespace bd {

// Times are in seconds since the epoch, with a margin for clock skew.
struct RunInterval {
    QString token;
    qint64 from = 0;
    qint64 to = 0;

    [[nodiscard]] bool contains(qint64 time) const { return time >= from && time <= to; }
};
using RunIntervals = std::vector<RunInterval>;

// Returns the intervals of the jobs that `job` continues, followed by its own, from its first attempt to its
// end.
RunIntervals getRunIntervals(const Job& job, qint64 now);
// Encodes `intervals` for Job::previousRuns.
QString encodeRunIntervals(const RunIntervals& intervals);

// Another job that ran at the same time, and whose working directory overlaps this job's.
struct ConcurrentJob {
    QString label;
    QByteArray prefix; // of the names that it may have written, relative to this job's working directory
    RunInterval interval;
};
[[nodiscard]] Result<std::vector<ConcurrentJob>>
findConcurrentJobs(Backend& backend, const Site& site, const Job& job, const OperationContext& context);

} // namespace bd
