#pragma once

#include "backend/profiles/profile_store.h"
#include "backend/remote/remote_executor.h"
#include "backend/store/job_store.h"
#include "core/logging.h"

#include <QDateTime>

namespace bd {

// The stores and connections that every workflow uses. The GUI and bdeck each create one.
struct Backend {
    // Uses the user's XDG directories and real connections.
    Backend();
    Backend(const QString& configDirectory, const QString& dataDirectory,
            std::unique_ptr<RemoteExecutor> remote = makeConnections())
        : profiles(configDirectory), jobs(dataDirectory), connections(*remote), m_executor(std::move(remote))
    {
    }

    ProfileStore profiles;
    JobStore jobs;
    RemoteExecutor& connections;
    std::function<qint64()> now = QDateTime::currentSecsSinceEpoch;

    // Returns the sites of all profiles, followed by the sites that only active managed jobs refer to. A site
    // that several profiles share gets the settings of `preferred`, or by default of the default profile.
    [[nodiscard]] Result<std::vector<Site>> getWatchedSites(const QString& preferred = {}) const;
    // Returns the site of `job`. Fails if neither a profile nor the job store has it.
    [[nodiscard]] Result<Site> findSite(const Job& job) const;

    // Runs `query` on `site` and returns its parsed reply.
    template <typename Answer>
    [[nodiscard]] Result<Answer> runQuery(const Site& site, const QueryFor<Answer>& query,
                                          const OperationContext& context)
    {
        return connections.runOne(site.settings.connection, query.command, context).and_then(query.parse);
    }

    struct Saved {
        StoredProfile stored;
        QString notice; // for the user; usually empty
    };
    // Creates `profile`, or updates `original` if it is given. Renaming a profile also updates its jobs.
    [[nodiscard]] Result<Saved> saveProfile(const std::optional<StoredProfile>& original,
                                            const Profile& profile) const;

private:
    static std::unique_ptr<RemoteExecutor> makeConnections();

    std::unique_ptr<RemoteExecutor> m_executor;
};

} // namespace bd
