#include "backend/launch/rerun/rerun.h"

#include "backend/formats/job_directory.h"
#include "backend/formats/job_file.h"
#include "backend/launch/prepare.h"
#include "backend/launch/rerun/input_changes.h"
#include "backend/profiles/fields.h"
#include "backend/results/journal_reading.h"
#include "backend/results/logs.h"
#include "backend/results/run_intervals.h"
#include "backend/tracking/poll/poll.h"
#include "backend/tracking/pool_lookup.h"
#include "core/logging.h"

namespace bd {
namespace {

// Returns nullopt if the job's directory no longer exists.
Result<std::optional<EarlierRun>> readEarlierRun(Backend& backend, const Site& site, const Job& job,
                                                 const OperationContext& context)
{
    const QString controlDirectory = jobDirectory::getControlDirectory(job);
    std::vector<LogRequest> requests{{controlDirectory + "/job.json", 0, 1}};
    for (const QString& name :
         {jobDirectory::getInternalPath(jobDirectory::inputsFile),
          jobDirectory::getInternalPath(jobDirectory::userScriptFile),
          job.directoryFormat == 1 ? ".inputs" : jobDirectory::getInternalPath("manifest"),
          jobDirectory::getInternalPath("restore")})
        requests.push_back({job.directory + '/' + name, 0, RemoteShell::replyLimit});
    return readLogs(backend, site, requests, context).transform([&](const std::vector<LogChunk>& files) {
        EarlierRun earlier{job.label(), controlDirectory, TaskList::decode(files[1].bytes), files[2].bytes,
                           job.directoryFormat == 1 ? parseFormat1Inputs(files[3].bytes)
                                                    : parseManifest(files[3].bytes + files[4].bytes)};
        earlier.hasArrayIndices = !job.arrayIndices.isEmpty();
        return files[0].exists ? std::optional(std::move(earlier)) : std::nullopt;
    });
}

Result<> addEarlierResults(Backend& backend, const Site& site, const Job& job, const JobRequest& request,
                           EarlierRun& earlier, const OperationContext& context)
{
    earlier.runIntervals = encodeRunIntervals(getRunIntervals(job, backend.now()));
    return readTaskTable(backend, job, context)
        .and_then([&](TaskTable table) {
            table.setJobState(job.status.state == State::Finished ? State::Finished : State::Failed);
            earlier.done = std::move(table);
            return findTasksWithNewerInput(backend, site, job, request, earlier, context);
        })
        .transform([&](const QSet<int>& tasks) { earlier.tasksWithNewerInput = tasks; });
}

// Returns whether the scheduler failed the job, for example for memory, although no task failed.
bool hasUnattributedFailure(const Job& job)
{
    return job.hasTasks() && job.status.state == State::Failed &&
           job.status.array.finished >= job.status.array.total;
}

// Changes `request` to start a new pool with the settings of the closed `pool`.
void detachFromClosedPool(JobRequest& request, const Job& pooledJob, const Job& pool)
{
    const JobRequest poolRequest = getValueOr(parseStoredRequest(pool));
    const bool isOneCommand = request.function.isEmpty() && (request.each + request.range).isEmpty() &&
                              request.parameters.isEmpty();
    request.on.clear();
    request.pool = isOneCommand ? QString() : QString::number(pooledJob.ranks);
    request.nodes = isOneCommand ? QString() : poolRequest.nodes;
    for (const auto& [key, values] : poolRequest.fieldOverrides.asKeyValueRange())
        request.fieldOverrides[key] = findField(key)->isList() ? values + request.fieldOverrides.value(key)
                                                               : request.fieldOverrides.value(key, values);
}

} // namespace

Result<Submission> rerunJob(Backend& backend, const Job& stored, bool failedOnly,
                            const OperationContext& context, const QMap<QString, QStringList>& overrides)
{
    auto request = parseStoredRequest(stored);
    const auto site = request.and_then([&](const JobRequest&) { return backend.findSite(stored); });
    const auto profile = site.and_then([&](const Site&) { return backend.profiles.load(stored.profile); });
    const auto job = profile.and_then([&](const Profile&) { return refreshJob(backend, stored, context); });
    if (!job)
        return fail(job);
    const bool isSameCluster = Site::of(*profile).key == job->site && !job->directory.isEmpty();
    if (failedOnly && isActive(job->status.state))
        return fail(Error::BadInput, tr("%1 has not ended yet.").arg(job->label()),
                    tr("Wait for it, or cancel it."));
    if (failedOnly && job->status.state == State::Finished && !job->hasTasks())
        return fail(Error::BadInput, tr("%1 finished, so there is nothing to rerun.").arg(job->label()));
    if (failedOnly && !isSameCluster && job->status.array.finished > 0)
        return fail(Error::BadInput,
                    tr("The profile %1 no longer points to the cluster that has the results of %2.")
                        .arg(profile->name, job->label()),
                    tr("Rerun all its tasks."));

    RemoteLookupResults lookups;
    if (isSameCluster) {
        const auto earlier = readEarlierRun(backend, *site, *job, context);
        if (!earlier)
            return fail(earlier);
        lookups.earlier = *earlier;
    }
    if (failedOnly && lookups.earlier && !hasUnattributedFailure(*job)) {
        if (auto added = addEarlierResults(backend, *site, *job, *request, *lookups.earlier, context); !added)
            return fail(added);
    }
    if (const JobRef pool = job->runsOnPool() ? findParentPool(backend.jobs, *job) : nullptr) {
        request->on = pool->label();
        if (pool->directoryFormat != currentDirectoryFormat ||
            !acceptsJobs(getValueOr(refreshJob(backend, *pool, context), *pool)))
            detachFromClosedPool(*request, *job, *pool);
    }
    request->fieldOverrides.insert(overrides);
    request->after.clear();
    request->afterAny.clear();
    request->hold = false;
    return prepareJob(backend, *profile, *request, context, lookups).and_then([&](const JobSpec& spec) {
        return submitJob(backend, spec, context);
    });
}

} // namespace bd
