#include "backend/launch/prepare.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/execution/runner_source.h"
#include "backend/launch/job_setup.h"
#include "backend/launch/payload/native_script.h"
#include "backend/launch/payload/octave_staging.h"
#include "backend/remote/command_batch.h"
#include "backend/schedulers/limits.h"
#include "backend/tracking/poll/poll.h"
#include "backend/tracking/pool_lookup.h"
#include "core/logging.h"
#include "core/yaml_entries.h"

#include <QSet>

namespace bd {
namespace {

Result<> lookUpRemoteFiles(Backend& backend, const JobSpec& spec, RemoteLookupResults& lookups,
                           const OperationContext& context)
{
    CommandBatch batch;
    for (const QString& path : QSet(spec.unresolvedRemotePaths.begin(), spec.unresolvedRemotePaths.end())) {
        batch.add({{remotePath(path), QString::number(yamlSizeLimit + 1)},
                   R"([ -f "$1" ] && [ -r "$1" ] && printf '%s\0' "$1" && head -c "$2" "$1")"},
                  [&lookups, path](const Reply& reply) {
                      const qsizetype end = std::max<qsizetype>(reply.out.indexOf('\0'), 0);
                      lookups.files[path] = {QString::fromUtf8(reply.out.left(end)), reply.out.mid(end + 1)};
                  });
    }
    return batch.run(backend.connections, spec.allocation.settings.connection, context);
}

Result<Job> findDependency(Backend& backend, const Site& site, const QString& reference)
{
    return backend.jobs.findByReference(reference, site.key)
        .and_then([&](const std::optional<Job>& job) -> Result<Job> {
            if (!job)
                return fail(Error::BadInput, tr("There is no job “%1” to wait for.").arg(reference));
            if (job->runsOnPool() && isActive(job->status.state))
                return fail(
                    Error::BadInput,
                    tr("%1 runs on an open pool, so it cannot be a scheduler dependency.").arg(reference));
            if (job->status.state == State::Draft || job->status.state == State::Unknown ||
                (isActive(job->status.state) && job->status.id.isEmpty()))
                return fail(
                    Error::BadInput,
                    tr("%1 cannot be a dependency: it is %2.").arg(reference, stateName(job->status.state)));
            if (isActive(job->status.state) && job->site != site.key)
                return fail(Error::BadInput, tr("%1 is on %2, but a dependency must be on the same cluster.")
                                                 .arg(reference, job->profile));
            return *job;
        });
}

// If the scheduler does not cancel a job whose dependency failed, the job itself checks the dependency's
// event log.
Result<> addDependency(JobSpec& spec, const Job& job, bool needsSuccess)
{
    const Capabilities::DependencySupport dependencySupport =
        getProfileCapabilities(spec.allocation.settings).dependencySupport;
    if (needsSuccess && job.isManaged() && dependencySupport != Capabilities::AfterOkOrCancel) {
        spec.addInternalFile("after.sh");
        spec.dependencyArguments << buildPathWord(jobDirectory::getControlDirectory(job))
                                 << QString::number(job.hasTasks() ? job.status.array.total : 0);
        needsSuccess = false;
    }
    if (needsSuccess && dependencySupport == Capabilities::AfterAny)
        return fail(
            Error::BadInput,
            tr("%1 was not submitted with Batchdeck, so this scheduler cannot check whether it succeeded.")
                .arg(job.label()),
            tr("Use --after-any."));
    (needsSuccess ? spec.allocation.after : spec.allocation.afterAny) << job.status.id;
    return {};
}

// Converts job references into scheduler IDs. An ended job is omitted, since the scheduler may no longer know
// its ID.
Result<> resolveDependencies(Backend& backend, JobSpec& spec, const OperationContext& context)
{
    Allocation& allocation = spec.allocation;
    if (allocation.after.isEmpty() && allocation.afterAny.isEmpty())
        return {};
    const Site site = Site::of(allocation.settings);
    if (auto polled = pollSite(backend, site, {.recheck = true}, context); !polled)
        return fail(polled);
    const qsizetype afterCount = allocation.after.size();
    const QStringList references =
        std::exchange(allocation.after, {}) + std::exchange(allocation.afterAny, {});
    for (qsizetype index = 0; index < references.size(); ++index) {
        const auto result = findDependency(backend, site, references[index]).and_then([&](const Job& job) {
            if (index < afterCount && !isActive(job.status.state) && job.status.state != State::Finished)
                spec.cancelReason =
                    tr("Cancelled because its dependency %1 did not succeed").arg(job.label());
            return isActive(job.status.state) ? addDependency(spec, job, index < afterCount) : Result<>();
        });
        if (!result)
            return result;
    }
    return {};
}

Result<> packTasks(Backend& backend, JobSpec& spec, int maxElements, const Queue* queue,
                   const OperationContext& context)
{
    Allocation& allocation = spec.allocation;
    const int tasksPerElement = (allocation.elements + maxElements - 1) / maxElements;
    if (tasksPerElement == 1)
        return {};
    allocation.elements = (allocation.elements + tasksPerElement - 1) / tasksPerElement;
    QString note = maxElements == 1 ? tr("Arrays are unavailable, so one job runs the tasks sequentially.")
                                    : tr("The site allows at most %L1 tasks in an array, so each element "
                                         "runs up to %L2 sequentially.")
                                          .arg(maxElements)
                                          .arg(tasksPerElement);
    if (const auto limit = spec.effectiveSettings.job.timeLimit;
        limit && getProfileCapabilities(allocation.settings).limitsTime) {
        const auto query =
            getScheduler(allocation.settings.scheduler.type).buildMaxTimeLimitQuery(allocation);
        const Result<int> siteLimit =
            query ? backend.runQuery(Site::of(allocation.settings), *query, context) : 0;
        if (!siteLimit)
            return fail(siteLimit);
        const Seconds requiredTime = *limit * tasksPerElement;
        // Tasks usually end well before their limit, so the queue's limit only caps the element's. A QOS
        // limit is usually too short for that, and is an error.
        if (*siteLimit > 0 && requiredTime > Seconds(*siteLimit))
            return fail(Error::BadInput,
                        tr("The site currently allows you at most %L1 jobs of %2 each, but %L3 tasks of %4 "
                           "need %5 per job.")
                            .arg(maxElements)
                            .arg(formatDuration(Seconds(*siteLimit)))
                            .arg(spec.countTasksToRun())
                            .arg(formatDuration(*limit), formatDuration(requiredTime)),
                        tr("Give each task a shorter time limit, submit fewer tasks at once, or run them in "
                           "a pool."));
        // The timeout keeps one task from using the time of the following tasks.
        auto& timeout = allocation.settings.task.timeout;
        timeout = std::min(timeout.value_or(*limit), *limit);
        allocation.packedTimeLimit = queue && queue->timeLimit > 0
                                         ? std::min(requiredTime, std::max(Seconds(queue->timeLimit), *limit))
                                         : requiredTime;
        note += ' ' + tr("Its time limit is %1.").arg(formatDuration(*allocation.packedTimeLimit));
    }
    spec.notes << note;
    return {};
}

Result<> fitToCluster(Backend& backend, JobSpec& spec, const OperationContext& context)
{
    const Profile& effectiveSettings = spec.effectiveSettings;
    Allocation& allocation = spec.allocation;
    const Scheduler& scheduler = getScheduler(effectiveSettings.scheduler.type);
    const auto arrayLimit =
        allocation.elements > 1 && (!spec.getNativeScript() || spec.arrayIndices.isEmpty())
            ? scheduler.buildArrayLimitQuery(allocation)
            : std::nullopt;
    const bool hasLimits =
        !scheduler.descriptor.runsOnHost &&
        (effectiveSettings.job.timeLimit || effectiveSettings.task.memory ||
         effectiveSettings.task.cpus > 1 || effectiveSettings.task.gpus != "0" || allocation.ranks > 1);
    if (!hasLimits && !arrayLimit && spec.minRanks == allocation.ranks)
        return {};
    Result<ClusterInfo> clusterInfoResult;
    Result<int> maxElements = allocation.elements;
    CommandBatch batch;
    batch.add(scheduler.buildClusterInfoQuery(effectiveSettings.scheduler), clusterInfoResult);
    if (arrayLimit)
        batch.add(*arrayLimit, maxElements);
    if (auto result = batch.run(backend.connections, effectiveSettings.connection, context); !result)
        return result;

    // A site may hide its nodes and still accept the job.
    const ClusterInfo clusterInfo = getValueOr(clusterInfoResult);
    const Queue* queue = clusterInfo.queues.size() == 1 ? &clusterInfo.queues.front()
                                                        : findSelectedQueue(effectiveSettings, clusterInfo);
    allocation.ranks = std::clamp(
        countIdleCpus(clusterInfo, queue) / effectiveSettings.task.cpus.value_or(1) - allocation.coordinators,
        spec.minRanks, allocation.ranks);
    for (const FieldProblem& problem :
         checkQueueLimits(effectiveSettings, clusterInfo, allocation.processes())) {
        if (problem.key != "job.queue")
            spec.notes << tr("%1 The job may be rejected, or never start. %2")
                              .arg(problem.error.message, problem.error.hint);
    }
    if (maxElements && allocation.maxConcurrentElements > 0 &&
        !getProfileCapabilities(allocation.settings).throttlesArrays)
        maxElements = std::min(*maxElements, allocation.maxConcurrentElements);
    if (arrayLimit && maxElements == 0)
        return fail(Error::Failed,
                    tr("Your queue is full: you have reached the site’s limit on submitted jobs."),
                    tr("Resubmit when some of your jobs have ended."));
    return arrayLimit && maxElements ? packTasks(backend, spec, std::max(*maxElements, 1), queue, context)
                                     : Result<>();
}

Result<> resolveOpenPool(Backend& backend, JobSpec& spec, PooledExecution& execution,
                         const OperationContext& context)
{
    return findOpenPool(backend, execution.poolReference, context).and_then([&](const Job& pool) -> Result<> {
        if (!acceptsJobs(pool))
            return fail(
                Error::BadInput,
                tr("The pool %1 is not open: it is %2.").arg(pool.label(), stateName(pool.status.state)) +
                    (pool.status.reason.text.isEmpty() ? QString() : ' ' + pool.status.reason.text + '.'),
                tr("Open another with “bdeck pool open”."));
        if (pool.directoryFormat != currentDirectoryFormat)
            return fail(Error::BadInput,
                        tr("The pool %1 was opened by an earlier version of Batchdeck.").arg(pool.label()),
                        tr("Close it, and open another with “bdeck pool open”."));
        if (pool.site != Site::of(spec.allocation.settings).key)
            return fail(Error::BadInput, tr("The pool %1 is not on the cluster of the profile %2.")
                                             .arg(pool.label(), spec.request.profile));
        execution.pool = std::make_shared<const Job>(pool);
        spec.minRanks = spec.allocation.ranks = pool.ranks;
        return {};
    });
}

} // namespace

Result<JobSpec> buildJobSpecWithRemoteFiles(Backend& backend, const Profile& profile,
                                            const JobRequest& request, const OperationContext& context,
                                            RemoteLookupResults lookups)
{
    auto spec = buildJobSpec(profile, request, lookups);
    if (!spec || spec->unresolvedRemotePaths.isEmpty())
        return spec;
    return lookUpRemoteFiles(backend, *spec, lookups, context).and_then([&] {
        return buildJobSpec(profile, request, lookups);
    });
}

Result<JobSpec> prepareJob(Backend& backend, const Profile& profile, const JobRequest& request,
                           const OperationContext& context, RemoteLookupResults lookups)
{
    auto spec = buildJobSpecWithRemoteFiles(backend, profile, request, context, std::move(lookups));
    if (!spec)
        return spec;
    if (auto staged = stageUnattached(backend, *spec, context); !staged)
        return fail(staged);
    if (auto* pooled = spec->execution.getIf<PooledExecution>())
        return resolveOpenPool(backend, *spec, *pooled, context).transform([&] { return std::move(*spec); });
    return resolveDependencies(backend, *spec, context)
        .and_then([&] { return fitToCluster(backend, *spec, context); })
        .and_then([&] {
            return spec->execution->startsRunner()
                       ? installRunner(backend, spec->allocation.settings, context)
                       : Result<>();
        })
        .transform([&] {
            if (spec->getNativeScript())
                addSupervisorFiles(*spec);
            return std::move(*spec);
        });
}

} // namespace bd
