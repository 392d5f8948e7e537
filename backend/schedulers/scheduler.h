#pragma once

#include "backend/model/action.h"
#include "backend/model/cluster_info.h"
#include "backend/model/command.h"
#include "backend/model/status_reasons.h"
#include "backend/schedulers/descriptor.h"

#include <functional>

namespace bd {

struct SubmitOptions;

// One job's request to its scheduler.
struct Allocation {
    QString name;
    Profile settings;      // the profile with its defaults and the per-job overrides applied
    QStringList arguments; // the job's submit arguments, which override every setting
    int ranks = 0;         // MPI ranks of a parallel job, or a pool's workers
    int coordinators = 0;  // 1 if a pool's coordinator has its own rank
    int nodes = 0;         // 0 lets the scheduler choose
    bool hold = false;
    QStringList after; // scheduler job IDs
    QStringList afterAny;
    QStringList scriptArguments; // the options from a job script's directives
    // For arrays only.
    int elements = 0;
    int maxConcurrentElements = 0;
    std::optional<Seconds> packedTimeLimit; // set if each element runs several tasks

    // Returns the indices 1 to `elements`, or none if there are fewer than two elements.
    [[nodiscard]] ArrayIndices getElementIndices() const
    {
        return elements > 1 ? ArrayIndices(QString("1-%1").arg(elements)) : ArrayIndices();
    }
    [[nodiscard]] int processes() const { return ranks + coordinators; }
    // Returns the total CPU count, excluding the coordinator, which is mostly idle.
    [[nodiscard]] int cpus() const
    {
        return int(std::min<qint64>(qint64(std::max(ranks, 1)) * settings.task.cpus.value_or(1), INT_MAX));
    }
};

// Parameters for submitting a user's job script. An empty member leaves that choice to the script.
struct ScriptSubmission {
    QString path; // on the cluster
    QStringList arguments;
    QString name;
    bool hasOwnName = false; // its directives set a job name
    ArrayIndices array;
    // Receives the logs of an array that includes unused indices, whose logs would overwrite the user's.
    QString logDirectory;
};

struct SubmitResult {
    enum { Accepted, Rejected, Indeterminate } outcome = Indeterminate;
    QString id;
    Error error;
};

// The scheduler's record of a job, or of one element of an array.
struct JobElement {
    int index = 0; // in its array
    State state = State::Unknown;
    int rankCount = 1;
    QMap<QString, QString> settings; // by the scheduler's own names
};

// One entry of the pending queue.
struct PendingJob {
    QString id;
    QString queue;
    bool isHeld = false;
    qint64 priority = 0;
    qint64 nice = 0; // how far its priority has been lowered
};
// Pending jobs in start order.
using PendingQueue = std::vector<PendingJob>;

struct Listing {
    std::vector<JobStatus> jobs;
    bool hasAccounting = true;            // false if the site keeps no job history
    int workerLimit = 0;                  // 0 unless the scheduler has a limit
    PendingQueue pendingQueue;            // empty unless the listing shows it
    bool listsOnlyCompletedTasks = false; // the history omits an array's tasks until they end
    // Any of these may describe a job, so an unlisted job cannot be assumed to have left the queue.
    QStringList unparsedLines;
};

// The features of a scheduler. The window and bdeck offer only these.
struct Capabilities {
    enum DependencySupport {
        Never,
        AfterAny,       // can wait for other jobs to end, with any outcome
        AfterOk,        // also for success, but a failed dependency removes or blocks the job
        AfterOkOrCancel // and reports a failed dependency as a cancellation
    };

    // Shell expressions that expand, inside a job, to its ID, its 1-based array index, and its 0-based rank
    // if the scheduler starts the script once per rank.
    QString id;
    QString element;
    QString rank;
    QList<Action::Type> actions{Action::Cancel, Action::Hold, Action::Release, Action::Promote,
                                Action::Demote};
    DependencySupport dependencySupport = Never;
    bool holdsAtSubmit = true; // applies only if it supports Hold
    bool limitsTime = true;
    bool throttlesArrays = true;
    bool spansNodes = true;
    bool runsPools = true;            // also PVM jobs
    bool showsTokens = true;          // in the directory of each row; otherwise jobs match by ID only
    bool killsWithoutWarning = false; // so a job that recorded a clean exit was not killed
    bool namesJobs = true;            // job names derive from Batchdeck's name or the job directory
    Seconds listDelay{};              // maximum lag of its listing
    QStringList unsupportedFieldKeys; // fields of this scheduler type that this profile cannot request
    QString beforeExit;               // shell text that may change the script's $status
    QString
        cpuCountVariable; // variable with the CPUs per task, which submit arguments or an update may change
    int firstElementIndex = 1;                  // in its listings
    bool failsElementsThatExitWithZero = false; // such as one whose child process ran out of memory

