#pragma once

#include "backend/store/backend.h"

namespace bd {

// The scheduler and software that were detected on a host.
struct DetectedEnvironment {
    QString scheduler; // a choice of scheduler.type
    ClusterInfo clusterInfo;
    QStringList accounts;
    QStringList programs; // the paths of MPI, Python, Octave and MATLAB
    QStringList condaEnvironments;
    QStringList modules; // the modules that provide such programs

    // Returns the detected values that a form can suggest for the field `key`.
    [[nodiscard]] QStringList getFieldChoices(const QString& key) const;
    // Returns `profile` with the detected scheduler, and with values for the empty account, Python and MATLAB
    // fields. The account is set only if there is exactly one.
    [[nodiscard]] Profile applyToProfile(Profile profile) const;
    // Returns (label, value) pairs for display, omitting empty values.
    [[nodiscard]] std::vector<std::pair<QString, QString>> summary() const;
};

// Logs in to the host of `profile` and detects its environment. If it has several schedulers, selects the
// profile's, or else the first in PATH.
[[nodiscard]] Result<DetectedEnvironment> detectCluster(Backend& backend, const Profile& profile,
                                                        const OperationContext& context);

} // namespace bd
