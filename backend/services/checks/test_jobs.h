#pragma once

#include "backend/formats/job_directory.h"
#include "backend/launch/job_spec.h"
#include "backend/store/backend.h"

namespace bd {

// The test jobs of a validation. They are submitted like any other job, but are not stored. The destructor
// cancels them and deletes their directories.
class TestJobs {
public:
    struct Test {
        Job job;
        jobDirectory::JobEventLog record;
        QString output;
        QString errors;

        // Returns false for a job that the scheduler rejected, since it never started.
        [[nodiscard]] bool hasEnded() const
        {
            return record.exitCode || (isTerminalState(job.status.state) && !job.status.id.isEmpty());
        }
    };

    // `createdStorage` is the storage directory if validation created it and must remove it; otherwise empty.
    TestJobs(Backend& backend, const Profile& profile, QString createdStorage);
    Q_DISABLE_COPY_MOVE(TestJobs)
    ~TestJobs();

    // Submits a job that reports the interpreters. `arguments` are passed to the submit command.
    [[nodiscard]] Result<> submitProbe(const QStringList& arguments, const OperationContext& context);
    // Submits a job that builds and runs an MPI program.
    [[nodiscard]] Result<> submitMpiProbe(int ranks, int nodes, const QString& launcher,
                                          const OperationContext& context);
    // Each task of the pool probe prints "task" and its number.
    static constexpr int poolProbeTasks = 8;
    [[nodiscard]] Result<> submitPoolProbe(int workers, int nodes, const OperationContext& context);
    // Reads the jobs' event logs, and also the queue if `queriesScheduler`.
    [[nodiscard]] Result<> update(bool queriesScheduler, const OperationContext& context);
    [[nodiscard]] Result<> readLogs(const OperationContext& context);

    [[nodiscard]] const std::vector<Test>& tests() const { return m_tests; }

private:
    Result<> submit(JobSpec spec, const QStringList& arguments, const OperationContext& context);
    [[nodiscard]] JobList jobs() const;
    void cleanUp(const OperationContext& context);

    Backend& m_backend;
    Profile m_profile;
    Site m_site;
    QString m_createdStorage;
    std::vector<Test> m_tests;
};

} // namespace bd
