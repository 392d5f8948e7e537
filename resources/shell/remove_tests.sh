# shellcheck shell=sh
# remove_tests STORAGE DIRECTORY...: deletes the directories of test jobs, and STORAGE, if it is given and then empty.
storage=$1
shift
for directory; do
    case ${directory##*/} in job0-????????????) rm -rf "$directory" ;; esac
done
[ -n "$storage" ] || exit 0
# Delete the pool's runner if STORAGE contains nothing else.
[ "$(ls -A "$storage")" != .runner ] || rm -rf "$storage/.runner"
rmdir "$storage" 2>/dev/null
exit 0
