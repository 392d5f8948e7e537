#include "backend/tracking/poll/poll.h"

#include "backend/tracking/poll/journal_reader.h"
#include "backend/tracking/rules/pooled_job_state.h"

namespace bd {

QSet<qint64> selectDormantJobs(const Site& site, const JobList& jobs)
{
    constexpr qsizetype watchedCountPerEnd = 8;
    const Capabilities capabilities = site.getCapabilities();
    if (!capabilities.showsTokens || capabilities.listDelay.count() > 0)
        return {};
    QList<qint64> queued;
    QSet<qint64> dormant;
    for (const JobRef& job : jobs) {
        if (job->runsOnPool() || job->firstStarted > 0 || job->status.started > 0)
            continue;
        if (job->status.state == State::Queued)
            queued << job->key;
        else if (job->status.state == State::Held)
            dormant << job->key;
    }
    std::ranges::sort(queued);
    for (qsizetype index = watchedCountPerEnd; index + watchedCountPerEnd < queued.size(); ++index)
        dormant << queued[index];
    return dormant.size() > watchedCountPerEnd ? dormant : QSet<qint64>();
}

Result<PollReport> pollRecords(Backend& backend, const Site& site, const OperationContext& context)
{
    auto activeJobs = backend.jobs.findActiveJobs(site.key, JobOrigin::Managed);
    if (!activeJobs || activeJobs->list.empty())
        return activeJobs.transform([](const JobStore::Jobs&) { return PollReport(); });
    const QSet<qint64> dormant = selectDormantJobs(site, activeJobs->list);
    std::erase_if(activeJobs->list, [&](const JobRef& job) { return dormant.contains(job->key); });
    std::vector<Job> jobs;
    std::ranges::transform(activeJobs->list, std::back_inserter(jobs),
                           [](const JobRef& job) { return *job; });
    QHash<QString, jobDirectory::JobEventLog> records;
    CommandBatch batch;
    JournalReader journals;
    batch.add(jobDirectory::buildEventLogsCommand(activeJobs->list),
              [&](const Reply& reply) { records = jobDirectory::parseEventLogs(reply); });
    for (Job& job : jobs) {
        if (!job.status.id.isEmpty())
            journals.add(batch, job);
    }
    if (auto result = batch.run(backend.connections, site.settings.connection, context).and_then([&] {
            return journals.readRemaining(backend, site, context);
        });
        !result)
        return fail(result);

    PollReport report{.hasActiveManagedJobs = !dormant.isEmpty()};
    std::vector<Job> changed;
    for (auto stored = activeJobs->list.begin(); Job & job : jobs) {
        const jobDirectory::JobEventLog record = records.value(job.token);
        if (job.runsOnPool() && !job.status.id.isEmpty() && hasEndedIndependently(job, record))
            reconcilePooledJob(job, nullptr, record, backend.now());
        else
            applyJobRecord(job, record);
        report.add(job);
        if (job != **stored++) {
            report.hasChanges |= job.status.state == State::Finishing;
            changed.push_back(job);
        }
    }
    return changed.empty() ? report
                           : backend.jobs.save(site, changed, {activeJobs->revision}).transform([&](bool) {
                                 return report;
                             });
}

} // namespace bd
