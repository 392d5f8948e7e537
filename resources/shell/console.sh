# shellcheck shell=sh
# console DIRECTORY OFFSET: prints console-out from OFFSET on. Waits up to a second for new output.
file=$1/.batchdeck/console-out attempt_count=0
while [ "$(wc -c <"$file")" -le "$2" ] && [ $((attempt_count += 1)) -le 50 ]; do sleep 0.02; done
tail -c "+$(($2 + 1))" "$file"
