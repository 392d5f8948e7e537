# shellcheck shell=sh
# which PROGRAM...: prints the path of each one that exists.
for program; do
    command -v "$program"
done
exit 0
