#pragma once

#include "backend/store/backend.h"

namespace bd {

struct Stage {
    enum Status { Waiting, Running, Passed, Warning, Failed, Skipped };

    QString key;
    QString title;
    Status status = Waiting;
    Error finding; // its message is the stage's detail, whatever the status
    Milliseconds duration{};
    QString workingLauncher; // a value of scheduler.mpi_launcher with which the stage passed, if it failed
                             // without

    [[nodiscard]] QString statusName() const;
    [[nodiscard]] QString formatStatus() const;
};
using Stages = std::vector<Stage>;

// Returns all stages, each with the status Waiting.
Stages makeValidationStages();

// Validates `profile` by running test jobs, and leaves no job or file behind, even when stopped. `progress`
// is called on this thread after each change. `queueTimeout` limits how long a test job may wait.
Stages validateProfile(Backend& backend, const Profile& profile, const OperationContext& context,
                       const std::function<void(const Stages&)>& progress,
                       Seconds queueTimeout = Seconds(120));

// Returns a text report for a help desk. It omits the profile's variables and set-up, which may contain
// secrets.
QString formatValidationReport(const Profile& profile, const Stages& stages);

} // namespace bd
