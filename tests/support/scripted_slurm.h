#pragma once

#include "backend/store/backend.h"
#include "tests/support/scripted_executor.h"

#include <QTemporaryDir>

namespace bd::test {

// A real job store, with one site whose Slurm and job directories are tables that a test fills, and a manual
// clock.
class ScriptedSlurm {
    QTemporaryDir m_directory;

public:
    // Values by the field names of squeue or sacct.
    using Row = QHash<QString, QString>;

    ScriptedSlurm();

    // Stores a job that has been submitted, and adds its row, in `state`, to `queue`.
    Job addJob(const QString& id, const QString& state = "PENDING");
    // Polls the site, and returns `job` as it is then stored. Aborts the test program if that fails.
    Job poll(const Job& job, bool recheck = false);

    qint64 now = QDateTime::currentSecsSinceEpoch();
    QMap<QString, Row> queue;      // by job id
    QMap<QString, Row> accounting; // by job id
    QMap<QString, QStringList>
        records; // the lines of .batchdeck/record without their times, by job directory
    Backend backend;
    ScriptedExecutor& executor;
    Site site;
};

} // namespace bd::test
