#include "ui/jobs/job_list_snapshot.h"

namespace bd {
namespace {

JobListSnapshot::Group getStateGroup(State state)
{
    switch (state) {
    case State::Running:
    case State::Suspended:
    case State::Finishing:
        return JobListSnapshot::Running;
    case State::Submitting:
    case State::Queued:
    case State::Held:
        return JobListSnapshot::Queued;
    case State::Failed:
        return JobListSnapshot::Failed;
    case State::Finished:
        return JobListSnapshot::Finished;
    case State::Cancelled:
        return JobListSnapshot::Cancelled;
    default:
        return JobListSnapshot::All;
    }
}

JobList mergeChanges(const JobList& stored, JobList changes)
{
    const auto getSortKey = [](const JobRef& job) { return std::pair(job->key, -job->revision); };
    std::ranges::sort(changes, {}, getSortKey);
    JobList merged;
    merged.reserve(stored.size() + changes.size());
    std::ranges::merge(changes, stored, std::back_inserter(merged), {}, getSortKey, getSortKey);
    // The newest revision of each job sorts first and is kept.
    merged.erase(std::ranges::unique(merged, {}, &Job::key).begin(), merged.end());
    std::erase_if(merged, [](const JobRef& job) { return job->destroyedAt != 0; });
    return merged;
}

void addToTotals(JobListSnapshot::Totals& totals, const Job& job)
{
    const JobListSnapshot::Group group = getStateGroup(job.status.state);
    ++totals.jobs;
    totals.running += group == JobListSnapshot::Running ? 1 : 0;
    totals.queued += group == JobListSnapshot::Queued ? 1 : 0;
    if (group == JobListSnapshot::Running)
        totals.busyCpus[job.site] += job.status.cpus;
    if (job.isManaged() && isActive(job.status.state))
        ++totals.activeJobs[job.profile];
}

} // namespace

JobListSnapshot JobListSnapshot::applyRequest(const Request& request) const
{
    const Filter& filter = request.filter;
    JobListSnapshot snapshot{mergeChanges(stored, request.changes)};
    const auto addIfMatching = [&](const JobRef& job) {
        if ((!filter.site.isEmpty() && job->site != filter.site) || !matchesSearchText(*job, filter.text))
            return;
        const Group group = getStateGroup(job->status.state);
        ++snapshot.totals.countByGroup[All];
        snapshot.totals.countByGroup.at(group) += group == All ? 0 : 1;
        if (filter.group == All || filter.group == group)
            snapshot.rows.push_back(job);
    };
    for (const JobRef& job : snapshot.stored) {
        // An external job is no longer updated once its profile is deleted.
        if (job->isManaged() || request.sites.contains(job->site)) {
            addToTotals(snapshot.totals, *job);
            addIfMatching(job);
        }
    }
    for (const auto& others : request.ofOtherUsers)
        std::ranges::for_each(*others, addIfMatching);
    sortJobs(snapshot.rows, request.sortColumn, request.sortOrder, request.moment);

    snapshot.isRearranged = !std::ranges::equal(rows, snapshot.rows, {}, &Job::key, &Job::key);
    if (!snapshot.isRearranged || rows.empty())
        return snapshot;
    QHash<qint64, int> rowByKey;
    rowByKey.reserve(qsizetype(snapshot.rows.size()));
    for (int row = 0; const JobRef& job : snapshot.rows)
        rowByKey.insert(job->key, row++);
    for (const JobRef& job : rows)
        snapshot.movedTo.push_back(rowByKey.value(job->key, -1));
    return snapshot;
}

} // namespace bd
