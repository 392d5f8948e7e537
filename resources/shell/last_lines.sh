# shellcheck shell=sh
# last_lines FILE COUNT: prints the byte offset of the last COUNT lines of FILE.
[ ! -f "$1" ] || echo $(($(wc -c <"$1") - $(tail -n "$2" "$1" | wc -c)))
