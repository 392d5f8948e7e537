format: 1
name: "campus"
description: "Shared cluster"
connection:
  host: "login.example.org"
  user: "me"
  port: 2222
  setup: "module load slurm"
scheduler:
  type: "slurm"
  max_workers: 64
job:
  queue: "short"
  time_limit: "2h"
  modules: ["gcc/12"]
  environment: {"A": "1"}
task:
  memory: "2G"
  gpus: "a100:1"
callbacks:
  job_finished: "echo done"