    // Support for users' job scripts.
    bool spoolsLogs = false;       // moves a job's logs to their paths only when the job ends
    bool hasOneArrayRange = false; // an array cannot be a list of indices

    [[nodiscard]] bool supportsAction(Action::Type action) const
    {
        return action == Action::Destroy || actions.contains(action);
    }
};

// Resource usage of a job, or of an array's ended tasks. Zero means unknown.
struct Usage {
    double cpuSeconds = 0;
    qint64 allocatedCpuSeconds = 0;
    int cpus = 0;
    qint64 maxRunSeconds = 0;
    Size peakMemory;
    Size allocatedMemory;

    // Adds one run of the job or of one of its tasks.
    void add(int runCpus, qint64 runSeconds, double usedCpuSeconds, Size peak);
};

struct LogPaths {
    QString output;
    QString errors;
};

template <typename Parsed>
struct QueryFor {
    Command command;
    std::function<Result<Parsed>(const Reply&)> parse;
};
using Query = QueryFor<Listing>;

// Returns a query that runs a no-op command and yields `value`.
template <typename Parsed>
QueryFor<Parsed> makeConstantQuery(const Parsed& value)
{
    return {{.script = loadShellScript("nothing")}, [value](const Reply&) { return value; }};
}

// The part of a scheduler that reads and changes single jobs and array elements.
class ElementControl {
public:
    virtual ~ElementControl() = default;

    // The query may omit the elements that have ended.
    [[nodiscard]] virtual QueryFor<std::vector<JobElement>> buildElementsQuery(const QString& id) const = 0;
    // Returns the ID with which buildActionQuery() addresses the elements `indices` of the array `id`.
    [[nodiscard]] virtual QString formatElementId(const QString& id, const ArrayIndices& indices) const = 0;
    // Returns the JobElement::settings that `changes` give `element`. Fails for one that the scheduler cannot
    // apply.
    [[nodiscard]] virtual Result<QMap<QString, QString>>
    translateChanges(const SchedulerSettings& scheduler, const JobChanges& changes,
                     const JobElement& element) const = 0;
    [[nodiscard]] virtual QueryFor<void> buildUpdateQuery(const QString& id,
                                                          const QMap<QString, QString>& settings) const = 0;
};

// Builds commands and parses replies, and does no I/O.
class Scheduler {
public:
    static constexpr auto scriptFile = ".batchdeck/job.sh";
    // Receives the output of the scheduler and the login scripts, but not that of the job's command.
    static constexpr auto logFile = "scheduler.log";

    explicit Scheduler(SchedulerDescriptor constants) : descriptor(std::move(constants)) {}
    virtual ~Scheduler() = default;

    const SchedulerDescriptor descriptor;

    [[nodiscard]] virtual Capabilities getCapabilities(const SchedulerSettings& settings) const = 0;
    // Returns a command that prints the path of a scheduler program if the host has this scheduler.
    [[nodiscard]] virtual std::optional<Command> buildDetectionCommand() const { return {}; }
    [[nodiscard]] virtual Result<> check(const Allocation& allocation) const = 0;
    [[nodiscard]] virtual QStringList buildDirectives(const Allocation& /*allocation*/,
                                                      const QString& /*folder*/) const
    {
        return {};
    }
    // Returns the submit command, which runs in the job's `directory`. The job's row must then show that
    // directory, as its working directory or through makeTaggedJobName().
    [[nodiscard]] virtual Command buildSubmitCommand(const Allocation& allocation,
                                                     const QString& directory) const = 0;
    // Returns the directives for the allocation's resources, which precede a job script's own.
    [[nodiscard]] virtual QStringList buildScriptDirectives(const Allocation& /*allocation*/) const
    {
        return {};
    }
    // Removes or merges the allocation's options that the submit command would reject beside the script's.
    virtual void reconcileWithScript(Allocation& /*allocation*/, const SubmitOptions& /*options*/) const {}
    // Returns the command that submits a user's job script. It runs in the script's submit directory.
    [[nodiscard]] virtual Command buildScriptSubmitCommand(const Allocation& /*allocation*/,
                                                           const ScriptSubmission& /*script*/) const
    {
        return {};
    }
    // Classifies the submit command's exit `status` and `reply`, its combined stdout and stderr.
    [[nodiscard]] virtual SubmitResult parseSubmit(const SchedulerSettings& settings, int status,
                                                   const QString& reply) const = 0;

