# shellcheck shell=bash
# records CONTROL_DIRECTORY...: prints each job's receipt and record. It starts no process, and skips a line
# that is still being written. The limits keep one damaged file from delaying the poll of every job.
for control_directory; do
    printf 'folder %s\n' "${control_directory%/.batchdeck}"
    for file in receipt record; do
        line_count=0
        [ ! -f "$control_directory/$file" ] || while ((line_count++ < 20000)) && IFS= read -rn 2000 line; do
            printf '%s %s\n' "$file" "$line"
        done <"$control_directory/$file"
    done
done
exit 0
