# shellcheck shell=sh
# withdraw CONTROL_DIRECTORY...: creates each job directory that does not exist yet, so that a delayed
# submission fails.
for control_directory; do
    directory=${control_directory%/.batchdeck}
    mkdir -p "${directory%/*}" && mkdir -m 700 "$directory" && mkdir -p "$control_directory" &&
        printf 'withdrawn\nend of receipt\n' >"$control_directory/receipt"
done 2>/dev/null
exit 0
