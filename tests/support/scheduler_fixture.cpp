#include "tests/support/scheduler_fixture.h"

#include "backend/profiles/fields.h"

namespace bd::test {
namespace {

struct Programs {
    QString submit;
    QString list;
    QString manualSubmit;
};

Programs getSchedulerPrograms(const QString& type)
{
    const Programs qsub{"qsub", "qstat", "qsub -N by-hand by-hand.sh"};
    return QHash<QString, Programs>{
        {"generic", {"sbatch", "squeue", "sbatch -J by-hand by-hand.sh"}},
        {"gridengine", {"qsub", "qstat", "qsub -cwd -S /bin/sh -N by-hand by-hand.sh"}},
        {"hpcpack",
         {"job", "job",
          "id=$(job new /jobname:by-hand | tr -dc 0-9) && job add $id ./by-hand.sh && job submit /id:$id"}},
        {"htcondor",
         {"condor_submit", "condor_q",
          "condor_submit executable=by-hand.sh batch_name=by-hand output=out should_transfer_files=NO "
          "/dev/null -queue 1"}},
        {"lsf", {"bsub", "bjobs", "bsub -J by-hand -o out.%J ./by-hand.sh"}},
        {"suppz", {"mqrun", "mqinfo", "cp by-hand.sh by-hand && mqrun -np 1 ./by-hand"}}}
        .value(type, qsub);
}

} // namespace

Reply SchedulerFixture::prepare(const QString& type)
{
    if (type == "gridengine" || type == "htcondor" || type == "hpcpack")
        return cluster::runControlScript("add-" + QString(type).replace("hpcpack", "powershell"));
    return {};
}

QStringList SchedulerFixture::getSlurmTemplates()
{
    const QString submit =
        "scheduler.submit_command=sbatch --parsable -J {name} -o {log} -p {queue} -t {minutes} -n {ranks} "
        "-c {cpus} --array=1-{tasks} {arguments} {script}";
    const QString states =
        "scheduler.states=PENDING=queued CONFIGURING=running RUNNING=running COMPLETING=finishing "
        "COMPLETED=finished FAILED=failed TIMEOUT=failed CANCELLED=cancelled";
    return {
        submit,
        R"(scheduler.id_pattern=^(\d+))",
        "scheduler.list_command=squeue -h -r --me -t all -o '%F|%K|%T|%P|%r|%Z|%j'",
        R"(scheduler.row_pattern=^(?<id>\d+)\|(?<task>.*?)\|(?<state>\w+)\|(?<queue>.*?)\|(?<reason>.*?)\|(?<folder>.*?)\|(?<name>.*))",
        states,
        "scheduler.cancel_command=scancel {id}",
        "scheduler.id_variable=SLURM_JOB_ID",
        "scheduler.task_variable=SLURM_ARRAY_TASK_ID"};
}

SchedulerFixture::SchedulerFixture(const QString& type)
    : submitProgram(getSchedulerPrograms(type).submit), listProgram(getSchedulerPrograms(type).list),
      submitByHand(getSchedulerPrograms(type).manualSubmit),
      fullClusterOptions{type == "suppz" ? "--mpi" : "--cpus", "8"},
      m_isFake(type != "generic" && type != "gridengine" && type != "htcondor")
{
    // Real schedulers give a job the home directory of the test cluster's user, not the account's.
    cluster::Account account{.assignments = {"scheduler.type=" + type, "scheduler.poll_interval=10s",
                                             "scheduler.storage=" + path("cluster/batchdeck")},
                             .host = type == "gridengine" ? type : "others"};
    QString programDirectory = "/usr/bin";
    if (m_isFake) {
        programDirectory = path("queue/bin");
        QDir().mkpath(programDirectory);
        QFile::setPermissions(path("queue"), QFile::Permissions(0x7777));
        const QStringList variables{"STAND_IN=" + type, "STAND_IN_STATE=" + path("queue")};
        run({cluster::path("stand_ins/main.py"), programDirectory}, variables);
        for (const char* name : {"pwsh", "powershell"})
            QFile::link("/run/powershell/pwsh", programDirectory + '/' + name);
        account.loginFile = "export " + variables.join(' ') + " PATH=" + programDirectory + ":$PATH";
    } else if (type == "generic") {
        account.assignments << getSlurmTemplates();
        fullClusterOptions = QStringList{"--scheduler-arg=--nodes=4", "--scheduler-arg=--ntasks=4",
                                         "--scheduler-arg=--exclusive"};
    } else {
        account.loginFile = ". " + cluster::path(type + ".sh");
    }
    account.loginFile += "\nPATH=$HOME/bin:$PATH";
    // Windows starts PowerShell with the account's variables, and reads no login file.
    if (type == "hpcpack")
        account.loginShell = "env DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 "
                             "DOTNET_TC_CallCounting=0 POWERSHELL_UPDATECHECK=Off XDG_CACHE_HOME=" +
                             cluster::path("home/.cache") + " bash -l";
    profile = cluster::makeProfile(*this, account);
}

Capabilities SchedulerFixture::getCapabilities() const
{
    return getProfileCapabilities(withDefaults(profile));
}

void SchedulerFixture::wrap(const QString& program, const QByteArray& text) const
{
    write("cluster/bin/" + program, R"sh(#!/bin/bash
real() { "$(type -ap "${0##*/}" | grep -vF "${0%/*}/" | head -n 1)" "$@"; }
)sh" + text + '\n');
}

} // namespace bd::test
