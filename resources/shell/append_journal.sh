# shellcheck shell=sh
# append_journal JOURNAL: appends standard input under the writers' lock, where the file system has locks.
{ flock -w 10 9 2>/dev/null; cat >&9; } 9>>"$1"
