#pragma once

// Files in other tools' formats, written for import_test.cpp.
namespace bd::test {

inline constexpr auto slurmScript = R"(#!/bin/bash -l
#SBATCH -J fit -o fit.%j.out
#SBATCH -pshort   # the quick one

#SBATCH --time 10
#SBATCH --time=1:30
#SBATCH -N 2 --ntasks-per-node=4 -c 2
#SBATCH --mem=8000
#SBATCH --gres=gpu:a100:4
#SBATCH -A <project code>
#SBATCH --qos "low" --exclusive
#SBATCH --wrap=true
##SBATCH -p disabled
# SBATCH -p disabled
module load gcc/12 openmpi # compilers
# module load disabled
export OMP_NUM_THREADS=2
ENV=lab
conda activate $ENV
srun ./fit
)";

inline constexpr auto discoveryFile = R"(# A site's file
Name = Campus R"$MATLAB_VERSION_STRING"
NumWorkers = 100000
ClusterMatlabRoot = /opt/my matlab
JobStorageLocation (Windows) = C:\jobs
JobStorageLocation (Unix) = "$HOME"/jobs
PluginScriptsLocation = /opt/plugins/matlab-parallel-slurm-plugin
RequiresOnlineLicensing = false

[AdditionalProperties]
ClusterHost = login.invalid
RemoteJobStorageLocation = /scratch/"$USER"/matlab
Partition = long
WallTime = 2-00:00
MemPerCPU = 4gb
AccountName =
GPUCard = v100
ProcsPerNode = 0
)";

inline constexpr auto settingsFile = R"(<?xml version="1.0" encoding="UTF-8"?>
<settings name="parallel" xmlns="urn:mathworks.matlab.settings">
 <settings name="profiles"><settings name="old">
  <key name="SchedulerComponent"><string><value><![CDATA[oldScheduler]]></value></string></key>
  <key name="ProjectComponent"><string><value><![CDATA[oldProject]]></value></string></key>
  <key name="Description" anytype="true"/>
 </settings></settings>
 <settings name="projectcomponents"><settings name="oldProject">
  <key name="NumWorkersRange"><double><value>2.0</value><value>4.0</value><value>200.0</value></double></key>
  <key name="CaptureDiary"><bool><value>0</value></bool></key>
  <key name="JobFinishedFcn"><string><value>@done</value></string></key>
 </settings></settings>
 <settings name="schedulercomponents"><settings name="Torque"><settings name="oldScheduler">
  <key name="NumWorkers"><double><value>80.0</value></double></key>
  <key name="JobStorageLocation"><string undef="true"><value>/unset</value></string></key>
  <key name="ResourceTemplate"><string><value><![CDATA[-l nodes=^N^,walltime=3:00:00:00 -q batch]]></value></string></key>
 </settings></settings></settings>
</settings>)";

inline constexpr auto daskFile = R"(distributed: {worker: {memory: {target: 0.9}}}
jobqueue:
  pbs: {name: dask-worker, queue: null, walltime: '00:30:00'}
  slurm:
    cores: 16
    processes: 4
    memory: 64 GB
    account: ''
    project: physics
    walltime: 12:00:00
    interface: ib0
    job_extra_directives: ['--qos=low', '-o out.log']
    job-script-prologue: ['module load python', 'source ~/env/bin/activate']
    log-directory: /scratch/${USER}/dask
)";

inline constexpr auto aiidaFile = R"(label: '{{ label }}'
hostname: login.invalid
transport: core.ssh
scheduler: core.slurm
work_dir: /scratch/{username}/aiida
mpirun_command: srun -n {tot_num_mpiprocs}
append_text: ' '
mpiprocs_per_machine: 12
prepend_text: |
  #SBATCH --partition={{ queue }}
  #SBATCH --account={{ account }}
  ulimit -s unlimited
metadata:
  template_variables:
    label: {default: alps}
    queue: {default: normal}
)";

inline constexpr auto condorFile = R"(# One fit
Executable = fit
Request_CPUs = 2
request_memory = 2048
request_disk = 1GB
request_gpus = $(gpus)
+Project = "lab"
queue 10
)";

inline constexpr auto hpcPackFile = R"(<?xml version="1.0" encoding="utf-8"?>
<Job Version="3.000" JobTemplate="Short" RuntimeSeconds="600" MinCores="2" MaxCores="8" NodeGroups="Big">
 <Tasks><Task CommandLine="fit.exe" /></Tasks>
</Job>)";

} // namespace bd::test
