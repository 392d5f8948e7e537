# shellcheck shell=bash
# call INTERPRETER...: runs a function task, which succeeds only if it writes a result file and no error.
bd_output_prefix=$BATCHDECK_FOLDER/task-output/$BATCHDECK_TASK
mkdir -p "${bd_output_prefix%/*}" && rm -f "$bd_output_prefix".{json,error} || exit
trap : TERM
"$@" || exit
[ ! -s "$bd_output_prefix.error" ] || exit 1
[ ! -s "$bd_output_prefix.json" ] || exit 0
[ "$BATCHDECK_ROLE" != lab ] || bd_message_prefix="Lab $BATCHDECK_TASK: "
echo "${bd_message_prefix}It exited without returning a result" | tee "$bd_output_prefix.error" >&2
exit 1
