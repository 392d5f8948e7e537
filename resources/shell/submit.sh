# shellcheck shell=bash
# submit DIRECTORY COMMAND...: creates the job directory, fills it from standard input (the description on
# one line, then the script) and with what stage.sh has unpacked, and runs the submit command there.
# Prints the directory, then the receipt. A nonzero exit status means that COMMAND was not run.
job_directory=$1
shift
# The job's login shell may reset PATH, and lose what the profile's shell set-up put there.
export BATCHDECK_PATH="$PATH"
# If bdeck runs inside a Slurm job, srun in the new job would inherit the outer job's variables.
[ -z "$SLURM_JOB_ID" ] || for bd_name in "${!SLURM_@}" "${!SLURMD_@}" "${!SRUN_@}" "${!PMI@}"; do
    case $bd_name in SLURM_CONF | SLURM_CONF_SERVER | SLURM_CLUSTERS | SLURM_JWT | SLURM_MPI_TYPE) ;; *) unset "$bd_name" ;; esac
done
# Copies the script, with the value of HOME in the line that backend/launch/job_setup.h describes.
fill_in_home() {
    LC_ALL=C awk -v quote="'" '
        / # HOME of the login node$/ && !is_done++ {
            home = ENVIRON["HOME"]
            gsub(quote, quote "\"" quote "\"" quote, home)
            for (; (start = index($0, "\"$HOME\"")) > 0; $0 = substr($0, start + 7))
                printf "%s", substr($0, 1, start - 1) quote home quote
        }
        { print }'
}
# Creating the directory is an atomic lock: withdraw.sh creates the same one to prevent a submission.
mkdir -p "${job_directory%/*}" && mkdir -m 700 "$job_directory" && cd "$job_directory" >/dev/null || exit
IFS= read -r description
# The files that the node will write are made here, since NFS is slow to show new ones. job.json is written
# after the move, because job_directory.sh attributes every later status change to the job.
staging_directory=../.sending-${job_directory##*-}
if ! { if [ -d "$staging_directory" ]; then find "$staging_directory" -mindepth 1 -maxdepth 1 -exec mv -t . {} + && rmdir "$staging_directory"; else mkdir .batchdeck; fi &&
    printf '%s\n' "$description" >.batchdeck/job.json && fill_in_home >.batchdeck/job.sh &&
    true >.batchdeck/record && true >stdout.log && true >stderr.log; }; then
    rm -rf "$staging_directory" "$job_directory"
    exit 1
fi
reply=$("$@" 2>&1 </dev/null)
status=$?
# One write, before the reply, which a lost connection would turn into a fatal SIGPIPE.
printf '%s\n' "$status
$reply
end of receipt" >.batchdeck/receipt
printf '%s\n' "$PWD" "$status" "$reply" "end of receipt"
