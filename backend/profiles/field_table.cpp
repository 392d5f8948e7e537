#include "backend/model/field_checks.h"
#include "backend/profiles/fields.h"
#include "backend/schedulers/scheduler.h"

#include <QRegularExpression>

namespace bd {
namespace {

Field makeCallbackField(const QString& name, const QString& label, const QString& help,
                        Field::Member (*member)(Profile&))
{
    return {.key = "callbacks." + name,
            .label = label,
            .help = help,
            .type = Field::Script,
            .member = member,
            .personal = true,
            .needsTrust = true};
}

// clang-format off
std::vector<Field> listCommonFields()
{
    return {
        {.key = "name", .label = tr("Name"), .help = tr("A short name, also used with bdeck -p"),
         .member = PROFILE_MEMBER(name), .check = checkName},
        {.key = "description", .label = tr("Description"),
         .help = tr("Free text, shown in profile lists and included in exports"),
         .member = PROFILE_MEMBER(description)},

        {.key = "connection.host", .label = tr("Host"),
         .help = tr("The login node, or an alias from your SSH configuration"),
         .member = PROFILE_MEMBER(connection.host), .unsetDescription = tr("This computer"), .check = checkHost},
        {.key = "connection.user", .label = tr("User"), .help = tr("Your user name on the cluster"),
         .member = PROFILE_MEMBER(connection.user), .unsetDescription = tr("Default"), .remoteOnly = true,
         .personal = true,
         .check = checkUser},
        {.key = "connection.port", .label = tr("Port"),
         .help = tr("Set it only if the site does not use port 22 or the port in your SSH configuration"),
         .type = Field::Number,
         .member = PROFILE_MEMBER(connection.port), .unsetDescription = tr("Default"), .remoteOnly = true,
         .check = checkPort},
        {.key = "connection.identity_file", .label = tr("Key file"), .help = tr("The private key to log in with"),
         .type = Field::LocalFile, .member = PROFILE_MEMBER(connection.identityFile),
         .unsetDescription = tr("Your SSH agent and default keys"), .remoteOnly = true,
         .personal = true, .needsTrust = true},
        {.key = "connection.ssh_config", .label = tr("SSH configuration"),
         .help = tr("The file that defines aliases and jump hosts"), .type = Field::LocalFile,
         .member = PROFILE_MEMBER(connection.sshConfig), .unsetDescription = "~/.ssh/config", .remoteOnly = true,
         .personal = true, .needsTrust = true},
        {.key = "connection.jump", .label = tr("Jump host"),
         .help = tr("Intermediate SSH hosts (ProxyJump), separated by commas"),
         .member = PROFILE_MEMBER(connection.jump), .unsetDescription = tr("Default"), .remoteOnly = true,
         .check = checkJump},
        {.key = "connection.transport", .label = tr("Transport"),
         .help = tr("ssh uses the built-in client; openssh runs your system’s ssh and shares its connection"),
         .type = Field::Choice,
         .member = PROFILE_MEMBER(connection.transport), .unsetDescription = tr("Automatic"),
         .choices = {"ssh", "openssh", "local"}},
        {.key = "connection.setup", .label = tr("Shell set-up"),
         .help = tr("Shell commands that run first after login, such as: module load slurm"), .type = Field::Script,
         .member = PROFILE_MEMBER(connection.setup),
         .needsTrust = true},

        {.key = "scheduler.type", .label = tr("Scheduler"),
         .help = tr("The cluster’s batch system; direct runs jobs on the host itself"),
         .type = Field::Choice, .member = PROFILE_MEMBER(scheduler.type), .choices = listSchedulerTypes()},
        {.key = "scheduler.storage", .label = tr("Job storage"),
         .help = tr("The parent of all job directories; compute nodes must be able to write to it"),
         .type = Field::RemotePath,
         .member = PROFILE_MEMBER(scheduler.storage), .defaultValue = "~/batchdeck"},
        {.key = "scheduler.max_workers", .label = tr("Worker limit"),
         .help = tr("Larger jobs are rejected; for direct, the total CPUs that its jobs share"),
         .type = Field::Number, .member = PROFILE_MEMBER(scheduler.maxWorkers),
         .unsetDescription = tr("No limit; for direct, one per core and at least 4")},
        {.key = "scheduler.poll_interval", .label = tr("Poll interval"),
         .help = tr("How often the scheduler is queried for job states"),
         .type = Field::Duration, .member = PROFILE_MEMBER(scheduler.pollInterval), .defaultValue = "30s",
         .check = checkPollInterval},
        {.key = "scheduler.submit_arguments", .label = tr("Submit arguments"),
         .help = tr("Passed to the submit command, such as: --qos=normal"), .type = Field::List,
         .member = PROFILE_MEMBER(scheduler.submitArguments),
         .needsTrust = true, .flag = "scheduler-arg",
         .check = checkSubmitArgument},
        {.key = "scheduler.mpi_launcher", .label = tr("MPI launcher"),
         .help = tr("Starts the ranks of a parallel job; {N} is the rank count, and without it -n N is appended"),
         .type = Field::CommandLine, .member = PROFILE_MEMBER(scheduler.mpiLauncher),
         .unsetDescription = tr("Default for the scheduler"), .needsTrust = true},

        {.key = "job.queue", .label = tr("Queue"),
         .help = tr("Where jobs are submitted; determines the available nodes and limits"),
         .member = PROFILE_MEMBER(job.queue), .unsetDescription = tr("Cluster default"), .flag = "queue",
         .check = checkIdentifier},
        {.key = "job.account", .label = tr("Account"), .help = tr("The project that is charged for the job"),
         .member = PROFILE_MEMBER(job.account), .unsetDescription = tr("Cluster default"),
         .flag = "account", .check = checkIdentifier},
        {.key = "job.time_limit", .label = tr("Time limit"),
         .help = tr("Maximum wall time, such as 20 min, 2h30m or 1d"),
         .type = Field::TimeLimit, .member = PROFILE_MEMBER(job.timeLimit), .unsetDescription = tr("The scheduler’s default"),
         .flag = "time"},
        {.key = "job.min_workers", .label = tr("Min workers"),
         .help = tr("A parallel job or pool without an explicit size waits for at least this many workers"),
         .type = Field::Number,
         .member = PROFILE_MEMBER(job.minWorkers), .unsetDescription = "1"},
        {.key = "job.max_workers", .label = tr("Max workers per job"),
         .help = tr("A parallel job or pool without an explicit size uses idle CPUs up to this count"),
         .type = Field::Number,
         .member = PROFILE_MEMBER(job.maxWorkers), .unsetDescription = tr("Same as Min workers")},
        {.key = "job.pool_idle", .label = tr("Pool idle time"),
         .help = tr("An open pool closes after being idle for this long"), .type = Field::Duration,
         .member = PROFILE_MEMBER(job.poolIdle), .defaultValue = "30m", .flag = "idle"},
        {.key = "job.email", .label = tr("E-mail"),
         .help = tr("The address that the scheduler notifies when a job ends"),
         .member = PROFILE_MEMBER(job.email), .personal = true, .check = checkEmail},
        {.key = "job.workdir", .label = tr("Working directory"), .help = tr("Where the command runs, on the cluster"),
         .type = Field::RemotePath, .member = PROFILE_MEMBER(job.workdir), .unsetDescription = tr("The job directory"),
         .flag = "workdir", .heading = tr("Files and software")},
        {.key = "job.attached_files", .label = tr("Attached files"),
         .help = tr("Files, directories or patterns that are copied to the job’s directory"), .type = Field::LocalFiles,
         .member = PROFILE_MEMBER(job.attachedFiles), .unsetDescription = tr("Drop files here, or type a path"),
         .needsTrust = true, .flag = "attach"},
        {.key = "job.paths", .label = tr("Search paths"),
         .help = tr("Directories on the cluster with programs, libraries, or Python or .m code"),
         .type = Field::RemotePaths, .member = PROFILE_MEMBER(job.paths), .needsTrust = true, .check = checkSearchPath},
        {.key = "job.modules", .label = tr("Modules"), .help = tr("Loaded inside the job, such as gcc/12"),
         .type = Field::List, .member = PROFILE_MEMBER(job.modules), .needsTrust = true, .flag = "module",
         .check = checkIdentifier},
        {.key = "job.conda", .label = tr("Conda"),
         .help = tr("The name or directory of a Conda environment; activated after the modules"),
         .member = PROFILE_MEMBER(job.conda), .unsetDescription = tr("None"), .needsTrust = true,
         .flag = "conda", .check = checkNoDash},
        {.key = "job.environment", .label = tr("Environment"),
         .help = tr("Variables for the job, such as OMP_NUM_THREADS=1"), .type = Field::Variables,
         .member = PROFILE_MEMBER(job.environment), .needsTrust = true, .flag = "env"},
        {.key = "job.setup", .label = tr("Job set-up"),
         .help = tr("Runs inside the job after the modules; if it fails, the job fails"), .type = Field::Script,
         .member = PROFILE_MEMBER(job.setup), .needsTrust = true, .flag = "setup"},
        {.key = "job.python", .label = tr("Python"), .help = tr("The interpreter for functions in .py files"),
         .type = Field::CommandLine, .member = PROFILE_MEMBER(job.python), .defaultValue = "python3",
         .needsTrust = true},
        {.key = "job.matlab", .label = tr("Octave or MATLAB"), .help = tr("The interpreter for functions in .m files"),
         .type = Field::CommandLine, .member = PROFILE_MEMBER(job.matlab), .defaultValue = "octave-cli",
         .needsTrust = true},

        {.key = "task.cpus", .label = tr("CPUs"), .help = tr("For each task, rank or worker"), .type = Field::Number,
         .member = PROFILE_MEMBER(task.cpus), .defaultValue = "1", .flag = "cpus"},
        {.key = "task.memory", .label = tr("Memory"), .help = tr("For each task, rank or worker, such as 500M or 2G"),
         .type = Field::Memory, .member = PROFILE_MEMBER(task.memory), .unsetDescription = tr("Cluster default"), .flag = "memory"},
        {.key = "task.gpus", .label = tr("GPUs"), .help = tr("For each task, rank or worker: a count, or TYPE:COUNT"),
         .member = PROFILE_MEMBER(task.gpus), .defaultValue = "0", .flag = "gpus",
         .check = checkGpus},
        {.key = "task.timeout", .label = tr("Timeout"), .help = tr("A task attempt that runs longer is stopped"),
         .type = Field::Duration, .member = PROFILE_MEMBER(task.timeout), .unsetDescription = tr("None"), .flag = "timeout"},
        {.key = "task.retries", .label = tr("Retries"),
         .help = tr("How many times a task is retried after a failure or timeout"), .type = Field::Number,
         .member = PROFILE_MEMBER(task.retries), .defaultValue = "0", .flag = "retries", .minValue = 0},
        {.key = "task.capture_output", .label = tr("Keep the output"),
         .help = tr("If off, standard output is discarded; standard error is always kept"), .type = Field::Switch,
         .member = PROFILE_MEMBER(task.captureOutput), .defaultValue = "true"},

        // In execution order.
        makeCallbackField("job_queued", tr("Job queued"), tr("Runs when the scheduler accepts the job"),
                      PROFILE_MEMBER(callbacks.jobQueued)),
        makeCallbackField("job_running", tr("Job running"), tr("Runs when the job first starts"),
                          PROFILE_MEMBER(callbacks.jobRunning)),
        makeCallbackField("task_running", tr("Task running"), tr("Runs when a task starts"),
                          PROFILE_MEMBER(callbacks.taskRunning)),
        makeCallbackField("task_finished", tr("Task finished"), tr("Runs when a task ends, in any state"),
                      PROFILE_MEMBER(callbacks.taskFinished)),
        makeCallbackField("job_failed", tr("Job failed"), tr("Runs when the job fails"),
                          PROFILE_MEMBER(callbacks.jobFailed)),
        makeCallbackField("job_finished", tr("Job finished"), tr("Runs when the job ends, in any state"),
                      PROFILE_MEMBER(callbacks.jobFinished)),
    };
}

// clang-format on

// Inserts the schedulers' own fields after the common ones of that section, and applies their descriptors.
std::vector<Field> makeFieldTable()
{
    std::vector<Field> table = listCommonFields();
    const QStringList types = listSchedulerTypes();
    for (const QString& type : types) {
        for (const Field& field : getScheduler(type).descriptor.fields) {
            auto row = std::ranges::find(table, field.key, &Field::key);
            if (row == table.end())
                row = table.insert(std::ranges::find(table, "job", &Field::section), field);
            row->schedulers << type;
        }
    }
    for (const QString& type : types) {
        const SchedulerDescriptor& descriptor = getScheduler(type).descriptor;
        for (Field& field : table) {
            if (descriptor.presets.contains(field.key))
                field.presets[type] = descriptor.presets[field.key];
            if (descriptor.omittedFieldKeys.contains(field.key)) {
                field.schedulers = field.schedulers.isEmpty() ? types : field.schedulers;
                field.schedulers.removeOne(type);
            }
        }
    }
    return table;
}

void addSchedulerProblems(const Profile& profile, std::vector<FieldProblem>& problems)
{
    const Profile resolved = withDefaults(profile);
    const auto add = [&](const QString& key, const QString& message, const QString& hint = {}) {
        problems.push_back({key, {Error::BadInput, message, hint}});
    };
    const QString& storage = resolved.scheduler.storage;
    const SchedulerDescriptor& descriptor = getDescriptor(profile);
    if (descriptor.isWindows && resolved.connection.isLocal())
        add("connection.host",
            tr("%1 needs a host: a Windows computer with the scheduler’s client and OpenSSH.")
                .arg(descriptor.title));
    if (descriptor.isWindows && storage.contains(QRegularExpression(R"([%*"])")))
        add("scheduler.storage", tr("%1 interprets %, * and \" in a path as patterns.").arg(descriptor.title),
            tr("Choose another directory."));
    if (!descriptor.isWindows && (storage.contains('%') || storage.contains('\\')))
        add("scheduler.storage", tr("Schedulers interpret % and \\ in a log path as patterns."),
            tr("Choose another directory."));
    for (const QString& key : descriptor.requiredFieldKeys) {
        if (findField(key)->get(resolved).isEmpty())
            add(key, tr("A %1 scheduler needs %2.").arg(profile.scheduler.type, key));
    }
}

} // namespace

const std::vector<Field>& fields()
{
    static const std::vector<Field> table = makeFieldTable();
    return table;
}

std::vector<FieldProblem> checkCrossFieldRules(const Profile& profile)
{
    std::vector<FieldProblem> problems;
    const ConnectionSettings& connection = profile.connection;
    if (profile.name.isEmpty())
        problems.push_back({"name", {Error::BadInput, tr("The profile needs a name.")}});
    if (profile.scheduler.type.isEmpty()) {
        problems.push_back(
            {"scheduler.type",
             {Error::BadInput, tr("The profile needs a scheduler."),
              tr("Set scheduler.type to one of: %1.").arg(findField("scheduler.type")->choices.join(", "))}});
    } else {
        addSchedulerProblems(profile, problems);
    }
    if (connection.host.isEmpty() && connection.transport.endsWith("ssh")) {
        problems.push_back(
            {"connection.host",
             {Error::BadInput, tr("The transport %1 needs a host.").arg(connection.transport)}});
    }
    if (!connection.host.isEmpty() && connection.transport == "local") {
        problems.push_back(
            {"connection.transport",
             {Error::BadInput, tr("The transport local would ignore the host %1.").arg(connection.host),
              tr("Remove one of the two.")}});
    }
    const JobSettings& job = profile.job;
    if (job.maxWorkers && job.minWorkers > job.maxWorkers) {
        problems.push_back({"job.min_workers",
                            {Error::BadInput, tr("job.min_workers (%1) is more than job.max_workers (%2).")
                                                  .arg(*job.minWorkers)
                                                  .arg(*job.maxWorkers)}});
    }
    const QString workerCountKey = job.maxWorkers ? "job.max_workers" : "job.min_workers";
    if (const auto limit = profile.scheduler.maxWorkers;
        limit && std::max(job.minWorkers, job.maxWorkers) > limit) {
        problems.push_back(
            {workerCountKey,
             {Error::BadInput,
              tr("%1 is more than scheduler.max_workers (%2).").arg(workerCountKey).arg(*limit)}});
    }
    return problems;
}

} // namespace bd
