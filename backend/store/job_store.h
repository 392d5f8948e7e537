#pragma once

#include "backend/model/job.h"
#include "backend/store/site.h"

#include <QSet>
#include <mutex>
#include <unordered_map>

namespace bd {

class Statement;
class Transaction;

// Stores jobs in an SQLite file that the GUI and all bdeck processes share. Thread-safe. Jobs are cached, and
// read again only after they change.
class JobStore {
public:
    explicit JobStore(const QString& dataDirectory) : m_directory(dataDirectory) {}

    [[nodiscard]] QString directory() const { return m_directory; }
    [[nodiscard]] QString path() const { return m_directory + "/jobs.sqlite"; }
    // Returns the path of the lock that the submitting process holds, so that others can detect its death.
    [[nodiscard]] QString getSubmitLockPath(const QString& token) const
    {
        return m_directory + "/sending-" + token + ".lock";
    }

    struct Jobs {
        qint64 revision = 0; // store revision at the time of the read
        JobList list;
        bool hasOlder = false; // findRecentJobs() omitted older jobs
    };
    static constexpr int defaultHistorySize = 1000;
    // Returns all active jobs and drafts, and the `maxCount` most recently changed other jobs; the run time
    // is independent of the history size. With `site`, returns only jobs of that site or of `profile`.
    [[nodiscard]] Result<Jobs> findRecentJobs(int maxCount, const QString& site = {},
                                              const QString& profile = {}) const;
    [[nodiscard]] Result<Jobs> findAllActiveJobs() const;
    // Returns the jobs whose working directory may be inside a job directory.
    [[nodiscard]] Result<Jobs> findWorkingInJobDirectories() const;
    // Returns the jobs, on any site, that may have been running between `from` and `to`.
    [[nodiscard]] Result<Jobs> findRunningBetween(qint64 from, qint64 to) const;
    // Returns the ended managed jobs of `profile` on sites other than `site`: the latest `maxCount` per site.
    [[nodiscard]] Result<Jobs> findEndedOnOtherSites(const QString& profile, const QString& site,
                                                     int maxCount) const;
    // Returns the jobs changed after `revision`. Like findByIdsOrTokens(), it includes destroyed jobs.
    [[nodiscard]] Result<Jobs> findChangedSince(qint64 revision) const;
    // Returns the active jobs of `site`. `includeUnknown` adds unknown jobs whose outcome may still be found.
    [[nodiscard]] Result<Jobs> findActiveJobs(const QString& site, JobOrigin origin,
                                              bool includeUnknown = false) const;
    // Returns the active managed jobs of `profiles`, on any site.
    [[nodiscard]] Result<Jobs> findActiveJobsOfProfiles(const QStringList& profiles) const;
    // Returns the managed jobs with `tokens` on any site, and the unmanaged and native-script jobs with `ids`
    // on `site`.
    [[nodiscard]] Result<Jobs> findByIdsOrTokens(const QString& site, const QStringList& ids,
                                                 const QStringList& tokens) const;
    // Returns the job that `jobReference` names: a label such as job7, or a scheduler's ID on `site`.
    [[nodiscard]] Result<std::optional<Job>> findByReference(const QString& jobReference,
                                                             const QString& site = {}) const;
    [[nodiscard]] Result<Job> reloadJob(const Job& job) const;
    [[nodiscard]] Result<JobList> reloadJob(const JobList& jobs) const;
    [[nodiscard]] Result<std::vector<JobEvent>> events(const Job& job) const;

    struct StoredSite {
        Site site;
        bool hasActiveJobs = false; // counts managed jobs only
    };
    [[nodiscard]] Result<std::vector<StoredSite>> sites() const;
    // Returns the keys of `site` and of the other sites with the same host.
    [[nodiscard]] Result<QSet<QString>> findSitesOnHost(const Site& site) const;
    [[nodiscard]] qint64 getLastHistoryScanTime(const QString& site) const;

    // Stores a job before it is submitted. `makeJob` receives the new job number, or that of the `draft` that
    // is replaced. Fails if `draft` is no longer a draft.
    [[nodiscard]] Result<Job> add(const Site& site, const std::function<Job(qint64 number)>& makeJob,
                                  const Job* draft = nullptr) const;
    [[nodiscard]] Result<> renameProfile(const QString& from, const QString& to) const;
    // Assigns to `site` all ended managed jobs that have the profile and the site of `sample`.
    [[nodiscard]] Result<> moveEndedJobs(const Job& sample, const Site& site) const;
    // Calls `apply` on the currently stored version of each job, and saves the result.
    [[nodiscard]] Result<Job> updateJobs(const Job& job, const std::function<void(Job&)>& apply) const;
    [[nodiscard]] Result<> updateJobs(const JobList& jobs, const std::function<void(Job&)>& apply) const;
    [[nodiscard]] Result<> destroy(const JobList& jobs, qint64 now) const;
    [[nodiscard]] Result<> addJobMessage(const Job& job, const QString& text) const;

    struct PollInfo {
        qint64 revision = 0; // store revision when the poll began
        qint64 at = 0;       // poll time; 0 if the scheduler was not queried
        bool hasScannedHistory = false;
    };
    // Saves the results of a poll. Skips a job that another process changed after the poll began, because
    // that change may be more recent. Returns false if a skipped job's stored state differs from the polled
    // one.
    [[nodiscard]] Result<bool> save(const Site& site, std::vector<Job> jobs, const PollInfo& pollInfo) const;

    // Returns the jobs that have completed fewer than `stepCount` callback steps, each with its completed
    // count.
    [[nodiscard]] Result<std::vector<std::pair<JobRef, int>>>
    findJobsWithPendingCallbacks(int stepCount) const;
    [[nodiscard]] Result<> setCallbackStep(const Job& job, int step) const;
    // Returns the oldest task event of `job` whose callback is pending, if any.
    [[nodiscard]] std::optional<TaskEvent> peekTaskEvent(const Job& job) const;
    [[nodiscard]] Result<> popTaskEvent(const Job& job) const;

private:
    // Longer than any history period that is queried.
    static constexpr qint64 retentionSeconds = qint64(30) * 86400;

    // Returns the job in the current row of `rows`, whose first two columns are the key and the revision.
    JobRef loadJob(Transaction& transaction, Statement& rows) const;
    template <typename... Values>
    void selectInto(JobList& jobs, Transaction& transaction, const std::string& where,
                    const Values&... values) const;
    template <typename... Values>
    Result<Jobs> select(const std::string& where, const Values&... values) const;

    QString m_directory;
    mutable std::mutex m_mutex;
    mutable std::unordered_map<qint64, JobRef> m_cache;
};

} // namespace bd