    struct ParallelStart {
        QString launcher;     // in the format of scheduler.mpi_launcher
        QStringList defaults; // NAME=value, for variables that the user has not set
        // Shell text for resources/job/pvm.sh; empty if a job has only one host.
        QString listHosts;
        QString onNode;
        QString beforeOtherLauncher; // shell text, if any
        QStringList
            otherLaunchers; // validation tries these if the profile's launcher fails with the MPI library
        QString beforeAnyLauncher; // shell text, if any
    };
    [[nodiscard]] virtual ParallelStart getParallelStart(const Allocation& allocation) const = 0;

    [[nodiscard]] virtual QueryFor<ClusterInfo>
    buildClusterInfoQuery(const SchedulerSettings& settings) const = 0;
    // Returns a query for the maximum number of elements that the site accepts for this array.
    [[nodiscard]] virtual std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& /*allocation*/) const
    {
        return {};
    }
    // Returns a query for the site's maximum time limit for this job, apart from the queue's: seconds, or 0
    // if there is none.
    [[nodiscard]] virtual std::optional<QueryFor<int>>
    buildMaxTimeLimitQuery(const Allocation& /*allocation*/) const
    {
        return {};
    }
    // Returns a command that prints the accounts that the user may charge, one per line.
    [[nodiscard]] virtual std::optional<Command> buildAccountsCommand() const { return {}; }
    // Returns the submit arguments that send a job to the node `name`, as listed in ClusterInfo.
    [[nodiscard]] virtual QStringList buildNodeArguments(const QString& /*name*/) const { return {}; }

    // Returns a query for the user's jobs in the queue. A failure must be an error, never an empty listing.
    [[nodiscard]] virtual Query buildQueueQuery(const SchedulerSettings& settings) const = 0;
    [[nodiscard]] virtual Query buildAllUsersQueueQuery(const SchedulerSettings& settings) const
    {
        return buildQueueQuery(settings);
    }
    // Returns a command that releases the jobs among `ids` whose dependency was deleted before it started, or
    // cancels them if they required its success. Only for schedulers that leave such jobs pending
    // indefinitely.
    [[nodiscard]] virtual std::optional<Command> repairDependencies(const QStringList& /*ids*/) const
    {
        return {};
    }
    // These return accounting queries. The default result is a listing without accounting.
    [[nodiscard]] virtual Query buildHistoryQuery(const SchedulerSettings& settings,
                                                  const QStringList& ids) const;
    [[nodiscard]] virtual Query buildRecentHistoryQuery(const SchedulerSettings& settings,
                                                        Seconds lookback) const;

    [[nodiscard]] virtual Query buildRecentlyEndedQuery(const SchedulerSettings& settings,
                                                        Seconds lookback) const
    {
        return buildRecentHistoryQuery(settings, lookback);
    }

    [[nodiscard]] virtual QueryFor<Usage> buildUsageQuery(const SchedulerSettings& settings,
                                                          const JobStatus& job) const;
    // Returns a query for the log paths of an external job or one of its tasks, or nullopt if its row has
    // them.
    [[nodiscard]] virtual std::optional<QueryFor<LogPaths>> buildLogPathsQuery(const JobStatus& /*job*/,
                                                                               int /*task*/) const
    {
        return {};
    }

    // Returns a query for the script of an external job, or nullopt if it is unavailable.
    [[nodiscard]] virtual std::optional<QueryFor<QString>> buildScriptQuery(const JobStatus& /*job*/) const
    {
        return {};
    }

    // Returns a query for the user's pending jobs. The default derives them from buildQueueQuery().
    [[nodiscard]] virtual QueryFor<PendingQueue>
    buildPendingQueueQuery(const SchedulerSettings& settings) const;
    // Returns a query that applies `action`, which must be supported and neither Update nor Destroy, to
    // `ids`. Success does not prove that it took effect: check the queue or the pending queue.
    [[nodiscard]] virtual QueryFor<void> buildActionQuery(const SchedulerSettings& settings,
                                                          Action::Type action, const QStringList& ids,
                                                          const PendingQueue& pendingQueue) const = 0;
    // Returns null unless the scheduler can update jobs and act on single elements of an array.
    [[nodiscard]] virtual const ElementControl* getElementControl() const { return nullptr; }
};

// Returns the adapter for `type`, which must be a choice of scheduler.type.
const Scheduler& getScheduler(const QString& type);

// Returns the values of scheduler.type, in display order. The last one is available on every host.
QStringList listSchedulerTypes();

// `profile` must have a scheduler type.
inline const SchedulerDescriptor& getDescriptor(const Profile& profile)
{
    return getScheduler(profile.scheduler.type).descriptor;
}

// Returns the capabilities of the scheduler of `profile`, which must have its defaults applied.
inline Capabilities getProfileCapabilities(const Profile& profile)
{
    return getScheduler(profile.scheduler.type).getCapabilities(profile.scheduler);
}

} // namespace bd
