#pragma once

#include "backend/model/array_indices.h"
#include "backend/model/profile.h"

namespace bd {

// The new settings of a job. An unset one stays as it is.
struct JobChanges {
    QString name;
    Profile settings; // only the fields of listKeys() apply

    static QStringList listKeys()
    {
        return {"job.time_limit", "task.memory", "task.cpus", "task.gpus", "job.queue", "job.account"};
    }
    bool operator==(const JobChanges&) const = default;
};

// What the user does to a job.
struct Action {
    enum Type { Cancel, Hold, Release, Promote, Demote, Update, Destroy };

    Type type = Cancel;
    ArrayIndices tasks; // for Cancel, Hold and Release, as the user sees them; empty for the whole job
    bool mayShortenRunningJob = false; // the user has confirmed that an Update lowers its time limit
    JobChanges changes;                // for Update
};

} // namespace bd
