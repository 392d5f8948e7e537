#pragma once

#include "backend/model/job.h"
#include "backend/model/job_request.h"
#include "core/variants.h"

namespace bd {

struct FunctionCall;
struct JobSpec;

// How a job runs its payload. buildJobSpec() calls these functions in the order of their declaration.
class ExecutionBuilder {
public:
    virtual ~ExecutionBuilder() = default;

    // Selects the job's state rules in backend/tracking/rules.
    [[nodiscard]] virtual JobKind getKind() const = 0;
    // Adjusts the profile's settings, before the request overrides them. Fails for an option that does not
    // apply.
    [[nodiscard]] virtual Result<> prepareSettings(JobSpec& /*spec*/) const { return {}; }
    // Fails if this execution cannot run the payload with the spec's tasks.
    [[nodiscard]] virtual Result<> acceptPayload(JobSpec& /*spec*/) const { return {}; }
    // One of these two receives the payload. `taskWords` are `arguments` as shell words with a task's
    // variables.
    virtual void setCommand(JobSpec& spec, const QStringList& arguments, const QString& taskWords);
    virtual void setFunctionCall(JobSpec& spec, const FunctionCall& call);
    // Adds the internal files that the job's script needs, and completes the allocation.
    virtual void complete(JobSpec& /*spec*/) const {}
    // Returns the job script's lines that follow its common start.
    [[nodiscard]] virtual QStringList buildScriptBody(const JobSpec& spec) const = 0;

    // Returns whether the job starts the MPI program of backend/runner.
    [[nodiscard]] virtual bool startsRunner() const { return false; }
    [[nodiscard]] virtual bool hasOctaveDriver() const { return false; }

    QString requestedWorkers; // a number of ranks or workers, "auto", or empty
};

// One run. Only a job script may request ranks here, since it starts them itself.
class SingleExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Batch; }
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
};

class ArrayExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Tasks; }
    void complete(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
};

class MpiExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Parallel; }
    void setFunctionCall(JobSpec& spec, const FunctionCall& call) override;
    void complete(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
    [[nodiscard]] bool startsRunner() const override { return m_hasLabs; }

private:
    bool m_hasLabs = false; // the ranks run a .m file
};

class PvmExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Batch; }
    void complete(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
    // Returns the shell words that precede a command, to run it in the virtual machine.
    static QString buildCommandPrefix(const JobSpec& spec);
};

// A pool with its own allocation and its own work.
class PoolExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Pool; }
    [[nodiscard]] Result<> acceptPayload(JobSpec& spec) const override;
    void setCommand(JobSpec& spec, const QStringList& arguments, const QString& taskWords) override;
    void setFunctionCall(JobSpec& spec, const FunctionCall& call) override;
    void complete(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
    [[nodiscard]] bool startsRunner() const override { return true; }
    [[nodiscard]] bool hasOctaveDriver() const override { return m_work == Labs; }

protected:
    // Returns the shell function that registers the work with the coordinator, and then waits or runs the
    // driver.
    [[nodiscard]] QStringList buildWorkFunction(const JobSpec& spec) const;

private:
    enum { Commands, Functions, Calls, Labs } m_work = Commands; // the last two have a driver
    QString m_workerCommand; // shell text, which may end with placeholders
};

class OpenPoolExecution : public ExecutionBuilder {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::OpenPool; }
    void complete(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
    [[nodiscard]] bool startsRunner() const override { return true; }
};

// A pool's work, on the workers of an open pool.
class PooledExecution : public PoolExecution {
public:
    [[nodiscard]] JobKind getKind() const override { return JobKind::Pooled; }
    [[nodiscard]] Result<> prepareSettings(JobSpec& spec) const override;
    [[nodiscard]] Result<> acceptPayload(JobSpec& spec) const override;
    [[nodiscard]] QStringList buildScriptBody(const JobSpec& spec) const override;
    [[nodiscard]] bool startsRunner() const override { return false; }
    // Returns whether such a job may override the field `key`.
    static bool allowsField(const QString& key);

    QString poolReference;
    JobRef pool; // set by prepareJob()
};

using Execution = VariantOf<ExecutionBuilder, SingleExecution, ArrayExecution, MpiExecution, PvmExecution,
                            PoolExecution, OpenPoolExecution, PooledExecution>;

// Fails if the request's options for tasks, ranks and pools contradict each other.
[[nodiscard]] Result<Execution> parseExecution(const JobRequest& request);

} // namespace bd
