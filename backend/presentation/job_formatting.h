#pragma once

#include "backend/model/job.h"
#include "core/units.h"

// Formats job data for display in the window and in bdeck.
namespace bd {

// Returns text such as "0:41:00 of 2:00:00" or "waited 0:12:00".
QString formatElapsedTime(const JobStatus& status, qint64 now);
// Formats `timestamp` as local time, with the date unless it is the date of `now`.
QString formatTimestamp(qint64 timestamp, qint64 now);
QString formatJobCount(size_t count);
// Returns text such as "job3 (fit), job4 (mesh), only the records of 2 jobs submitted by hand".
QString formatJobNames(const JobList& jobs);
// Returns text such as "12 MiB of 200 MiB". `total` is 0 if it is unknown.
QString formatTransferProgress(qint64 done, qint64 total);
QString formatTaskCounts(const TaskCounts& tasks);
// Returns the job's status reason, or else a pool's status, an array's task counts or the job's nodes.
QString formatStatusReason(const Job& job, qint64 now);
// Returns the time until a running job reaches its time limit; nullopt if it is not running or has no limit.
std::optional<Seconds> getRemainingTime(const JobStatus& status, qint64 now);
// Returns a running pool's task rate and estimated remaining time, or an open pool's size and remaining time;
// empty for other jobs.
QString formatPoolStatus(const Job& job, qint64 now);
// Returns the time of `event` and its state or message, such as "14:02:11  running".
QString formatEvent(const JobEvent& event, qint64 now);

// Returns the job's details as (label, value) pairs, omitting empty values.
std::vector<std::pair<QString, QString>> buildJobSummary(const Job& job, bool stale, qint64 now);

} // namespace bd
