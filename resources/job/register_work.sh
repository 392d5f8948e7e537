# shellcheck shell=bash
# register_work commands|functions|calls|labs TOTAL RETRIES SECONDS keep|drop TEMPLATE_ARGUMENT_COUNT COMMAND...: describes the
# job's work to the coordinator on file descriptors 3 and 4. Unless TOTAL is 0, as for a driver, waits for the result.
bd_control_directory=$BATCHDECK_FOLDER/.batchdeck bd_output_directory=$BATCHDECK_FOLDER/task-output
[ -d "$bd_output_directory" ] || mkdir -p "$bd_output_directory" || exit
[ ! -e "$bd_output_directory/pool.error" ] || rm "$bd_output_directory/pool.error"
[ "$1" != functions ] || cp "$bd_control_directory"/pool_values.* "$bd_output_directory" || exit
[ "$2" = 0 ] || IFS= read -r bd_header <"$bd_control_directory/inputs"
(umask 077 && { printf '%s\0' "$1" "$BATCHDECK_FOLDER" "$PWD" "${@:2:4}" "$bd_header" "$6" $(($# - 6)) "${@:7}" && env -0; } >"$bd_control_directory/work") || exit

LC_ALL=C bd_path=$bd_control_directory/work
printf '%-79s\n%s' "work 2 0 ${#bd_path} 0 0" "$bd_path" >&4
[ "$2" != 0 ] || exit 0
read -r _ bd_status _ bd_size _ <&3 || exit
[ "$bd_size" = 0 ] || head -c "$bd_size" <&3 | tee "$bd_output_directory/pool.error" >&2
exit "$bd_status"
