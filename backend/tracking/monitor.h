#pragma once

#include "backend/tracking/site_watcher.h"

#include <QFileSystemWatcher>
#include <QObject>

namespace bd {

// Watches every site, the job store and the profiles, and emits changes on its own thread. That thread never
// blocks: it only receives values.
class Monitor : public QObject {
    Q_OBJECT

public:
    // `backgroundPrompter` lets background polls log in with saved passwords.
    explicit Monitor(Backend& backend, Prompter* backgroundPrompter = nullptr);
    ~Monitor() override;

    [[nodiscard]] const std::vector<SiteStatus>& sites() const { return m_sites; }
    [[nodiscard]] const SiteStatus* site(const QString& key) const;
    [[nodiscard]] const std::vector<StoredProfile>& profiles() const { return m_profiles; }
    [[nodiscard]] QString defaultProfile() const { return m_defaultProfile; }

    [[nodiscard]] const PollingOptions& pollingOptions() const { return m_pollingOptions; }

    void setPollingOptions(const PollingOptions& options);
    void pollNow(const QString& site);
    // Starts a poll that may prompt the user. `site` may belong to a profile that was just saved; later
    // connections to it use that profile's settings.
    void logIn(const Site& site, Prompter& prompter);
    // Reloads the profiles without waiting for the file system notification.
    void reloadProfiles();
    // Whether the store has jobs that are not loaded; initially only JobStore::recent() is.
    [[nodiscard]] bool hasOlderJobs() const { return m_hasOlderJobs; }
    void loadOlderJobs();

Q_SIGNALS:
    // Reports new, changed and destroyed jobs; initially, the recent ones. Emitted at least once.
    void jobsChanged(const bd::JobList& jobs);
    void sitesChanged();
    void profilesChanged();
    void storeFailed(const bd::Error& error);

private:
    void readChanges(const std::stop_token& stop);
    void applyJobChanges(const JobList& jobs);
    void applySiteStatus(const SiteStatus& update);
    void applyProfiles(const std::vector<StoredProfile>& profiles, const QString& defaultName);
    void applySites(const std::vector<Site>& sites);
    void watchFiles();
    template <typename Function>
    void post(Function function)
    {
        QMetaObject::invokeMethod(this, std::move(function), Qt::QueuedConnection);
    }

    Backend& m_backend;
    Prompter* m_backgroundPrompter;
    PollingOptions m_pollingOptions;
    std::vector<SiteStatus> m_sites;
    std::vector<StoredProfile> m_profiles;
    QString m_defaultProfile;
    std::map<QString, std::unique_ptr<SiteWatcher>> m_watchers;
    std::map<QString, Prompter*> m_pendingLogins;
    QSet<qint64> m_trackedJobKeys; // active managed jobs that their watchers know of
    QFileSystemWatcher m_fileWatcher;
    Waker m_waker;
    std::atomic<bool> m_profilesChanged = true;
    std::atomic<bool> m_hasOlderJobs = false;
    std::atomic<bool> m_olderJobsRequested = false;
    std::mutex m_mutex;
    QString m_preferredProfile; // guarded by m_mutex
    std::jthread m_reader;
};

} // namespace bd
