# shellcheck shell=sh disable=SC2016
# changed_inputs DIRECTORY JOURNAL SINCE contents|replaced: reads paths from standard input, and prints "TIME PATH"
# for those that changed. Each ends with a zero byte, and TIME is "later" if the change is newer than the journal.
#   contents   for each file at or below the path whose status changed after the time SINCE
#   replaced   if the path is a new symbolic link, or a directory that was moved there
cd "$1" >/dev/null 2>&1 || cd "${2%/*}" >/dev/null || exit
export JOURNAL="$2" SINCE="$3"
if [ "$4" = contents ]; then
    xargs -0r sh -c 'find -H "$@" -xdev -type f -newerct "@$SINCE" \
        \( -cnewer "$JOURNAL" -printf "later %H\0" -o -printf "%C@ %H\0" \) 2>/dev/null; exit 0' sh
else
    xargs -0r sh -c 'find "$@" -maxdepth 0 -cnewer "$JOURNAL" \( -type l -o -type d ! -newer "$JOURNAL" \) \
        -printf "later %p\0" 2>/dev/null; exit 0' sh
fi
