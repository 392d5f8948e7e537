# shellcheck shell=sh disable=SC2016
# Part of a job's script: writes the program with which mpirun reaches the job's other nodes. It takes a host and
# a shell command, as ssh does, whereas pbs_tmrsh starts no shell.
printf '%s\n' '#!/bin/bash' 'command -v pbs_tmrsh >/dev/null || exec ssh "$@"' 'exec pbs_tmrsh "$1" /bin/sh -c "${*:2}"' >"$BATCHDECK_FOLDER/.batchdeck/spawn"
chmod u+x "$BATCHDECK_FOLDER/.batchdeck/spawn"
