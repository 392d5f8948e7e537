// The part of job_store.h that only reads.
#include "backend/profiles/profile_yaml.h"
#include "backend/store/job_rows.h"
#include "backend/store/job_store.h"

namespace bd {
namespace {

Result<JobStore::Jobs> commitWithRevision(Transaction& transaction, JobList jobs)
{
    const qint64 revision = transaction.number("SELECT revision FROM counters");
    return transaction.commit().transform([&] { return JobStore::Jobs{revision, std::move(jobs)}; });
}

std::optional<Job> getLastJob(const JobStore::Jobs& jobs)
{
    return jobs.list.empty() ? std::nullopt : std::optional(*jobs.list.back());
}

} // namespace

JobRef JobStore::loadJob(Transaction& transaction, Statement& rows) const
{
    const std::lock_guard lock(m_mutex);
    JobRef& cached = m_cache[rows.number(0)];
    if (!cached || cached->revision != rows.number(1))
        cached = std::make_shared<const Job>(jobRows::read(transaction, rows.number(0)));
    return cached;
}

template <typename... Values>
void JobStore::selectInto(JobList& jobs, Transaction& transaction, const std::string& where,
                          const Values&... values) const
{
    for (Statement& rows = transaction.query("SELECT key, revision FROM jobs WHERE " + where, values...);
         rows.next();)
        jobs.push_back(loadJob(transaction, rows));
}

template <typename... Values>
Result<JobStore::Jobs> JobStore::select(const std::string& where, const Values&... values) const
{
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    selectInto(jobs, transaction, where, values...);
    return commitWithRevision(transaction, std::move(jobs));
}

Result<JobStore::Jobs> JobStore::findChangedSince(qint64 revision) const
{
    return select("revision > ?", revision);
}

Result<JobStore::Jobs> JobStore::findRecentJobs(int maxCount, const QString& site,
                                                const QString& profile) const
{
    const std::string openCondition = '(' + jobRows::isActive() + " OR state = 'draft')";
    // The unary plus stops SQLite from choosing the index on `site`.
    const std::string filterCondition =
        " AND destroyed_at = 0 AND (coalesce(?1, '') = '' OR +site = ?1 OR number > 0 AND profile = ?2)";
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    selectInto(jobs, transaction,
               "NOT " + openCondition + filterCondition + " ORDER BY revision DESC, key DESC LIMIT ?3", site,
               profile, maxCount + 1);
    const bool hasOlder = std::ssize(jobs) > maxCount;
    jobs.resize(jobs.size() - size_t(hasOlder));
    selectInto(jobs, transaction, openCondition + filterCondition, site, profile);
    return commitWithRevision(transaction, std::move(jobs)).transform([&](Jobs found) {
        found.hasOlder = hasOlder;
        return found;
    });
}

Result<JobStore::Jobs> JobStore::findAllActiveJobs() const
{
    return select(jobRows::isActive());
}

Result<JobStore::Jobs> JobStore::findWorkingInJobDirectories() const
{
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    selectInto(jobs, transaction, "own_workdir GLOB '*/job[0-9]*-*' AND destroyed_at = 0");
    selectInto(jobs, transaction, jobRows::isActive() + " AND number = 0 AND workdir GLOB '*/job[0-9]*-*'");
    return commitWithRevision(transaction, std::move(jobs));
}

Result<JobStore::Jobs> JobStore::findRunningBetween(qint64 from, qint64 to) const
{
    return select("started > 0 AND min(started, coalesce(nullif(first_started, 0), started)) <= ? AND "
                  "(ended >= ? OR " +
                      jobRows::isActive() + " OR state = 'unknown' AND missing_since >= ?)",
                  to, from, from);
}

Result<JobStore::Jobs> JobStore::findEndedOnOtherSites(const QString& profile, const QString& site,
                                                       int maxCount) const
{
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    for (Statement& other = transaction.query("SELECT key FROM sites WHERE key <> ?", site); other.next();)
        selectInto(jobs, transaction, jobRows::getEndedJobCondition() + " ORDER BY key DESC LIMIT ?3",
                   profile, other.text(0), maxCount);
    return commitWithRevision(transaction, std::move(jobs));
}

Result<JobStore::Jobs> JobStore::findActiveJobs(const QString& site, JobOrigin origin,
                                                bool includeUnknown) const
{
    const std::string siteCondition =
        origin == JobOrigin::Managed ? " AND site = ? AND number > 0" : " AND site = ? AND number = 0";
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    selectInto(jobs, transaction, jobRows::isActive() + siteCondition, site);
    if (includeUnknown)
        selectInto(jobs, transaction,
                   "state = 'unknown'" + siteCondition +
                       " AND destroyed_at = 0 AND missing_since > strftime('%s') - ?",
                   site, retentionSeconds);
    return commitWithRevision(transaction, std::move(jobs));
}

Result<JobStore::Jobs> JobStore::findActiveJobsOfProfiles(const QStringList& profiles) const
{
    return select(jobRows::isActive() + " AND number > 0 AND instr(?, '/' || profile || '/')",
                  QString('/' + profiles.join('/') + '/'));
}

Result<JobStore::Jobs> JobStore::findByIdsOrTokens(const QString& site, const QStringList& ids,
                                                   const QStringList& tokens) const
{
    Transaction transaction(path(), Transaction::Read);
    JobList jobs;
    for (const QString& id : ids)
        selectInto(jobs, transaction, "number = 0 AND site = ? AND id = ?", site, id);
    for (const QString& id : ids)
        selectInto(jobs, transaction, "native_script = 1 AND site = ? AND id = ?", site, id);
    for (const QString& token : tokens)
        selectInto(jobs, transaction, "number > 0 AND token = ?", token);
    return commitWithRevision(transaction, std::move(jobs));
}

Result<std::optional<Job>> JobStore::findByReference(const QString& jobReference, const QString& site) const
{
    if (const auto number = parseJobNumber(jobReference))
        return select("number > 0 AND number = ? AND destroyed_at = 0", *number).transform(getLastJob);
    // If the scheduler has reused the ID, the latest job is returned.
    return select("(number = 0 AND site = ?1 AND id = ?2 OR number > 0 AND site = ?1 AND id = ?2) AND "
                  "destroyed_at = 0 AND coalesce(host, '') = '' ORDER BY submitted",
                  site, jobReference)
        .transform(getLastJob);
}

Result<Job> JobStore::reloadJob(const Job& job) const
{
    return select("key = ?", job.key).and_then([&](const Jobs& jobs) -> Result<Job> {
        if (jobs.list.empty())
            return fail(Error::Failed, tr("%1 is no longer in the job store.").arg(job.label()));
        return *jobs.list.front();
    });
}

Result<JobList> JobStore::reloadJob(const JobList& jobs) const
{
    Transaction transaction(path(), Transaction::Read);
    JobList current;
    for (const JobRef& job : jobs) {
        const size_t previousSize = current.size();
        selectInto(current, transaction, "key = ?", job->key);
        if (current.size() == previousSize)
            current.push_back(job);
    }
    return transaction.commit().transform([&] { return current; });
}

Result<std::vector<JobEvent>> JobStore::events(const Job& job) const
{
    Transaction transaction(path(), Transaction::Read);
    std::vector<JobEvent> events;
    for (Statement& row =
             transaction.query("SELECT time, state, note FROM events WHERE job = ? ORDER BY rowid", job.key);
         row.next();)
        events.push_back({row.number(0), stateFromName(row.text(1)), row.text(2)});
    return transaction.commit().transform([&] { return events; });
}

Result<std::vector<JobStore::StoredSite>> JobStore::sites() const
{
    Transaction transaction(path(), Transaction::Read);
    std::vector<StoredSite> sites;
    Statement& row =
        transaction.query("SELECT key, settings, polled_at, EXISTS (SELECT 1 FROM jobs WHERE " +
                          jobRows::isActive() + " AND site = sites.key AND number > 0) FROM sites");
    while (row.next()) {
        if (const auto settings = profileFromYaml(row.text(1).toUtf8()))
            sites.push_back(
                {{row.text(0), Site::of(*settings).settings, {}, row.number(2)}, row.number(3) != 0});
    }
    return transaction.commit().transform([&] { return sites; });
}

Result<QSet<QString>> JobStore::findSitesOnHost(const Site& site) const
{
    return sites().transform([&](const std::vector<StoredSite>& stored) {
        QSet<QString> keys{site.key};
        for (const StoredSite& other : stored) {
            if (other.site.settings.connection.host == site.settings.connection.host)
                keys << other.site.key;
        }
        return keys;
    });
}

qint64 JobStore::getLastHistoryScanTime(const QString& site) const
{
    return Transaction(path(), Transaction::Read)
        .number("SELECT caught_up_at FROM sites WHERE key = ?", site);
}

Result<std::vector<std::pair<JobRef, int>>> JobStore::findJobsWithPendingCallbacks(int stepCount) const
{
    Transaction transaction(path(), Transaction::Read);
    std::vector<std::pair<JobRef, int>> jobs;
    Statement& rows = transaction.query(
        "SELECT key, revision, callback_step FROM jobs WHERE callbacks <> '' AND callback_step < ?",
        stepCount);
    while (rows.next())
        jobs.emplace_back(loadJob(transaction, rows), rows.number(2));
    std::ranges::sort(jobs, {}, [](const auto& job) { return job.first->key; });
    return transaction.commit().transform([&] { return jobs; });
}

std::optional<TaskEvent> JobStore::peekTaskEvent(const Job& job) const
{
    Transaction transaction(path(), Transaction::Read);
    Statement& row = transaction.query(
        "SELECT task, state, exit_code FROM task_events WHERE job = ? ORDER BY rowid LIMIT 1", job.key);
    if (!row.next())
        return {};
    return TaskEvent{int(row.number(0)), stateFromName(row.text(1)).value_or(State::Unknown),
                     int(row.number(2))};
}

} // namespace bd
