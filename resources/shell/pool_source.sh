# shellcheck shell=sh
# pool_source SOURCE: atomically extracts the runner's source from standard input into the directory SOURCE.
mkdir -p "${1%/*}" && temporary_directory=$(mktemp -d "$1.XXXXXX") || exit
tar -xf - -C "$temporary_directory" --no-same-owner --warning=no-timestamp && [ -f "$temporary_directory/.batchdeck/manifest" ] && mv -T "$temporary_directory" "$1"
rm -rf "$temporary_directory"
[ -d "$1" ]
