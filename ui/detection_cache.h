#pragma once

#include "backend/services/checks/detection.h"
#include "backend/tracking/monitor.h"
#include "ui/background.h"

#include <list>

namespace bd {

// Caches each cluster's detected environment for the forms' suggestions and limits. Detection runs once, when
// a form first needs it.
class DetectionCache : public QObject {
    Q_OBJECT

public:
    DetectionCache(Backend& backend, const Monitor& monitor, Background& background);

    // Returns the environment of `profile`, or null if it is not known yet. Starts detection if the cluster
    // is connected.
    const DetectedEnvironment* getEnvironment(const Profile& profile);
    // Runs detection for `profile` now, logging in through `prompter` if necessary, and passes the result to
    // `done`.
    void detect(const Profile& profile, Prompter* prompter,
                const std::function<void(const Result<DetectedEnvironment>&)>& done = {});

Q_SIGNALS:
    void changed();

private:
    struct Entry {
        ConnectionSettings connection;
        QString type; // the scheduler type at the time of detection
        std::optional<DetectedEnvironment> detected;
    };

    std::list<Entry>::iterator find(const Profile& profile);

    Backend& m_backend;
    const Monitor& m_monitor;
    Background& m_background;
    std::list<Entry> m_entries;
};

} // namespace bd
