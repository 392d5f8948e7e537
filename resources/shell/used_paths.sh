# shellcheck shell=sh
# used_paths PATH...: prints each resolved PATH, and for a directory also the targets of the symbolic links in its top
# two levels. Each target is one line, and a NUL follows the targets of each PATH.
for path; do
    readlink -m "$path"
    [ ! -d "$path" ] || timeout 2 find "$path/" -maxdepth 2 -type l -exec realpath -m {} + | grep -a '/job[0-9]*-'
    printf '\0'
done 2>/dev/null
exit 0
