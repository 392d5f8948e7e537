#include "tests/support/generated_listings.h"

#include "backend/profiles/fields.h"
#include "backend/schedulers/slurm/slurm_listing.h"

#include <QRegularExpression>

namespace bd::test {
namespace {

// In `row`, @@ is the placeholder for the job number.
struct Format {
    QByteArray header;
    QByteArray row;
    QByteArray separator;
    QByteArray footer;
};

const QMap<QString, Format>& getListingFormats()
{
    static const QMap<QString, Format> formats{
        {"gridengine",
         {"<?xml version='1.0'?>\n<job_info>\n<queue_info>\n", R"(<job_list state="running">
<JB_job_number>@@</JB_job_number><JB_name>fit@@</JB_name><JB_owner>user</JB_owner><state>r</state>
<JAT_start_time>2027-01-04T20:06:16</JAT_start_time><queue_name>main@n1</queue_name><slots>4</slots>
<hard_request name="h_rt" resource_contribution="0.000000">360</hard_request>
</job_list>
)",
          "", "</queue_info>\n<job_info>\n</job_info>\n</job_info>\n"}},
        {"qacct", {"", R"(==============================================================
qname        main
hostname     n1
owner        user
jobname      fit@@
jobnumber    @@
taskid       undefined
qsub_time    Mon Jan  4 20:06:16 2027
start_time   Mon Jan  4 20:06:17 2027
end_time     Mon Jan  4 20:16:16 2027
slots        4
failed       0
exit_status  3
ru_wallclock 599s
category     -l h_rt=3600
)"}},
        {"hpcpack", {"", R"(Id                              : @@
Owner                           : LAB\user
Name                            : fit@@
State                           : Running
SubmitTime                      : 1799216381
StartTime                       : 1799216382
MinCores                        : 4
AllocatedNodes                  : N1

)"}},
        {"htcondor",
         {"[\n", R"({
  "ClusterId": @@,
  "Iwd": "/home/user/@@",
  "JobBatchName": "fit@@",
  "JobCurrentStartDate": 1799216382,
  "JobStatus": 2,
  "Out": "out.@@",
  "Owner": "user",
  "ProcId": 0,
  "QDate": 1799216381,
  "RemoteHost": "slot1_1@n1",
  "RequestCpus": 4
}
)",
          ",\n", "]\n"}},
        {"lsf",
         {"{\n\"COMMAND\":\"bjobs\",\n\"RECORDS\":[\n", R"({
"JOBID":"@@",
"JOBINDEX":"0",
"JOB_NAME":"fit@@",
"USER":"user",
"QUEUE":"main",
"STAT":"RUN",
"SUBMIT_TIME":"Jan  4 20:06 2027",
"START_TIME":"Jan  4 20:07 2027",
"RUNTIMELIMIT":"00:10:00",
"EXEC_HOST":"4*n1",
"SUB_CWD":"$HOME/@@"
})",
          ",\n", "\n]\n}\n"}},
        {"pbs", {"", R"(Job Id: @@.server
    Job_Name = fit@@
    Job_Owner = user@login
    job_state = R
    queue = main
    ctime = Mon Jan  4 20:06:16 2027
    exec_host = n1/0*4
    Output_Path = login:/home/user/fit.o@@
    Resource_List.ncpus = 4
    Resource_List.walltime = 01:00:00
    stime = Mon Jan  4 20:06:17 2027
    Variable_List = PBS_O_HOME=/home/user,PBS_O_WORKDIR=/home/us
	er/@@

)"}},
        {"slurm",
         {"",
          "@@|x7|fit@@|x7|user|x7|main|x7|RUNNING|x7|None|x7|1799216381|x7|1799216382|x7|1799219982|x7|"
          "1:00:00|x7|4|x7|n1|x7|0|x7|/home/user/@@|x7|@@|x7|slurm-%j.out|x7|slurm-%j.out|x7|fit.sh|x7|\n"}},
        {"suppz", {"user\n", "fit.@@ : user 6.3 15(tsk1) 150/15+1 16 >: 04.01.27 20:06\n"}},
        {"torque",
         {"<Data>",
          "<Job><Job_Id>@@.server</Job_Id><Job_Name>fit@@</Job_Name><Job_Owner>user@login</Job_Owner>"
          "<job_state>R</job_state><queue>main</queue><ctime>1799216381</ctime><exec_host>n1/0-3</exec_host>"
          "<Resource_List><nodes>1:ppn=4</nodes><walltime>01:00:00</walltime></Resource_List>"
          "<Variable_List>A=<b&c</Variable_List><init_work_dir>/home/user/@@</init_work_dir></Job>",
          "", "</Data>\n"}}};
    return formats;
}

QString findInvariantViolation(const Listing& listing)
{
    static const QRegularExpression safeId(R"(\A\w\S*\z)");
    for (const JobStatus& job : listing.jobs) {
        if (!job.id.contains(safeId))
            return "an id that is no safe argument: " + job.id;
        if (job.array.waiting() < 0 || job.array.running < 0 || job.array.finished < 0)
            return "tasks that do not add up";
        if (job.state == State::Finished && job.exitCode.value_or(0) != 0)
            return "finished, with a failing exit code";
    }
    return {};
}

} // namespace

const QStringList& getListingTypes()
{
    static const QStringList types = getListingFormats().keys();
    return types;
}

SchedulerSettings getDefaultSettings(const QString& type)
{
    return withDefaults({.scheduler = {.type = type == "qacct" ? "gridengine" : type}}).scheduler;
}

QByteArray generateListing(const QString& type, int jobCount)
{
    const Format format = getListingFormats()[type];
    QByteArray output = format.header;
    for (int job = 1; job <= jobCount; ++job)
        output += (job > 1 ? format.separator : QByteArray()) +
                  QByteArray(format.row).replace("@@", QByteArray::number(job * 111));
    return output + format.footer;
}

Result<Listing> parseListing(const QString& type, const QByteArray& output)
{
    // Slurm's real query uses a random separator.
    if (type == "slurm")
        return parseSlurmListing({0, output}, "|x7|", SlurmSource::Queue);
    const SchedulerSettings settings = getDefaultSettings(type);
    const Scheduler& scheduler = getScheduler(settings.type);
    return (type == "qacct" ? scheduler.buildHistoryQuery(settings, {"1"})
                            : scheduler.buildAllUsersQueueQuery(settings))
        .parse({0, output});
}

QString runAllParsers(const QString& type, const QByteArray& bytes)
{
    const SchedulerSettings settings = getDefaultSettings(type);
    const Scheduler& scheduler = getScheduler(settings.type);
    const Reply reply{0, bytes};
    const JobStatus job{.id = "1", .state = type == "qacct" ? State::Failed : State::Running};
    std::ignore = scheduler.buildClusterInfoQuery(settings).parse(reply);
    std::ignore = scheduler.buildUsageQuery(settings, job).parse(reply);
    std::ignore = scheduler.parseSubmit(settings, 0, QString::fromUtf8(bytes));
    if (const auto paths = scheduler.buildLogPathsQuery(job, 1))
        std::ignore = paths->parse(reply);
    return parseListing(type, bytes).transform(findInvariantViolation).value_or(QString());
}

} // namespace bd::test
