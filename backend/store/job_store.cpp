#include "backend/store/job_store.h"

#include "backend/profiles/profile_yaml.h"
#include "backend/store/job_rows.h"
#include "core/logging.h"

namespace bd {
namespace {

qint64 incrementCounter(Transaction& transaction, const std::string& counter)
{
    return transaction.number("UPDATE counters SET " + counter + " = " + counter + " + 1 RETURNING " +
                              counter);
}

void upsertSite(Transaction& transaction, const Site& site, const JobStore::PollInfo& pollInfo)
{
    transaction.run(
        "INSERT INTO sites VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET settings = excluded.settings, "
        "polled_at = max(polled_at, excluded.polled_at), caught_up_at = max(caught_up_at, "
        "excluded.caught_up_at)",
        site.key, QString::fromUtf8(profileToYaml(site.settings)), pollInfo.at,
        pollInfo.hasScannedHistory ? pollInfo.at : 0);
}

void insertJobMessage(Transaction& transaction, qint64 key, const QString& text)
{
    transaction.run("INSERT INTO events VALUES (?, strftime('%s'), '', ?)", key, text);
}

// Unmanaged jobs may number in the thousands, so they are logged only when they become unknown.
bool isLogged(const Job& job)
{
    return stateLog().isInfoEnabled() && (job.isManaged() || job.status.state == State::Unknown);
}

// The reason for any state but unknown can quote the job's own output, so it is omitted.
void logStateChange(const Job& job, const QString& previousState)
{
    const JobStatus& status = job.status;
    if (isLogged(job) && stateName(status.state) != previousState)
        qCInfo(stateLog).noquote() << QString("%1 (%2, id %3): %4 -> %5, scheduler state %6, exit code %7 %8")
                                          .arg(job.label(), job.profile,
                                               status.id.isEmpty() ? "none" : status.id, previousState,
                                               stateName(status.state),
                                               status.nativeState.isEmpty() ? "none" : status.nativeState,
                                               status.exitCode ? QString::number(*status.exitCode) : "none",
                                               status.state == State::Unknown ? '(' + status.reason.text + ')'
                                                                              : QString())
                                          .trimmed();
}

// Returns false, and writes nothing, if the job's row has a revision after `revision`.
bool updateJob(Transaction& transaction, const Job& job, qint64 revision)
{
    QString previousState;
    if (isLogged(job)) {
        for (Statement& row = transaction.query("SELECT state FROM jobs WHERE key = ?", job.key); row.next();)
            previousState = row.text(0);
    }
    const bool isUpdated = jobRows::update(transaction, job, revision);
    if (isUpdated)
        logStateChange(job, previousState);
    return isUpdated;
}

} // namespace

Result<Job> JobStore::add(const Site& site, const std::function<Job(qint64)>& makeJob, const Job* draft) const
{
    Transaction transaction(path(), Transaction::Write);
    if (draft &&
        transaction.number("SELECT 1 FROM jobs WHERE key = ? AND state = 'draft' AND destroyed_at = 0",
                           draft->key) == 0)
        return transaction.commit().and_then([&]() -> Result<Job> {
            return fail(Error::BadInput, tr("%1 is no longer a draft.").arg(draft->label()));
        });
    upsertSite(transaction, site, {});
    Job job = makeJob(draft ? draft->number : incrementCounter(transaction, "number"));
    job.revision = incrementCounter(transaction, "revision");
    if (draft) {
        job.key = draft->key;
        updateJob(transaction, job, job.revision);
    } else {
        jobRows::insert(transaction, job);
        job.key = transaction.number("SELECT last_insert_rowid()");
        logStateChange(job, "new");
    }
    return transaction.commit().transform([&] { return job; });
}

Result<> JobStore::moveEndedJobs(const Job& sample, const Site& site) const
{
    Transaction transaction(path(), Transaction::Write);
    upsertSite(transaction, site, {});
    transaction.run("UPDATE jobs SET site = ?3, revision = ?4 WHERE " + jobRows::getEndedJobCondition(),
                    sample.profile, sample.site, site.key, incrementCounter(transaction, "revision"));
    return transaction.commit();
}

Result<> JobStore::renameProfile(const QString& from, const QString& to) const
{
    Transaction transaction(path(), Transaction::Write);
    transaction.run("UPDATE jobs SET profile = ?, revision = ? WHERE profile = ?", to,
                    incrementCounter(transaction, "revision"), from);
    return transaction.commit();
}

Result<Job> JobStore::updateJobs(const Job& job, const std::function<void(Job&)>& apply) const
{
    return updateJobs({std::make_shared<const Job>(job)}, apply).and_then([&] { return reloadJob(job); });
}

Result<> JobStore::updateJobs(const JobList& jobs, const std::function<void(Job&)>& apply) const
{
    Transaction transaction(path(), Transaction::Write);
    const qint64 revision = incrementCounter(transaction, "revision");
    for (const JobRef& job : jobs) {
        Job current = jobRows::read(transaction, job->key);
        apply(current);
        current.revision = revision;
        updateJob(transaction, current, revision);
    }
    return transaction.commit();
}

Result<> JobStore::destroy(const JobList& jobs, qint64 now) const
{
    Transaction transaction(path(), Transaction::Write);
    const qint64 revision = incrementCounter(transaction, "revision");
    for (const JobRef& job : jobs) {
        transaction.run("UPDATE jobs SET destroyed_at = ?, revision = ?, command = '', script = '', request "
                        "= '', callbacks = '' WHERE key = ?",
                        now, revision, job->key);
        transaction.run("DELETE FROM events WHERE job = ?", job->key);
        transaction.run("DELETE FROM task_events WHERE job = ?", job->key);
    }
    transaction.run("DELETE FROM jobs WHERE destroyed_at > 0 AND destroyed_at <= ?", now - retentionSeconds);
    return transaction.commit();
}

Result<> JobStore::addJobMessage(const Job& job, const QString& text) const
{
    Transaction transaction(path(), Transaction::Write);
    insertJobMessage(transaction, job.key, text);
    transaction.run("UPDATE jobs SET revision = ? WHERE key = ?", incrementCounter(transaction, "revision"),
                    job.key);
    return transaction.commit();
}

Result<bool> JobStore::save(const Site& site, std::vector<Job> jobs, const PollInfo& pollInfo) const
{
    Transaction transaction(path(), Transaction::Write);
    upsertSite(transaction, site, pollInfo);
    const qint64 newRevision = jobs.empty() ? 0 : incrementCounter(transaction, "revision");
    bool allStatesMatch = true;
    for (Job& job : jobs) {
        job.revision = newRevision;
        if (job.key != 0) {
            if (!updateJob(transaction, job, pollInfo.revision))
                job.newTaskEvents.clear();
            for (const TaskEvent& event : job.newTaskEvents)
                transaction.run("INSERT INTO task_events VALUES (?, ?, ?, ?)", job.key, event.task,
                                stateName(event.state), event.exitCode);
            allStatesMatch &= transaction.number("SELECT state = ? FROM jobs WHERE key = ?",
                                                 stateName(job.status.state), job.key) != 0;
        } else if (!job.isNewlyDiscovered()) {
            jobRows::insert(transaction, job);
        } else if (transaction.number("SELECT 1 FROM jobs WHERE number > 0 AND token = ?", job.token) == 0) {
            job.number = incrementCounter(transaction, "number");
            jobRows::insert(transaction, job);
            insertJobMessage(transaction, transaction.number("SELECT last_insert_rowid()"),
                             tr("Imported from its job directory; another computer submitted it"));
        }
    }
    return transaction.commit().transform([&] { return allStatesMatch; });
}

Result<> JobStore::popTaskEvent(const Job& job) const
{
    Transaction transaction(path(), Transaction::Write);
    transaction.run(
        "DELETE FROM task_events WHERE rowid = (SELECT min(rowid) FROM task_events WHERE job = ?)", job.key);
    return transaction.commit();
}

Result<> JobStore::setCallbackStep(const Job& job, int step) const
{
    Transaction transaction(path(), Transaction::Write);
    transaction.run("UPDATE jobs SET callback_step = ? WHERE key = ?", step, job.key);
    return transaction.commit();
}

} // namespace bd
