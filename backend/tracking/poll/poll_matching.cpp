#include "backend/tracking/poll/poll_matching.h"

#include "backend/formats/row_matching.h"
#include "backend/tracking/rules/partial_listing.h"

#include <ranges>

namespace bd {
namespace {

// Treats a job that only history shows as if the queue still listed it.
void addRecentlyEndedRows(PollState& poll, const QHash<QStringView, const JobRef*>& activeJobs)
{
    if (poll.recent.ended.empty())
        return;
    QSet<QString> trackedIds;
    for (const PollEntry& entry : poll.entries)
        trackedIds << entry.job.status.id << entry.job.token;
    for (const JobStatus& row : poll.queue)
        trackedIds << row.id;
    trackedIds.remove({});
    // A requeued job has a row for each run; only the last applies.
    for (const JobStatus& row : poll.recent.ended | std::views::reverse) {
        if (isTerminalState(row.state) && !activeJobs.contains(row.id) && !trackedIds.contains(row.id) &&
            !trackedIds.contains(getRowToken(row)) && !jobDirectory::isTestDirectory(row.workdir))
            poll.queue.push_back(row);
        trackedIds << row.id;
    }
}

// For a job that was not active when the poll began.
bool hasNewObservation(const PollState& poll, const PollEntry& entry)
{
    const JobStatus& status = entry.job.status;
    if (entry.job.isNewlyDiscovered())
        return entry.inQueue || !status.id.isEmpty();
    if (entry.job.destroyedAt != 0 && entry.inQueue && isRowOf(entry.job, *entry.inQueue) &&
        isTerminalState(entry.inQueue->state))
        return false;
    if (!entry.inQueue || entry.job.site != poll.site.key || status.state == State::Submitting)
        return false;
    // Slurm lists some jobs that it rejected, with less detail than its rejection message had.
    if (status.state == State::Failed && status.id.isEmpty() && isTerminalState(entry.inQueue->state) &&
        entry.inQueue->started == 0)
        return false;
    const bool sameEnd =
        isTerminalState(status.state) && isTerminalState(entry.inQueue->state) && !status.id.isEmpty() &&
        (entry.inQueue->submitted <= status.submitted || entry.inQueue->ended <= status.ended);
    return !sameEnd;
}

} // namespace

// Most rows equal the stored status, and need no further processing.
void addExternalJobs(PollState& poll, const JobList& activeJobs)
{
    QHash<QStringView, const JobRef*> unseen;
    unseen.reserve(qsizetype(activeJobs.size()));
    for (const JobRef& job : activeJobs)
        unseen.insert(job->status.id, &job);
    addRecentlyEndedRows(poll, unseen);
    std::erase_if(poll.queue, [&](const JobStatus& row) {
        const auto known = unseen.constFind(row.id);
        const bool isUnchanged = known != unseen.constEnd() && (**known)->status == row &&
                                 (**known)->missingSince == 0 && !row.isArray();
        if (isUnchanged) {
            poll.report.add(***known);
            unseen.erase(known);
        }
        return isUnchanged;
    });
    for (const JobRef* job : std::as_const(unseen))
        poll.entries.push_back({*job, **job});
}

// Reads the store again, to include jobs that were submitted during the queue query.
Result<> claimRows(PollState& poll)
{
    return poll.backend.jobs.findActiveJobs(poll.site.key, JobOrigin::Managed)
        .transform([&](JobStore::Jobs activeJobs) {
            for (const PollEntry& entry : poll.entries)
                activeJobs.list.push_back(std::make_shared<const Job>(entry.job));
            claimRowsById(poll.queue, activeJobs.list, poll.capabilities.namesJobs);
        });
}

Result<> matchRows(PollState& poll)
{
    QHash<QString, size_t> managedIndexByToken;
    QHash<QString, size_t> externalIndexById;
    QHash<QString, size_t> scriptIndexById; // by id
    const auto addToIndex = [&](size_t index) {
        const Job& job = poll.entries[index].job;
        if (job.isNativeScript &&
            (!scriptIndexById.contains(job.status.id) || !isTerminalState(job.status.state)))
            scriptIndexById[job.status.id] = index;
        (job.isManaged() ? managedIndexByToken[job.token] : externalIndexById[job.status.id]) = index;
    };
    for (size_t index = 0; index < poll.entries.size(); ++index)
        addToIndex(index);

    QStringList ids;
    QMap<QString, QString> directories; // by token, of jobs that are not active in the store
    for (const JobStatus& row : poll.queue) {
        if (externalIndexById.contains(row.id))
            continue;
        ids << row.id;
        directories[getRowToken(row)] = getRowDirectory(row);
    }
    for (const QString& directory : poll.recent.directories)
        directories[jobDirectory::extractToken(directory)] = directory;
    directories.removeIf([&](const auto& entry) {
        return entry.key().isEmpty() || managedIndexByToken.contains(entry.key());
    });
    const auto stored = ids.isEmpty() && directories.isEmpty()
                            ? JobStore::Jobs()
                            : poll.backend.jobs.findByIdsOrTokens(poll.site.key, ids, directories.keys());
    if (!stored)
        return fail(stored);
    const size_t activeCount = poll.entries.size();
    for (const JobRef& job : stored->list) {
        // A job script may match by its id as well as by its token.
        if (job->isNativeScript && managedIndexByToken.contains(job->token))
            continue;
        poll.entries.push_back({job, *job});
        addToIndex(poll.entries.size() - 1);
        directories.remove(job->isManaged() ? job->token : jobDirectory::extractToken(job->status.workdir));
    }
    const auto discoveredJobs =
        readJobDirectories(poll.backend, poll.site, directories.values(), poll.context);
    if (!discoveredJobs)
        return fail(discoveredJobs);
    for (const Job& job : *discoveredJobs) {
        poll.entries.push_back({nullptr, job});
        addToIndex(poll.entries.size() - 1);
    }

    poll.entries.reserve(poll.entries.size() + size_t(ids.size()));
    for (const JobStatus& row : poll.queue) {
        const auto owner = managedIndexByToken.constFind(getRowToken(row));
        if (owner != managedIndexByToken.constEnd() && isRowOf(poll.entries[*owner].job, row))
            poll.entries[*owner].inQueue = &row;
        else if (const auto script = scriptIndexById.constFind(row.id);
                 script != scriptIndexById.constEnd() && isRowOf(poll.entries[*script].job, row))
            poll.entries[*script].inQueue = &row;
        else if (const auto known = externalIndexById.constFind(row.id);
                 known != externalIndexById.constEnd())
            poll.entries[*known].inQueue = &row;
        else if (!poll.unconfirmedScriptNames.contains(row.name))
            poll.entries.push_back({{}, {.site = poll.site.key, .profile = poll.site.settings.name}, &row});
    }
    poll.entries.erase(
        std::remove_if(poll.entries.begin() + qsizetype(activeCount), poll.entries.end(),
                       [&](const PollEntry& entry) { return !hasNewObservation(poll, entry); }),
        poll.entries.end());
    return {};
}

} // namespace bd
