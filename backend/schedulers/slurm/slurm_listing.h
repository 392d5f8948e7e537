#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd {

enum class SlurmSource { Queue, Accounting };

// Returns the fields to request from squeue or sacct, in the order that parseSlurmListing() expects.
QStringList listSlurmFields(SlurmSource source);
// Parses squeue or sacct output in which every field ends with `separator`. Fails on an error or a truncated
// row.
[[nodiscard]] Result<Listing> parseSlurmListing(const Reply& reply, const QByteArray& separator,
                                                SlurmSource source);

// One run of a job's script: the job itself, or a task of an array.
struct SlurmRun {
    QString rawId;
    QString node;
    int task = 0;
    QString restartCount;
    QString uniqueId; // its SLUID
};
// Expands a `pattern` such as slurm-%j.out, as sbatch does.
QString expandSlurmLogPath(const QString& pattern, const JobStatus& job, const SlurmRun& run);

} // namespace bd
