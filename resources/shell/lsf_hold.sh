# shellcheck shell=sh
# lsf_hold ID...: holds those of the jobs and their array elements that are pending.
bjobs -noheader -o 'jobid jobindex stat' "$@" |
    awk '$3 == "PEND" { print ($2 > 0 ? $1 "[" $2 "]" : $1) }' | xargs -r bstop
